import json

import numpy as np
import onnxruntime
import pytest

from guinote_agents import load
from guinote_env import ACTION_NAMES, Batch, Event, GuinoteError, Rules, View
from guinote_train import export, train
from tests.support import ROOT, SAMPLES, TINY, with_every_option


@pytest.fixture(scope="module", params=[2, pytest.param(4, marks=pytest.mark.full)])
def exported(request, tmp_path_factory):
    folder, policy = tmp_path_factory.mktemp("onnx"), SAMPLES / "policy-v1.safetensors"
    if request.param == 4:
        train("quick-4p", folder / "run", settings=TINY | {"steps": 20_000})
        policy = export(folder / "run", folder / "cpu.safetensors")
    path = export(policy, folder / "cpu.onnx")
    return load(policy), onnxruntime.InferenceSession(path), path


def test_onnxruntime_makes_the_same_choices(exported):
    agent, session, _ = exported
    tables = list(with_every_option(Rules(players=agent.metadata["players"])))
    batch, chosen = Batch(tables, 256, seed=0), set()
    step = batch.observe()
    for _ in range(150):
        inputs = {"observation": step.observation, "action_mask": step.action_mask}
        logits, chances = session.run(None, inputs)
        views = batch.views()
        actions = agent.act_batch(views, np.arange(256))
        # The same choice, unless two are equal up to rounding.
        assert logits[np.arange(256), actions] == pytest.approx(logits.max(axis=1), abs=1e-4)
        assert chances[0] == pytest.approx(agent.win_chance(views[0]), abs=1e-5)
        chosen |= {ACTION_NAMES[action] for action in actions}
        step = batch.step(actions)
    assert chosen >= {"declare", "exchange", "sing O", "pass"}


def test_the_vectors_hold_for_the_encoder_and_the_model(exported):
    _, session, path = exported
    header, *vectors = map(json.loads, path.with_suffix(".vectors.jsonl").read_text().splitlines())
    assert (header["format"], len(vectors) > 100) == ("guinote-vectors", True)
    for vector in vectors:
        position = vector["position"]
        history = [Event(*event) for event in position["history"]]
        view = View(Rules(**position["rules"]), position["seat"], history)
        inputs = {"observation": view.observation(), "action_mask": view.action_mask()}
        assert all("".join(map(str, inputs[name])) == vector[name] for name in inputs)
        logits, chances = session.run(None, {name: each[None] for name, each in inputs.items()})
        allowed = {
            name: each for name, each in zip(ACTION_NAMES, logits[0], strict=True) if each > -1e8
        }
        assert allowed == pytest.approx(vector["logits"], abs=1e-4)
        assert chances[0] == pytest.approx(vector["win_chance"], abs=1e-4)


def test_the_model_is_one_file_that_names_its_table_and_no_path(exported):
    agent, session, path = exported
    header = json.loads(session.get_modelmeta().custom_metadata_map["guinote"])
    assert (header["format_version"], header["players"]) == (2, agent.header.players)
    assert str(ROOT).encode() not in path.read_bytes()
    assert not list(path.parent.glob("*.data"))


def test_only_an_earlier_export_is_replaced(exported, tmp_path):
    with pytest.raises(GuinoteError, match="add --force"):
        export(SAMPLES / "run-v1", exported[2])
    (tmp_path / "thesis").write_text("on guinote-onnx")
    with pytest.raises(GuinoteError, match="is no exported model"):
        export(SAMPLES / "run-v1", tmp_path / "thesis", format="onnx", force=True)
