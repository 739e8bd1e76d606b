"""A run goes on only with the teacher and the pool that it began with."""

import pytest

from guinote_agents import self_play
from guinote_env import GuinoteError, Rules, write_records
from guinote_train.resolving import resolve
from guinote_train.runs.folder import new_run

DICE = "tests.agents.mine:Dice"


def inputs_of(folder, recipe, settings, stored=()):
    run = new_run(recipe, settings, folder / "run")
    run.opponents = list(stored)
    resolve(run, folder / "run")
    return run.opponents


def pool(depth):
    opponents = ["past", f"heuristic+{DICE}:depth={depth}"]
    shares = {"mix.opponent_share": 0.5, "mix.partner_share": 0.25}
    return {"mix.opponents": opponents, "mix.partners": ["random"]} | shares


def test_a_pool_agent_with_other_arguments_is_refused(tmp_path):
    stored = inputs_of(tmp_path, "quick-4p", pool(1))
    assert inputs_of(tmp_path, "quick-4p", pool(1), stored) == stored
    with pytest.raises(GuinoteError, match="had the opponent pool"):
        inputs_of(tmp_path, "quick-4p", pool(2), stored)


def test_a_run_that_stored_only_a_class_goes_on_and_gains_its_digest(tmp_path):
    stored = ["past", "past", "heuristic-v1", DICE, "random-v1"]
    found = inputs_of(tmp_path, "quick-4p", pool(1), stored)
    assert found == inputs_of(tmp_path, "quick-4p", pool(1)) != stored


def test_other_records_under_the_same_name_are_refused(tmp_path):
    path = tmp_path / "games.jsonl"
    teacher = {"teacher": str(path), "rules.players": 2, "steps": 2048}
    write_records(path, self_play("heuristic", Rules(players=2), 2))
    stored = inputs_of(tmp_path, "imitate-records", teacher)
    assert inputs_of(tmp_path, "imitate-records", teacher, stored) == stored
    write_records(path, self_play("random", Rules(players=2), 2), force=True)
    with pytest.raises(GuinoteError, match=r"had the teacher.*back as it was"):
        inputs_of(tmp_path, "imitate-records", teacher, stored)
