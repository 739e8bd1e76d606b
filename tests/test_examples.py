"""Each example trains against the real library, and its model enters `guinote eval`."""

import json
import os
import subprocess
import sys

import pytest

from guinote_agents import evaluate, load
from guinote_env import Game, Rules
from guinote_train import train
from tests.cli.running import guinote
from tests.support import ROOT, TINY

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.py")))
def test_an_example_trains_and_is_evaluated(name, tmp_path, scale):
    weights, is_full = tmp_path / "weights.safetensors", scale > 1
    line = [sys.executable, f"{name}.py", weights, *([] if is_full else ["--steps=1"])]
    subprocess.run(line, cwd=EXAMPLES, env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True)
    options = "--players=2", "--workers=1", f"--deals={500 if is_full else 5}", "--json"
    done = guinote("eval", f"{name}:Player:path={weights}", "random", *options, cwd=EXAMPLES)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["agents"][0].startswith(f"{name}:Player")
    if is_full:
        assert result["win_rate"] >= 0.7


@pytest.mark.parametrize("spec", ["mlp:Mlp:width=128", "transformer:Transformer"])
def test_an_example_network_learns(spec, tmp_path, scale, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES / "networks")
    full = {"steps": 1_000_000, "ppo.hands": 512, "ppo.minibatch": 1024, "log.evaluations": 0}
    train("quick-2p", tmp_path, settings=(full if scale > 1 else TINY) | {"network.actor": spec})
    first, last, view = load(f"{tmp_path}@0"), load(tmp_path), Game(Rules(players=2), 0).view(0)
    assert last.metadata["architecture"] == spec
    assert last.probabilities(view) != pytest.approx(first.probabilities(view), abs=1e-4)
    if scale > 1:
        assert evaluate(last, first, Rules(players=2), 500).win_rate > 0.7
