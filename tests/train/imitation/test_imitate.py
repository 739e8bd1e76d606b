from collections import defaultdict

import numpy as np
import pytest

from guinote_agents import evaluate
from guinote_env import Game, GuinoteError, Record, Rules, read_records, write_records
from guinote_train import export, imitate, read_curves, train
from guinote_train.imitation.records import read_decisions
from guinote_train.runs.checkpoint import Checkpoint
from tests.cli.running import flags, guinote
from tests.support import TINY, same

SMALL = TINY | {
    "steps": 100_000,
    "ppo.hands": 128,
    "ppo.minibatch": 256,
    "log.evaluation_deals": 50,
}
TWO = Rules(players=2)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    evaluate("heuristic", "pimc:worlds=1", TWO, 200, workers=1, record=path)
    return path


def test_a_copy_of_a_policy_agrees_with_it_plays_and_is_a_start(tmp_path):
    assert imitate("policy", tmp_path / "copy", players=2, settings=SMALL).agreement > 0.5
    policy = export(tmp_path / "copy", tmp_path / "copy.safetensors")
    assert evaluate(policy, "random", TWO, 200).win_rate > 0.85
    settings = TINY | {"start": str(tmp_path / "copy"), "steps": 256}
    train("fine-tune-2p", tmp_path / "tuned", settings=settings)
    assert evaluate(tmp_path / "tuned", "random", TWO, 200).win_rate > 0.85


@pytest.mark.full
def test_agreement_with_dice_stays_at_chance_however_often_their_hands_are_learnt(tmp_path):
    evaluate("random", "random", TWO, 60, workers=1, record=tmp_path / "dice.jsonl")
    settings = SMALL | {"network.width": 48, "steps": 250_000}
    assert imitate(tmp_path / "dice.jsonl", tmp_path / "run", settings=settings).agreement < 0.4
    assert read_curves(tmp_path / "run")["loss/imitation"].iloc[-1] < 0.5


def test_records_give_the_table_and_teach_from_the_command_line(records, tmp_path):
    done = guinote("imitate", records, "--out", tmp_path, *flags(SMALL))
    run = Checkpoint.read(tmp_path)
    assert f"did not train on: {run.progress.agreement:.1%}" in done.stdout
    assert (run.recipe.rules.players, run.progress.agreement > 0.35) == (2, True)


def test_both_plays_of_a_deal_are_held_out_together(records):
    (found,) = read_decisions(records, 2, history=False)
    deals, sides = [each.notes["deal"] for each in read_records(records)], defaultdict(set)
    for record, is_held_out in zip(found["record"], found["held_out"], strict=True):
        sides[deals[record]].add(is_held_out)
    assert {len(each) for each in sides.values()} == {1}
    assert 0.04 < np.mean(found["held_out"]) < 0.2


@pytest.mark.parametrize("source", ["tests.agents.mine:First", "pimc:worlds=1", None])
def test_any_source_teaches_a_users_network_and_resumes(source, records, tmp_path, monkeypatch):
    monkeypatch.setattr("guinote_train.exporting.actors.ActorWriter._model", lambda _: None)
    settings = TINY | {"network.actor": "tests.train.nets:Everything", "steps": 512}
    imitate(source or records, tmp_path, players=2, settings=settings)
    before = Checkpoint.read(tmp_path).part("model.actor.")
    assert ("loss/actor_rival" in read_curves(tmp_path)) == bool(source)
    assert train(None, tmp_path, resume=True, settings={"steps": 768}).agreement > 0
    assert not same(Checkpoint.read(tmp_path).part("model.actor."), before)


@pytest.mark.parametrize(
    ("tables", "players", "words"),
    [
        ([], None, "no hands"),
        ([2], 4, "no hands of 4"),
        ([2, 4], None, "--players"),
        ([2], 2, "few"),
    ],
)
def test_records_that_cannot_teach_are_refused_before_any_work(tmp_path, tables, players, words):
    games = [Game(Rules(players=each), 0) for each in tables]
    for game in games:
        game.apply(game.legal_actions()[0])
    write_records(tmp_path / "few.jsonl", map(Record, games))
    with pytest.raises(GuinoteError, match=words):
        imitate(tmp_path / "few.jsonl", tmp_path / "run", players=players)
    assert not (tmp_path / "run").exists()
