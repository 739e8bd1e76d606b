import shutil

import pytest

from guinote_agents import evaluate, load
from guinote_agents.policy.runs import CHECKPOINT_NAME, kept_actor_path
from guinote_agents.policy.tensor_file import read_tensors, write_tensors
from guinote_env import Game, GuinoteError, Rules
from tests.agents.networks import write_run
from tests.support import SAMPLES

TWO = Rules(players=2)


def steps_of(spec):
    return load(spec).metadata["origin"]["steps"]


def test_the_frozen_run_of_format_1_plays_its_last_actor():
    run = SAMPLES / "run-v1"
    arrays = read_tensors(run / CHECKPOINT_NAME, "checkpoint", 1)[1]
    for source in (run, str(run), run / CHECKPOINT_NAME):
        agent = load(source)
        assert (agent.name, agent.metadata["decks"], steps_of(source)) == (str(source), [40], 768)
        assert (agent.weights["mix"] == arrays["model.actor.mix"]).all()
    with pytest.raises(GuinoteError, match="kept no earlier actors"):
        load(f"{run}@0.1")


@pytest.mark.parametrize("onnx", [False, True])
def test_a_fraction_names_the_first_actor_at_or_past_it(tmp_path, onnx):
    run = write_run(tmp_path / "a", kept=(0, 300, 520), last=700, onnx=onnx)
    fractions = {"": 700, "@0": 0, "@.1": 300, "@0.3": 300, "@0.5": 520, "@0.53": 700, "@0.7": 700}
    assert {each: steps_of(f"{run}{each}") for each in fractions} == fractions
    view, file = Game(TWO, 0).view(0), kept_actor_path(run, 520, onnx)
    agent = load(f"{run}@0.5:plays=sample")
    assert (agent.name, agent.metadata["plays"]) == (f"{run}@0.5:plays=sample", "sample")
    assert agent.probabilities(view) == load(file).probabilities(view)
    assert agent.probabilities(view) != load(run).probabilities(view)
    with pytest.raises(GuinoteError, match=r"has not got to 1 of its budget, only to 0\.7"):
        load(f"{run}@1")


def test_a_budget_in_minutes_counts_seconds(tmp_path):
    run = write_run(tmp_path / "a", steps=None, minutes=2)
    assert [steps_of(f"{run}@{each}") for each in (0.43, 0.44)] == [520, 1010]


def test_a_folder_may_have_an_at_or_a_plus_in_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_run(tmp_path / "a", **{"rules.players": 2})
    write_run(tmp_path / "a@0", last=600)
    write_run(tmp_path / "a+b")
    specs = {"a@0": 600, "a@0@0.5": 520, "a@1": 1010, "a+b@0.5": 520}
    assert {spec: steps_of(spec) for spec in specs} == specs
    assert [each.name for each in load("a@0.5+random").members] == ["a@0.5", "random-v1"]


@pytest.mark.parametrize("onnx", [False, True])
def test_saved_results_notice_that_a_run_went_on(tmp_path, onnx):
    run, results = write_run(tmp_path / "a", (0,), 400, onnx=onnx), tmp_path / "results"
    for _ in range(2):
        evaluate(run, "random", TWO, 4, checkpoint=results)
    write_run(run, (0,), 500, onnx=onnx)
    with pytest.raises(GuinoteError, match="an evaluation with files"):
        evaluate(run, "random", TWO, 4, checkpoint=results)


@pytest.mark.parametrize("fraction", ["", "half", "1.5", "-0.1", "nan", "50%"])
def test_a_bad_fraction_is_explained(tmp_path, fraction):
    with pytest.raises(GuinoteError, match="a fraction from 0 to 1"):
        load(f"{write_run(tmp_path / 'a')}@{fraction}")


def test_what_is_missing_is_named(tmp_path):
    for spec in (tmp_path, f"{SAMPLES / 'policy-v1.onnx'}@0.5"):
        with pytest.raises(GuinoteError, match="there is no run in"):
            load(spec)
    with pytest.raises(GuinoteError, match=r"no ONNX model.*no_such_module:Linear.*PYTHONPATH"):
        load(write_run(tmp_path / "b", onnx=True, exported=False))
    shutil.rmtree(write_run(tmp_path / "a") / "actors")
    with pytest.raises(GuinoteError, match=r"lacks its kept actor .*520\.safetensors"):
        load(f"{tmp_path / 'a'}@0.5")


@pytest.mark.parametrize(
    ("version", "changes", "words"),
    [
        (4, {}, "format version 4.*upgrade"),
        (2, {"actors": [{"steps": "../x"}]}, r"cannot use \(actors\)"),
        (2, {"settings": {}}, r"cannot use \('rules.players'\)"),
    ],
)
def test_a_header_that_cannot_be_used_is_refused(tmp_path, version, changes, words):
    path = write_run(tmp_path / "a") / CHECKPOINT_NAME
    fields, arrays = read_tensors(path, "checkpoint", 2)
    write_tensors(path, "checkpoint", version, fields | changes, arrays)
    with pytest.raises(GuinoteError, match=words):
        load(path.parent)


def test_a_copied_checkpoint_does_not_play_another_runs_actor(tmp_path):
    ours, theirs = write_run(tmp_path / "a", seed=1), write_run(tmp_path / "b", seed=2)
    for folder in (ours, theirs):
        shutil.copy(ours / CHECKPOINT_NAME, folder / "copy")
    assert steps_of(f"{ours}/copy@0.5") == 520
    with pytest.raises(GuinoteError, match=r"another run's.*copy a run's whole folder"):
        load(f"{theirs}/copy@0.5")
