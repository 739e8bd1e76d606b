import numpy as np
import pytest

from guinote_agents import evaluate, load
from guinote_env import Batch, Game, GuinoteError, Record, Rules, read_records, write_records
from guinote_train import export, imitate, read_curves, train
from guinote_train.networks.devices import CPU
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.recipe import Recipe
from guinote_train.selfplay.evaluation import agreement, teachers_decisions
from guinote_train.selfplay.records import read_decisions
from tests.cli.running import flags, guinote
from tests.support import TINY, same
from tests.train.trainers import trainer_of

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
    recipe = Recipe.from_settings(TINY | {"teacher": str(records), "rules.players": 2})
    found = read_decisions(recipe, history=False)
    deals = [each.notes["deal"] for each in read_records(records)]
    learnt, held_out = (
        {deals[each] for each in found.columns["record"][rows]}
        for rows in (found.training, found.held_out)
    )
    assert not learnt & held_out
    assert 0.04 < len(held_out) / len(set(deals)) < 0.2


def test_a_copy_of_records_learns_who_holds_the_cards(records, tmp_path):
    imitate(records, tmp_path, settings=SMALL | {"steps": 150_000})
    agent, views = load(tmp_path), Batch(TWO, 50, 0).views()
    held = [sum(each[1 - view.seat] for each in agent.belief(view).values()) for view in views]
    assert np.mean(held) == pytest.approx(6, abs=1.5)


def test_one_player_of_a_file_is_copied_alone(records, tmp_path):
    def decisions(name):
        settings = {"teacher": str(records), "teacher_name": name, "rules.players": 2}
        return read_decisions(Recipe.from_settings(TINY | settings), history=False).columns

    names = next(read_records(records)).players
    first, second, both = map(decisions, (*names, None))
    assert len(first["seat"]) + len(second["seat"]) == len(both["seat"])
    players = [each.players for each in read_records(records)]
    seated = zip(first["record"], first["seat"], strict=True)
    assert {players[record][seat] for record, seat in seated} == {names[0]}
    with pytest.raises(GuinoteError, match="played by 'heuristik': did you mean 'heuristic"):
        imitate(records, tmp_path / "run", player="heuristik")
    with pytest.raises(GuinoteError, match="only a file of records"):
        imitate("policy", tmp_path / "run", player="heuristic")


def test_a_copy_is_not_labelled_for_a_deck_that_its_records_lack(records, tmp_path):
    with pytest.raises(GuinoteError, match="no hands of 2 players with 48 cards"):
        imitate(records, tmp_path / "run", settings={"rules.deck": 48})
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("teacher", "plays"),
    [("policy", "best"), ("policy:level=2", "sample"), ("random", "sample"), ("heuristic", "best")],
)
def test_a_copy_samples_if_its_teacher_does(tmp_path, teacher, plays):
    imitate(teacher, tmp_path, players=2, settings=TINY | {"steps": 256})
    assert load(tmp_path).metadata["plays"] == plays


def test_agreement_is_measured_a_part_at_a_time(monkeypatch):
    monkeypatch.setattr("guinote_train.selfplay.evaluation._ROWS_AT_ONCE", 8)
    settings, sizes = TINY | {"steps": 256, "log.evaluation_deals": 30}, []
    trainer = trainer_of(settings | {"teacher": "heuristic"})
    actor = trainer.algorithm.actor
    actor.register_forward_hook(lambda *given: sizes.append(len(given[-1]["logits"])))
    assert 0 < agreement(actor, teachers_decisions(trainer.checkpoint, actor, CPU)) < 1
    assert max(sizes) == 8 and sum(sizes) > 30 * 20


@pytest.mark.parametrize("source", ["tests.agents.mine:First", "pimc:worlds=1", None])
def test_any_source_teaches_a_users_network_and_resumes(source, records, tmp_path, monkeypatch):
    monkeypatch.setattr("guinote_train.exporting.writer.RunWriter._trace", lambda _: None)
    settings = TINY | {"network.actor": "tests.train.nets:Everything", "steps": 512}
    imitate(source or records, tmp_path, players=2, settings=settings)
    before = Checkpoint.read(tmp_path).part("model.actor.")
    assert "loss/actor_rival" in read_curves(tmp_path)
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
