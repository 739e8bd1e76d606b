import random

import numpy as np
import pytest

from guinote_agents import Situation, advise, load
from guinote_agents.analysis.advice import _pooled
from guinote_agents.analysis.appraisal import Measured
from guinote_agents.analysis.reconstruction import views_that_fit
from guinote_env import Game, GuinoteError, Rules
from tests.support import TABLES, table_id

TWO = Rules(players=2)
PLACES = {2: ("me", "opponent"), 4: ("me", "right", "partner", "left")}


def told(view, carried):
    """What the player would type."""
    history = view.history
    history = history[max(at for at, each in enumerate(history) if each.kind == "deal") :]
    cards = [each.card for each in history if each.kind == "play"]
    ours_first = slice(None, None, -1 if view.seat % 2 else 1)

    def who(event):
        return PLACES[view.rules.players][event.seat - view.seat]

    exchanges = [f"{who(each)}:{each.card}" for each in history if each.kind == "exchange"]
    return {
        "trumps": history[0].card,
        "hand": view.hand,
        "played": cards[: len(cards) - len(view.trick)],
        "trick": view.trick,
        "points": view.points[ours_first],
        "cantes": [f"{who(each)}:{each.suit or 20}" for each in history if each.kind == "sing"],
        "exchange": exchanges[0] if exchanges else None,
        "carried": carried and carried[ours_first],
    }


def real_positions(rules, seed):
    game, bot, carried = Game(rules, seed), load("heuristic"), None
    while game.to_move is not None:
        view = game.view(game.to_move)
        carried = carried or (game.points if game.vuelta else None)
        if set(view.legal_actions) & set(view.hand):
            yield view, told(view, carried)
        game.apply(bot.act(view))


def essentials(view):
    points = view.points[view.seat % 2], view.points[1 - view.seat % 2]
    playable = set(view.legal_actions) & set(view.hand)
    return view.hand, view.trick, view.face_up, view.stock, view.vuelta, points, playable


@pytest.mark.parametrize("rules", TABLES, ids=table_id)
def test_a_real_position_is_understood_in_any_order(rules, scale):
    rng = random.Random(0)
    for seed in range(2 * scale):
        for view, facts in rng.sample(list(real_positions(rules, seed)), 6):
            views, kept_order = views_that_fit(Situation(rules, **facts), 1, seed)
            assert kept_order
            assert essentials(views[0]) == essentials(view)
            rng.shuffle(facts["played"])
            views, _ = views_that_fit(Situation(rules, **facts), 1, seed)
            assert essentials(views[0]) == essentials(view)


def test_advice_takes_the_points():
    situation = Situation(
        TWO, trumps="cinco de oros", hand="As de copas, 2c 4E 5e 6B 7b", trick="tres de copas"
    )
    advice = advise(situation, "heuristic")
    assert advice.action == max(advice.chances, key=advice.chances.get) == "1C"
    assert str(advice).startswith("Advice: As de copas")


def test_a_situation_reads_a_trump_named_as_such():
    def parsed(trumps, ace, cante):
        hand = f"{ace}, 10O 12O 4E 5E 6B"
        return Situation(TWO, trumps=trumps, hand=hand, played="1E 2E", cantes=[cante]).parsed

    assert parsed("pintan oros", "as de triunfo", "me:trumps") == parsed("O", "1O", "me:40")


@pytest.mark.parametrize("pasts", [3, 12])
def test_the_margin_over_pasts_covers_the_truth_95_times_in_100(pasts):
    samples = np.random.default_rng(0).normal(0.5, 0.05, (3000, pasts)).tolist()
    pooled = [_pooled([Measured(mean, 0.01) for mean in means]) for means in samples]
    assert 0.94 < np.mean([abs(mean - 0.5) <= margin for mean, margin in pooled]) < 0.96


def test_pasts_that_agree_keep_their_own_margins():
    assert _pooled([Measured(1.0, 0.02)] * 4) == (1.0, 0.01)
    assert _pooled([Measured(1.0, 0.0)] * 4) == (1.0, 0.0)


HAND = "1C 2C 4E 5E 6B 7B"


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"hand": "1C 2C"}, "you hold 6 cards, not 2"),
        ({"hand": "8C 2C 4E 5E 6B 7B"}, "40-card deck has no 8 de copas"),
        ({"trick": "1c"}, "As de copas is named twice"),
        ({"trick": "3C 4C"}, "not your turn"),
        ({"played": "3C"}, "not whole tricks"),
        ({"trick": "5O"}, "lies face up"),
        ({"played": "3C 4C", "points": (11, 0)}, "played cards are worth 10"),
        ({"played": "3C 4C", "points": (5, 5)}, "cannot be shared out"),
        ({"played": "3C 4C", "points": (0, 10)}, "cannot be shared out"),
        ({"cantes": ["me:copas"]}, "neither in your hand nor played"),
        ({"cantes": ["opponent:40"]}, "cannot sing oros"),
        ({"cantes": ["partner:40"]}, "me, opponent"),
        ({"cantes": ["opponent:20"]}, "shows its suit"),
        ({"carried": (60, 60)}, "a deal holds 130"),
        ({"trumps": "hearts"}, "trumps: "),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(facts, words):
    with pytest.raises(GuinoteError, match=words):
        advise(Situation(TWO, **({"trumps": "5O", "hand": HAND} | facts)), "heuristic")


def test_an_exchange_may_give_the_40_at_once_and_guesses_are_told():
    facts = {"hand": "10O 12O 2C 4E 5E 6B", "played": "1E 2E", "cantes": ["me:40"]}
    advice = advise(Situation(TWO, trumps="12O", exchange="me:12O", **facts), "heuristic")
    assert "the points 51-0" in str(advice)
    vague = Situation(TWO, trumps="oros", hand="1C 2C 4E 5E 6B 7O", played="1E 3E")
    assert "may be able to exchange" in str(advise(vague, "heuristic"))
