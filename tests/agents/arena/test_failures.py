"""A user's code that fails is an error, and never a shorter evaluation."""

import re

import gymnasium
import pytest

from guinote_agents import advise, evaluate, ladder, load, self_play
from guinote_agents.parallel.pools import in_order
from guinote_agents.team import choice_of
from guinote_env import Game, GuinoteError, Rules, read_records
from tests.agents import mine
from tests.support import find

MINE = "tests.agents.mine"
FAULTS = {"stop": "StopIteration", "exit": "SystemExit: 0", "key": "KeyError: 1"}


@pytest.mark.parametrize("how", FAULTS)
@pytest.mark.parametrize("where", ["__init__", "__deepcopy__", "reset", "act", "act_batch"])
def test_any_failure_names_the_agent_and_the_method(how, where, tmp_path):
    name = f"{MINE}:{'BulkQuitter' if where == 'act_batch' else 'Quitter'}"
    words = rf"{name} failed in {where} \({FAULTS[how]}, at line \d+ of mine.py\)"
    with pytest.raises(GuinoteError, match=words):
        evaluate(f"{name}:how={how},where={where}", "random", workers=1, record=tmp_path / "games")
    assert not list(tmp_path.iterdir())


def test_the_named_deal_and_turn_are_where_it_failed(tmp_path):
    class Picky(mine.First):
        def act(self, view):
            return next(iter([] if view == chosen.view else view.legal_actions))

    evaluate(mine.First(), "heuristic", deals=30, record=tmp_path / "games")
    record = list(read_records(tmp_path / "games"))[2 * 21 + 1]
    chosen = list(record.decisions(3))[4]
    with pytest.raises(GuinoteError, match=f"^deal 21, turn {chosen.turn}, seat 3: .*Picky failed"):
        evaluate(Picky(), "heuristic", deals=30)
    for chosen in record.decisions():
        with pytest.raises(GuinoteError, match=f"^turn {chosen.turn}, seat {chosen.view.seat}: "):
            choice_of(Picky(), chosen.view)


def play_in_gymnasium(agent):
    envs = gymnasium.make_vec("Guinote-v0", 32, opponent=agent)
    envs.reset(seed=0)
    for _ in range(50):
        envs.step(envs.action_masks().argmax(axis=1))


def ask_advice(agent):
    game = find(Rules(players=2), lambda game: game.vuelta and game.stock == 0 and game.trick)
    advise(game.view(game.to_move), agent=agent)


@pytest.mark.parametrize(
    ("use", "place"),
    [
        (lambda agent: list(self_play(agent, hands=32)), r"deal \d+, "),
        (lambda agent: ladder(["random", agent], timed_moves=2000), r"timed deal \d+, "),
        (lambda agent: evaluate(agent, "random", None, 1, 1, matches=9), r"match \d, hand \d+, "),
        (play_in_gymnasium, r"environment \d+, "),
        (ask_advice, ""),
    ],
)
def test_it_is_so_wherever_an_agent_plays(use, place):
    with pytest.raises(GuinoteError, match=rf"^{place}turn \d+, seat \d: .*Quitter failed in act"):
        use(mine.Quitter())


def test_a_module_that_exits_as_it_is_imported_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "leaves.py").write_text("raise SystemExit(0)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(GuinoteError, match=re.escape("cannot import leaves (SystemExit(0))")):
        load("leaves:Bot")


def test_ctrl_c_in_an_agent_stays_ctrl_c():
    class Interrupted:
        def act(self, view):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(Interrupted(), "random")


def test_no_work_can_end_the_results_early():
    with pytest.raises(RuntimeError):
        list(in_order(None, next, [iter([Game()]), iter([])], 1))
