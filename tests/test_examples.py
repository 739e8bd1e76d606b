"""Each example trains against the real library, and its model enters `guinote eval`."""

import json
import os
import subprocess
import sys

import pytest

from tests.cli.running import guinote
from tests.support import ROOT

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.py")))
def test_an_example_trains_and_is_evaluated(name, tmp_path, scale):
    weights, is_full = tmp_path / "weights.safetensors", scale > 1
    line = [sys.executable, f"{name}.py", weights, *([] if is_full else ["--steps=1"])]
    subprocess.run(line, cwd=EXAMPLES, env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True)
    options = "--players=2", "--workers=1", f"--deals={500 if is_full else 5}", "--json"
    done = guinote("eval", f"{name}:Player:path={weights}", "random", *options, cwd=EXAMPLES)
    assert done.returncode == 0, done.stderr
    assert not is_full or json.loads(done.stdout)["win_rate"] >= 0.7
