"""A house rule is added to a copy of its definition, as docs/architecture.md tells."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from guinote_env.engine.jit import kernel
from guinote_env.engine.state import STATE
from tests.support import ROOT, SAMPLES

LAST_LINE = '"Exchange any face-up card.")\n'
FOLLOWERS = """
from guinote_env import Rules
from guinote_env.engine.jit import kernel
from guinote_env.engine.state import STATE
from guinote_env.game.rules import blank_states, rules_of
from tests.cli.running import guinote
from tests.support import FLAGS

assert Rules().new_rule_0 is False
assert rules_of(blank_states(Rules(new_rule_0=True))) == Rules(new_rule_0=True) != Rules()
assert STATE.itemsize == sum(STATE[name].itemsize for name in STATE.names)
assert "new_rule_0" in FLAGS
assert "--new-rule-0" in guinote("eval", "--help").stdout
print(kernel.digest)
"""


def python_with_new_rules(folder, count, *arguments):
    package = shutil.copytree(ROOT / "configs" / "guinote_configs", folder / "guinote_configs")
    lines = "".join(f'    new_rule_{n}: bool = _option(False, "New.")\n' for n in range(count))
    before, after = (package / "rules.py").read_text().split(LAST_LINE)
    (package / "rules.py").write_text(before + LAST_LINE + lines + after)
    paths = os.pathsep.join([str(folder), *os.environ.get("PYTHONPATH", "").split(os.pathsep)])
    settings = {"PYTHONPATH": paths.rstrip(os.pathsep), "NUMBA_CACHE_DIR": str(folder / "cache")}
    line = [sys.executable, *arguments]
    done = subprocess.run(line, cwd=ROOT, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


SPARE = STATE["spare"].itemsize if "spare" in STATE.names else 8


@pytest.mark.parametrize("count", [SPARE, SPARE + 1], ids=["filling the state", "growing it"])
def test_one_line_gives_the_option_its_field_and_its_flag(tmp_path, count):
    assert python_with_new_rules(tmp_path, count, "-c", FOLLOWERS).strip() != kernel.digest


@pytest.mark.full  # it compiles every kernel anew
def test_every_frozen_sample_still_opens(tmp_path):
    printed = python_with_new_rules(tmp_path, 1, "-m", "pytest", "-q", "-k", "test_the_frozen")
    assert int(re.search(r"(\d+) passed", printed)[1]) >= len(list(SAMPLES.iterdir()))
