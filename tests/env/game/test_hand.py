import copy
import pickle
from collections import Counter

import numpy as np
import pytest

from guinote_env import ACTION_NAMES, Game, GuinoteError, IllegalAction, Match, Rules
from tests.reference import deck_of
from tests.support import TABLES, positions, replay, table_id, with_every_option

DECK = deck_of(40)


def test_action_numbers():
    assert [ACTION_NAMES[number] for number in (0, 11, 12, 35, 47, 48, 51)] == [
        *("1O", "12O", "1C", "12E", "12B", "sing O", "sing B")
    ]
    assert ACTION_NAMES[52:] == ("exchange", "declare", "ask", "pass")


def test_a_seed_deals_the_same_cards_in_every_release():
    assert Game(seed=7).deals[0][:6] == ["1E", "3B", "6B", "12C", "5C", "11O"]
    assert Game(seed=7).deals != Game(seed=8).deals
    assert Game().deals != Game().deals


def test_every_card_is_as_likely_at_every_position():
    counts = Counter(pair for seed in range(8000) for pair in enumerate(Game(seed=seed).deals[0]))
    chi_square = sum((counts[place, card] - 200) ** 2 / 200 for place in range(40) for card in DECK)
    assert 1350 < chi_square < 1780  # 1,560 expected, give or take 56


def test_seat_0_takes_the_first_cards_whoever_leads():
    game = Game(deals=[DECK, DECK], leader=2)
    assert (game.to_move, game.view(0).hand, game.face_up) == (2, tuple(DECK[:6]), DECK[24])


@pytest.mark.parametrize("action", ["1O", "1o", " 1O ", 0, np.int32(0), np.array(0)])
def test_an_action_is_a_name_or_a_number(action):
    game = Game(deals=[DECK])
    game.apply(action)
    assert game.actions == ["1O"]


@pytest.mark.parametrize("action", [-1, 56, 64, 2**70, 0.0, None, False, "", "as", [0], b"1O"])
def test_anything_else_is_illegal(action):
    with pytest.raises(IllegalAction, match=r"is not an action.*legal are 1O"):
        Game(deals=[DECK]).apply(action)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Rules(players=3), "players must be one of 2, 4"),
        (lambda: Rules(players=2.0), "players must be a whole number"),
        (lambda: Rules(deck=52), "deck must be one of 8, 36, 40, 48"),
        (lambda: Rules(deck=8), "8-card deck is for 2 players"),
        (lambda: Rules(garras=0), "garras must be a whole number from 1"),
        (lambda: Rules(open_cantes="no"), "open_cantes must be True or False"),
        (lambda: Game(4), "rules must be like"),
        (lambda: Game(seed=-1), "seed must be a whole number"),
        (lambda: Game(leader=4), "leader must be a whole number from 0 to 3"),
        (lambda: Game(deals=DECK), r"deals must be \[first\]"),
        (lambda: Game(deals=[DECK[1:]]), "all 40 cards"),
        (lambda: Game(deals=[["2O", *DECK[1:]]]), "2O is twice"),
        (lambda: Game(deals=[["8O", *DECK[1:]]]), "'8O' is not a card of the 40-card deck"),
        (lambda: Game().view(4), "seat must be"),
        (lambda: Match(deals=[[DECK], [DECK[1:]]]), "all 40 cards"),
    ],
)
def test_bad_arguments_name_their_fault(make, words):
    with pytest.raises(GuinoteError, match=words):
        make()


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_deals_and_actions_replay_a_hand(table):
    for seed, rules in enumerate(with_every_option(table)):
        *_, game = positions(rules, seed)
        assert all(replay(game).view(seat) == game.view(seat) for seat in range(rules.players))


@pytest.mark.parametrize("kind", [Game, Match])
@pytest.mark.parametrize(
    "clone",
    [lambda it: it.copy(), copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))],
)
def test_a_copy_goes_its_own_way(kind, clone):
    original = kind(seed=3)
    original.apply(original.legal_actions()[0])
    twin, before = clone(original), str(original)
    assert str(twin) == before
    for each in (twin, original):
        assert str(original) == before
        while each.to_move is not None:
            each.apply(each.legal_actions()[0])
    assert str(twin) == str(original)


def test_a_match_takes_fixed_deals_and_ends():
    match = Match(Rules(garras=1), 5, deals=[[DECK], [DECK[::-1]]], leader=3)
    while match.winner is None:
        match.apply(match.legal_actions()[0])
    assert [game.deals[0] for game in match.games[:2]] == [DECK, DECK[::-1]]
    assert (match.games[0].leader, match.cotos[match.winner]) == (3, 2)
    with pytest.raises(IllegalAction, match="the match is over"):
        match.apply("1O")


def test_chance_picks_the_first_leader_of_a_match():
    assert {Match(seed=seed).to_move for seed in range(40)} == {0, 1, 2, 3}
