"""Positions that other Guiñote programs got wrong, and the words of each refusal."""

import itertools
import random

import pytest

from guinote_agents import load
from guinote_env import Game, IllegalAction, Rules
from tests.reference import deck_of
from tests.support import find, game_with, play, replay

TWO = Rules(players=2)
STRONGEST_FIRST = [1, 3, 12, 10, 11, 9, 8, 7, 6, 5, 4, 2]


def start(hands, face_up="4O", stock="", **options):
    return game_with(hands, face_up, stock, **options)


def trick_winner(game):
    return next(event.seat for event in reversed(game.view(0).history) if event.kind == "trick")


def arrastre(hands):
    """Oros are trumps, and seat 0 leads the first trick of the arrastre with these hands."""
    hands = [hand.split() for hand in hands]
    rest = [card for card in deck_of(40) if not any(card in hand for hand in hands)]
    players, draws = len(hands), 40 // len(hands) - 6
    # Seat 0 leads only trumps and espadas, and wins each trick; nobody sings or exchanges.
    rest.sort(key=lambda card: ("OECB".index(card[-1]), STRONGEST_FIRST.index(int(card[:-1]))))
    leads, answers = rest[:draws], rest[draws:]
    spent = [leads] + [answers[seat :: players - 1] for seat in range(players - 1)]
    cards = [early + late for early, late in zip(spent, hands, strict=True)]
    drawn = [own[turn] for turn in range(6, 6 + draws) for own in cards]
    deal = [card for own in cards for card in own[:6]] + drawn[-1:] + drawn[:-1]
    game = Game(Rules(players=players), 0, deals=[deal])
    for card in itertools.chain(*zip(*spent, strict=True)):
        game.apply(card)
        while "pass" in game.legal_actions():
            game.apply("pass")
    assert (game.trump, game.stock, game.to_move) == ("O", 0, 0)
    return game


def test_the_rey_takes_a_trick_of_low_cards():
    assert trick_winner(play(start(["4E", "7E", "12E", "2E"]), "4E, 7E, 12E, 2E")) == 2


def test_the_higher_of_any_two_cards_of_a_suit_wins():
    for high, low in itertools.combinations(STRONGEST_FIRST, 2):
        for cards, winner in (([high, low], 0), ([low, high], 1)):
            names = [f"{number}C" for number in cards]
            assert trick_winner(play(start(names, deck=48), ",".join(names))) == winner


@pytest.mark.parametrize(("answer", "winner"), [("2O", 1), ("1B", 0)])
def test_only_a_trump_wins_from_another_suit(answer, winner):
    assert trick_winner(play(start(["2C", answer]), f"2C, {answer}")) == winner


@pytest.mark.parametrize("pair", ["12B 11B", "10B 11B", "12B 10E", "10B 12B"])
def test_a_cante_is_the_sota_and_rey_of_one_suit(pair):
    game = play(start([f"1E {pair}", "2E"], stock="5C 6C"), "1E, 2E")
    assert ("sing B" in game.legal_actions()) == (pair == "10B 12B")


def test_any_card_is_legal_while_cards_remain():
    assert {"3E", "2C"} <= set(play(start(["1E", "3E 2C"]), "1E").legal_actions())


def test_a_player_without_the_suit_must_trump():
    hands = [
        "1E 2B 4B 5B 6B 7B",
        "5C 6C 7C 4C 7O 2O",
        "11B 10B 3B 1B 11C 10C",
        "3E 12E 10E 11E 2C 4O",
    ]
    game = play(arrastre(hands), "1E")
    assert game.legal_actions() == ["2O", "7O"]
    with pytest.raises(IllegalAction, match=r"^you must trump: legal are 2O, 7O$"):
        game.apply("5C")


def test_nobody_need_trump_his_partner():
    hands = [
        "1E 2B 4B 5B 6B 7B",
        "11B 10B 3B 1B 11C 7E",
        "5C 6C 7C 4C 7O 2O",
        "3E 12E 10E 11E 2C 4O",
    ]
    assert {"2O", "5C"} <= set(play(arrastre(hands), "1E, 7E").legal_actions())


def test_nobody_need_beat_his_partner_but_he_must_follow_suit():
    hands = [
        "12E 2B 4B 5B 6B 7B",
        "11B 10B 3B 1B 11C 7E",
        "1E 2E 7C 4C 7O 2O",
        "3E 4E 10E 11E 2C 4O",
    ]
    game = play(arrastre(hands), "12E, 7E")
    assert game.legal_actions() == ["1E", "2E"]
    with pytest.raises(IllegalAction, match="you must follow suit"):
        game.apply("2O")
    with pytest.raises(IllegalAction, match=r"you must beat the winning card.*: legal are 3E$"):
        play(game, "2E, 4E")


@pytest.mark.parametrize("deck", [36, 40, 48])
@pytest.mark.parametrize("exchange_any", [False, True])
def test_which_face_up_cards_may_be_exchanged(deck, exchange_any):
    seven = "9O" if deck == 48 else "7O"
    for face_up in (card for card in deck_of(deck) if card.endswith("O") and card != seven):
        game = start([f"1E {seven}", "4E"], face_up, deck=deck, exchange_any=exchange_any)
        allowed = exchange_any or face_up in ("1O", "3O", "10O", "11O", "12O")
        assert ("exchange" in play(game, "1E, 4E").legal_actions()) == allowed
        if allowed:
            game.apply("exchange")
            assert game.face_up == seven
            assert face_up in game.view(0).hand


def test_the_side_that_lost_the_trick_announces_nothing():
    game = play(start(["1E 2B", "2E 10C 12C 7O"], "1O"), "1E, 2E, 2B")
    assert game.legal_actions() == list(game.view(1).hand)
    for action in ("sing C", "exchange"):
        with pytest.raises(IllegalAction, match="only announce after your side wins a trick"):
            game.apply(action)


def test_the_face_up_card_is_drawn_into_a_hand_and_scores_nothing():
    game = find(TWO, lambda game: game.face_up == "1O" and game.legal_actions() == ["pass"])
    points, loser = game.points, 1 - game.to_move
    game.apply("pass")
    assert (game.points, game.face_up) == (points, None)
    assert "1O" in game.view(loser).hand


@pytest.mark.parametrize("points", [100, 101])
def test_carried_points_count_towards_a_declaration(points):
    game = find(
        TWO, lambda game: "declare" in game.legal_actions() and game.points[game.to_move] == points
    )
    side = game.to_move
    assert play(game, "declare").winner == (side if points == 101 else 1 - side)


def test_with_both_over_101_a_side_needs_30_apart_from_cantes():
    game = start(["2O 10O 12O 10C 12C 10E", "2C"], "4O", "12E", many_cantes=True)
    play(game, "2O, 2C, sing O, sing C, sing E")
    assert game.points == (80, 0)
    outcomes = set()
    for seed in range(6000):
        ending = finish_first_deal(game, seed)
        if ending and min(ending.points) >= 101 and trick_winner(ending) == 0:
            has_thirty = ending.points[0] - 80 >= 30
            assert ending.winner == (0 if has_thirty else 1)
            outcomes.add(has_thirty)
        if len(outcomes) == 2:
            break
    assert outcomes == {False, True}


def finish_first_deal(game, seed):
    """The heuristic in seat 1, against random cards. None if there is a vuelta."""
    rng, bot = random.Random(seed), load("heuristic")
    game = game.view(0).sample_world(seed)
    while game.to_move is not None and not game.vuelta:
        cards = [action for action in game.legal_actions() if not action.startswith("sing")]
        game.apply(bot.act(game.view(1)) if game.to_move == 1 else rng.choice(cards))
    return None if game.vuelta else game


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        ("3B", "you do not hold 3B"),
        ("pass", "you cannot pass"),
        ("ask", "only ask right after"),
        ("declare", "only declare in a vuelta"),
        ("sing C", "only announce after your side wins"),
        ("1E, 2E, sing E", "you need the Sota and the Rey of espadas"),
        ("1E, 2E, sing C, sing C", "copas has been sung"),
        ("1E, 2E, sing C, sing B", "only once for each trick"),
        ("1E, 2E, exchange", "only a face-up As, Tres"),
        ("13E", "'13E' is not an action"),
    ],
)
def test_a_refusal_names_its_rule(actions, words):
    with pytest.raises(IllegalAction, match=words):
        play(start(["1E 10C 12C 10B 12B 7O", "2E"], stock="5C 6C"), actions)


def test_asking_shows_the_suit_and_play_resumes():
    game = find(Rules(), lambda game: "ask" in game.legal_actions())
    singer, rival = (game.to_move + 2) % 4, (game.to_move + 1) % 4
    suit = game.actions[-1][-1]
    assert game.view(rival).history[-1] == ("sing", singer, None, None)
    assert game.view(singer).history[-1] == ("sing", singer, None, suit)
    asked = play(replay(game), "ask")
    assert asked.view(rival).history[-2:] == (
        ("sing", singer, None, None),
        ("ask", game.to_move, None, suit),
    )
    assert asked.to_move == play(game, "pass").to_move == singer
