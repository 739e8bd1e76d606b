import hashlib
import json
from collections import Counter

import numpy as np
import pytest

from guinote_agents import evaluate, load
from guinote_env import ACTION_NAMES, Batch, Game, GuinoteError, Rules, Views
from tests.support import TABLES, game_with, play, positions, table_id, with_every_option


@pytest.mark.parametrize(("players", "target"), [(2, 0.95), (4, 0.83)])
def test_the_heuristic_beats_random(players, target):
    assert evaluate("heuristic", "random", Rules(players=players), 20_000, seed=11).ci95[0] > target


@pytest.mark.parametrize(
    ("name", "frozen"), [("random-v1", "e3ee241078f0da80"), ("heuristic-v1", "d165a6fa4788d114")]
)
def test_a_versioned_bots_play_never_changes(name, frozen):
    results = [evaluate(name, "random-v1", rules, 300, seed=0).per_deal() for rules in TABLES]
    assert hashlib.sha256(json.dumps(results).encode()).hexdigest()[:16] == frozen


@pytest.mark.parametrize("name", ["random", "heuristic"])
@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_bots_announce_all_they_can_and_declare_at_101(name, table):
    bot = load(name, seed=0)
    for seed, rules in enumerate(with_every_option(table)):
        for game in positions(rules, seed):
            if game.to_move is None:
                break
            legal = game.legal_actions()
            action = bot.act(game.view(game.to_move))
            assert action in legal
            if "declare" in legal and game.points[game.to_move % 2] >= 101:
                assert action == "declare"
            elif announcements := [each for each in legal if each.startswith(("sing", "exchange"))]:
                assert action in announcements
            else:
                assert action not in ("declare", "ask")


def test_random_is_uniform_and_follows_its_seed():
    view = Game(seed=0).view(0)
    first, second = load("random", seed=1), load("random", seed=1)
    choices = [first.act(view) for _ in range(3000)]
    assert choices[:50] == [second.act(view) for _ in range(50)]
    assert all(420 < Counter(choices)[card] < 580 for card in view.hand)


@pytest.mark.parametrize(
    ("hands", "trick", "choice"),
    [
        (["1O 3C 12E 2O 11B 4B", ""], "", "4B"),  # leads a cheap plain card
        (["3E", "1O 5O 2C 4C 5C 6C"], "3E", "5O"),  # takes points with the cheapest trump
        (["4E", "1O 5O 3C 12C 11B 2C"], "4E", "2C"),  # keeps trumps when nothing is at stake
        (["4E", "1O 5O 10C 12C 11B 2C"], "4E", "5O"),  # wins a trick to sing
        (["2E", "1E", "4E", "3C 1O 2C 4C 5C 6C"], "2E, 1E, 4E", "3C"),  # points to the partner
    ],
)
def test_the_heuristic_follows_club_advice(hands, trick, choice):
    game = game_with(hands, "4O")
    game = play(game, trick) if trick else game
    assert load("heuristic").act(game.view(game.to_move)) == choice


@pytest.mark.parametrize("spec", ["random", "heuristic", "{}", "{}:plays=sample"])
def test_a_rows_choice_depends_on_its_view_and_seed_alone(spec, policy_path):
    agent, batch = load(spec.format(policy_path)), Batch(size=200, seed=0)
    for _ in range(75):
        batch.step(batch.random_actions())
    views, seeds = batch.views(), np.arange(200)
    together = agent.act_batch(views, seeds)
    assert [agent.act_batch(Views([views[row]]), [row])[0] for row in seeds] == together.tolist()
    assert all(
        ACTION_NAMES[each] in view.legal_actions for each, view in zip(together, views, strict=True)
    )


def test_an_idle_seat_cannot_act():
    with pytest.raises(GuinoteError, match="not this seat's turn"):
        load("heuristic").act(Game().view(1))
