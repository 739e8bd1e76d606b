"""Models and runs as agents, where neither torch nor the network's class can be imported."""

import json

import pytest

from guinote_agents import evaluate, load, review, self_play
from guinote_env import Record, Rules, read_records, write_records
from tests.agents.networks import linear_model, saved, write_run
from tests.cli.running import guinote

TWO = Rules(players=2)
# Both read the history, and have no win chance.
SPECS = ["mine.onnx", "theirs@0.5"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(linear_model(), tmp_path / "mine.onnx")
    write_run(tmp_path / "theirs", onnx=True)
    write_run(tmp_path / "built-in")

    def run(line, typed=""):
        without = ["torch", "onnx", "guinote_train"]
        done = guinote(*line.split(), cwd=tmp_path, without=without, typed=typed)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_eval_takes_the_table_from_a_run_unless_a_rule_is_given(run, tmp_path):
    report = json.loads(run("eval built-in theirs@0.5 --deals 30 --json"))
    expected = evaluate("built-in", "theirs@0.5", TWO, 30)
    assert report == json.loads(json.dumps(expected.to_dict()))
    done = guinote("eval", "built-in", "random", "--players=4", cwd=tmp_path)
    assert "built-in is for 2 players" in done.stderr


def test_the_expert_searches_with_a_model_and_beats_it(run):
    line = "eval expert:policy=mine.onnx,worlds=30 mine.onnx --players 2 --deals 20 --json"
    report = json.loads(run(line))
    assert list(report["files"]) == ["mine.onnx", *load("policy").files()]  # for its belief
    assert report["point_difference_ci95"][0] > 0


def test_ladder_draws_runs_over_time(run, tmp_path):
    line = "ladder built-in theirs mine.onnx --over-time --plot r.svg --deals 4 --timed-moves 5"
    agents = [row.split()[0] for row in run(line).splitlines()[3:]]
    actors = [f"{name}{at}" for name in ("built-in", "theirs") for at in ("@0", "@0.5", "")]
    assert agents == [*actors, "mine.onnx"]
    assert "decisions trained on" in (tmp_path / "r.svg").read_text()


@pytest.mark.parametrize("spec", SPECS)
def test_analyze_judges_by_it(run, spec):
    (record,) = self_play("heuristic", TWO, 1)
    write_records("games", record)
    report = json.loads(run(f"analyze games --policy {spec} --worlds 4 --json --html r.html"))
    first = report["hands"][0]["decisions"][0]
    assert report["policy"] == spec
    priors = {name: each["probability"] for name, each in first["options"].items()}
    assert priors == load(spec).probabilities(next(record.decisions()).view)
    assert report == json.loads(json.dumps(review(record, policy=spec, worlds=4).to_dict()))


@pytest.mark.full
def test_advise_and_play_use_it(run):
    view = list(next(self_play("heuristic", TWO, 1)).decisions())[5].view
    answer = json.loads(run("advise --json --agent theirs@0.5", Record(view).to_json()))
    assert answer["probabilities"] == load("theirs@0.5").probabilities(view)
    facts = "--players 2 --trumps oros --hand 1C,2C,4E,5E,6B,7B --trick 3C"
    assert run(f"advise --agent mine.onnx {facts}").startswith("Advice: ")

    typed = "\n".join(["hint", *(f"{rank}{suit}" for suit in "OCEB" for rank in range(1, 8))])
    assert "Advice: " in run(
        "play theirs@0.5 --players 2 --seed 1 --hints mine.onnx --save m", typed
    )
    (record,) = read_records("m")
    theirs, agent = list(record.decisions(1)), load("theirs@0.5")
    assert theirs
    assert [each.action for each in theirs] == [agent.act(each.view) for each in theirs]
