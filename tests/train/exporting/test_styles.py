import json

import numpy as np
import onnxruntime
import pytest

from guinote_agents import load
from guinote_env import ACTION_NAMES, Batch, GuinoteError, Rules
from guinote_train import export
from tests.cli.running import guinote
from tests.support import SAMPLES


def positions(players):
    batch = Batch(Rules(players=players), 64, seed=0)
    for _ in range(70):
        yield (views := batch.views())
        batch.step(load("heuristic").act_batch(views, np.arange(64)))


def assert_same_play(first, second):
    for views in positions(second.header.players):
        chances = second.batch_probabilities(views)
        assert first.batch_probabilities(views) == pytest.approx(chances, abs=1e-4)


def test_a_policy_file_holds_a_level(tmp_path):
    done = guinote("export", "policy", "--level=2", "--players=2", "--out", tmp_path / "flag")
    assert done.returncode == 0, done.stderr
    spec = export("policy:level=2", tmp_path / "spec", players=2)
    assert spec.read_bytes() == (tmp_path / "flag").read_bytes()
    assert load(spec).metadata == load("policy:level=2").for_players(2).metadata
    assert load(spec).metadata.items() >= {"plays": "sample", "beginner": True}.items()


def test_the_frozen_file_with_a_style_plays_as_it_did():
    frozen = load(SAMPLES / "policy-styled.safetensors")
    assert_same_play(
        frozen, load(f"{SAMPLES / 'policy-v1.safetensors'}:temperature=3,beginner=true")
    )


@pytest.mark.parametrize(
    "source",
    [
        SAMPLES / "policy-v1.onnx",
        *(pytest.param(each, marks=pytest.mark.full) for each in ("policy", SAMPLES / "run-v2")),
    ],
    ids=["model", "shipped", "own network"],
)
def test_a_model_plays_its_style_without_help_from_the_app(source, tmp_path, monkeypatch):
    monkeypatch.setattr("guinote_train.exporting.vectors._HANDS_FOR_EACH_DECK", 5)
    path = export(source, tmp_path / "cpu.onnx", temperature=3, beginner=True)
    session, model = onnxruntime.InferenceSession(path), load(path)
    players = model.header.players
    wanted = load(f"{source}:temperature=3,beginner=true").for_players(players)
    for views in positions(players):
        arrays = {"observation": views.observations(), "action_mask": views.action_masks()}
        arrays["history"] = views.histories()
        logits = session.run(None, {each.name: arrays[each.name] for each in session.get_inputs()})[
            0
        ]
        assert logits == pytest.approx(wanted.styled_logits(views)[:, :56], abs=1e-4)
    assert_same_play(model, wanted)
    cooler = load(f"{source}:temperature=2,beginner=true").for_players(players)
    assert_same_play(load(f"{path}:temperature=2"), cooler)

    vectors = [*map(json.loads, path.with_suffix(".vectors.jsonl").read_text().splitlines()[1:])]
    if len(session.get_inputs()) == 2:
        arrays = {
            each.name: np.array([[*vector[each.name]] for vector in vectors]).astype(np.int8)
            for each in session.get_inputs()
        }
        for vector, logits in zip(vectors, session.run(None, arrays)[0], strict=True):
            named = {
                name: each for name, each in zip(ACTION_NAMES, logits, strict=True) if each > -1e8
            }
            assert named == pytest.approx(vector["logits"], abs=1e-4)

    with pytest.raises(GuinoteError, match="style built in"):
        export(path, tmp_path / "again.onnx", temperature=2)
    with pytest.raises(GuinoteError, match="a beginner for good"):
        load(f"{path}:beginner=false")


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (SAMPLES / "run-v1", {"level": 2}, "only `policy` has levels"),
        ("policy", {"level": 2, "temperature": 3}, "drop temperature"),
        ("policy:level=1", {"level": 2}, "twice"),
        ("policy:levle=1", {}, "did you mean 'level'"),
        ("policy", {"temperature": -1}, "temperature must be"),
    ],
)
def test_a_bad_style_writes_nothing(source, options, words, tmp_path):
    with pytest.raises(GuinoteError, match=words):
        export(source, tmp_path / "cpu", **options)
    assert not [*tmp_path.iterdir()]
