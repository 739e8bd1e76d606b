"""A little of each dependency, for an environment that has their lowest versions."""

import subprocess
import sys
from pathlib import Path

import gymnasium
import onnx
import pettingzoo

import guinote_table.web.app
import guinote_table.web.protocol  # noqa: F401
from guinote_agents import evaluate, load
from guinote_env import GuinoteError, Rules, draw_cards, read_records, write_records
from guinote_train import export, plot_curves, train

samples, guinote = Path(sys.argv[1]), Path(sys.executable).with_name("guinote")

pettingzoo.make("aec", "guinote/guinote-v0").reset(seed=0)
envs = gymnasium.make_vec("Guinote-v0", 2)
assert envs.step(envs.reset(seed=0)[0]["action_mask"].argmax(axis=1))[1].shape == (2,)
assert draw_cards("1O").to_array().ndim == 3
write_records("games", read_records(samples / "records-v1.jsonl"))
assert Path("games").read_bytes() == (samples / "records-v1.jsonl").read_bytes()

sizes = {"ppo.hands": 16, "ppo.turns": 16, "ppo.minibatch": 128, "log.evaluations": 0}
train("quick-2p", "run", settings={"steps": 512, "network.compiled": False} | sizes)
plot_curves("run").savefig("curves.png")
model = export("run", "cpu.onnx")
assert evaluate(model, "random", Rules(players=2), 5, workers=1).hands == 10
assert b"--resume" in subprocess.check_output([guinote, "train", "--help"])

# The runtime itself must keep a model from reading other files.
split = onnx.load(samples / "policy-v1.onnx")
onnx.save(split, "split.onnx", save_as_external_data=True, location="weights")
for location in ("weights", str(Path("weights").absolute())):
    for tensor in split.graph.initializer:
        for entry in tensor.external_data:
            entry.value = location if entry.key == "location" else entry.value
    Path("split.onnx").write_bytes(split.SerializeToString())
    try:
        load("split.onnx")
    except GuinoteError as error:
        assert "onnxruntime cannot open" in str(error), error
    else:
        raise AssertionError(f"a model read {location}")
