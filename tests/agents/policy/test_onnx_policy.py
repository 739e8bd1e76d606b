import copy
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from guinote_agents import evaluate, load
from guinote_agents.parallel.pools import process_pool
from guinote_agents.policy import onnx
from guinote_agents.policy.onnx import header_text
from guinote_env import ACTION_NAMES, Event, Game, GuinoteError, Rules, View, Views
from tests.agents.networks import ARCHITECTURE, linear_model, saved
from tests.support import SAMPLES, positions

TWO = Rules(players=2)
SAMPLE = SAMPLES / "policy-v1.onnx"


def views_of(hands):
    games = (game for seed in range(hands) for game in positions(TWO, seed))
    return [game.view(game.to_move) for game in games if game.to_move is not None]


def test_the_frozen_sample_of_format_1_gives_its_vectors():
    agent = load(SAMPLE)
    assert agent.metadata == load(SAMPLES / "policy-v1.safetensors").metadata
    _, *vectors = map(json.loads, SAMPLE.with_suffix(".vectors.jsonl").read_text().splitlines())
    assert len(vectors) > 10
    for vector in vectors:
        position = vector["position"]
        history = [Event(*event) for event in position["history"]]
        view = View(Rules(**position["rules"]), position["seat"], history)
        logits = dict(zip(ACTION_NAMES, agent.logits(Views([view]))[0], strict=False))
        assert {name: logits[name] for name in vector["logits"]} == pytest.approx(
            vector["logits"], abs=1e-4
        )
        assert agent.win_chance(view) == pytest.approx(vector["win_chance"], abs=1e-4)


@pytest.mark.parametrize("plays", ["best", "sample"])
def test_a_model_plays_like_the_policy_file_that_it_came_from(plays):
    views = Views(views_of(10))
    assert len(views) > 256
    model, file = (
        load(f"{path}:plays={plays}").act_batch(views, np.arange(len(views)))
        for path in (SAMPLE, SAMPLES / "policy-v1.safetensors")
    )
    assert (model == file).mean() > 0.99  # rounding may settle a tie the other way


def test_a_model_is_given_the_history_and_is_told_by_its_content(tmp_path):
    model = linear_model()
    agent = load(saved(model, tmp_path / "named.safetensors"))
    assert agent.metadata["architecture"] == ARCHITECTURE
    assert "width" not in agent.metadata
    for view in views_of(1)[:20]:
        logits = Views([view]).histories().ravel() @ numpy_helper.to_array(
            model.graph.initializer[0]
        )
        odds = {name: np.exp(logits[ACTION_NAMES.index(name)]) for name in view.legal_actions}
        expected = {name: each / sum(odds.values()) for name, each in odds.items()}
        assert agent.probabilities(view) == pytest.approx(expected, abs=1e-4)
        assert agent.act(view) == max(expected, key=expected.get)
    with pytest.raises(GuinoteError, match="no output for the chance of winning"):
        agent.win_chance(view)
    with pytest.raises(GuinoteError, match="is for 2 players"):
        agent.act(Game().view(0))


def test_copies_and_other_processes_play_alike_without_the_file(tmp_path):
    path = saved(linear_model(), tmp_path / "model.onnx")
    agent = load(path)
    path.unlink()
    expected = evaluate(agent, "random", TWO, 40, workers=1).to_dict()
    for twin in (copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
        assert evaluate(twin, "random", TWO, 40, workers=2).to_dict() == expected
    with process_pool(1) as pool:
        assert evaluate(agent, "random", TWO, 40, executor=pool).to_dict() == expected


def test_it_plays_without_torch_and_onnx():
    program = (
        "import sys; sys.modules['torch'] = sys.modules['onnx'] = None; import guinote_agents as g;"
        "from guinote_env import Game, Rules; assert 'onnxruntime' not in sys.modules;"
        f"print(g.load({str(SAMPLE)!r}).act(Game(Rules(players=2), 1).view(0)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "2C\n"


def test_a_missing_runtime_is_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(GuinoteError, match="install the `onnxruntime` extra"):
        load(saved(linear_model(seed=12345), tmp_path / "model.onnx"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"format_version": 4}, "format version 4.*upgrade"),
        ({"format": "other"}, "its format is 'other'"),
        ({"observation_version": 2}, "observation_version 2.*upgrade"),
        ({"players": 3}, "bad header"),
        ({"origin": {"note": "x" * 2**20}}, "header is over 1 MiB"),
        ({"reads": "state"}, "unknown input 'state'"),
        ({"shape": ["batch", 100, 3]}, r"`history` is .*100, 3\], not int8 \['batch', 208, 3\]"),
        ({"shape": [2, 208, 3]}, r"\[2, 1008\], not int8 \['batch', 1008\]"),
        ({"outputs": 55}, r"`logits` has shape \(1, 55\), not \(1, 56\)"),
        ({"scale": np.nan}, "not finite"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_model_that_cannot_be_used_is_refused(tmp_path, options, words):
    with pytest.raises(GuinoteError, match=words):
        load(saved(linear_model(**options), tmp_path / "model.onnx")).act(Game(TWO, 0).view(0))


def test_foreign_unknown_and_oversized_models_are_refused(tmp_path, monkeypatch):
    model = linear_model()
    model.graph.node[0].op_type = "NoSuchOperator"
    with pytest.raises(GuinoteError, match=r"cannot open.*NoSuchOperator"):
        load(saved(model, tmp_path / "model.onnx"))
    model = linear_model()
    del model.metadata_props[:]
    with pytest.raises(GuinoteError, match=r"no Guiñote header.*guinote export"):
        load(saved(model, tmp_path / "model.onnx"))
    monkeypatch.setattr(onnx, "MAX_BYTES", 1000)
    with pytest.raises(GuinoteError, match="over the limit"):
        load(SAMPLE)


@pytest.mark.parametrize("in_a_node", [False, True])
@pytest.mark.parametrize("folder", ["", "{}/", "../..{}/"])
def test_external_data_is_refused(tmp_path, monkeypatch, in_a_node, folder):
    monkeypatch.chdir(tmp_path)
    model = linear_model()
    weights = model.graph.initializer[0]
    (tmp_path / "weights.bin").write_bytes(weights.raw_data)
    weights.ClearField("raw_data")
    weights.data_location = TensorProto.EXTERNAL
    weights.external_data.add(key="location", value=f"{folder.format(tmp_path)}weights.bin")
    if in_a_node:
        model.graph.node.insert(0, helper.make_node("Constant", [], ["weights"], value=weights))
        del model.graph.initializer[:]
    with pytest.raises(GuinoteError, match="external data"):
        load(saved(model, tmp_path / "model.onnx"))


def test_a_model_cut_anywhere_is_refused(tmp_path):
    content, path = SAMPLE.read_bytes(), tmp_path / "model.onnx"
    for length in [*range(40), *range(40, len(content), 397), len(content) - 1]:
        path.write_bytes(content[:length])
        with pytest.raises(GuinoteError, match=r"truncated or damaged|no Guiñote header"):
            load(path)


def test_changed_weights_are_noticed(tmp_path):
    model = linear_model()
    header = load(saved(model, tmp_path / "a.onnx")).header
    model.metadata_props[0].value = header_text(header, model.graph.SerializeToString())
    assert load(saved(model, tmp_path / "a.onnx")).header == header
    model.graph.CopyFrom(linear_model(seed=1).graph)
    with pytest.raises(GuinoteError, match="its checksum is wrong"):
        load(saved(model, tmp_path / "a.onnx"))
