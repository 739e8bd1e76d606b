import pytest

from guinote_agents import load
from guinote_env import GuinoteError
from guinote_table.play.cpu import Cpu
from tests.agents.networks import linear_model, saved, write_run
from tests.table.clients import SHORT, Person, serving


def test_a_kept_actor_of_a_users_network_plays_without_torch(tmp_path):
    spec = f"{write_run(tmp_path / 'a', onnx=True)}@0.5"
    with serving(tmp_path, f"--policy={spec}", without=["torch", "onnx"]) as (url, _):
        ana = Person(url)
        with ana.sit(code := ana.open(SHORT, ["custom"])) as chair:
            chair.play_out()
        theirs, agent = list(ana.record(code).decisions(1)), load(spec)
    assert len(theirs) > 5
    assert [each.action for each in theirs] == [agent.act(each.view) for each in theirs]


def test_the_level_is_named_after_the_file_or_the_run(tmp_path):
    saved(linear_model(), tmp_path / "mlp.onnx")
    write_run(tmp_path / "lr0.1")
    names = {"mlp.onnx": "mlp", "lr0.1": "lr0.1", "lr0.1@0.5": "lr0.1@0.5"}
    assert {each: Cpu(tmp_path / each).describe()["custom"]["name"] for each in names} == names


def test_a_model_that_cannot_run_stops_the_start(tmp_path):
    with pytest.raises(GuinoteError, match="`logits` has shape"):
        Cpu(saved(linear_model(outputs=55), tmp_path / "mlp.onnx")).warm_up()
