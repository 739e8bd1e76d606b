import random
from collections import Counter

import pytest

from guinote_env import ACTION_NAMES, Game, IllegalAction, Match, Rules, observation_fields
from tests.reference import ReferenceGame, ReferenceMatch, deck_of
from tests.support import SMALL, TABLES, lively_action, positions, table_id, with_every_option

POINTS = {1: 11, 3: 10, 12: 4, 10: 3, 11: 2}


def assert_agree(game, reference):
    for name in ("to_move", "winner", "points", "trump", "face_up", "vuelta"):
        assert getattr(game, name) == getattr(reference, name), name
    assert list(game.trick) == reference.trick
    assert sorted(game.legal_actions()) == sorted(reference.legal_actions())
    for seat, hand in enumerate(reference.hands):
        assert set(game.view(seat).hand) == set(hand)
    shown = game.view(0).observation()[observation_fields()["shown"]].reshape(4, 48)
    for row, hand in zip(shown, reference.hands, strict=False):
        assert {ACTION_NAMES[card] for card in row.nonzero()[0]} == reference.shown & set(hand)


@pytest.mark.parametrize("table", [*TABLES, SMALL], ids=table_id)
def test_every_turn_agrees_under_every_option(table, scale):
    rng, seen = random.Random(table.deck + table.players), Counter()
    for rules in with_every_option(table):
        for _ in range(6 * scale):
            game = Game(rules, rng.getrandbits(32), leader=rng.randrange(rules.players))
            reference = ReferenceGame(rules, game.deals, game.leader)
            while game.to_move is not None:
                assert_agree(game, reference)
                action = lively_action(game.legal_actions(), rng)
                seen[action.split()[0]] += 1
                game.apply(action)
                reference.apply(action)
            assert_agree(game, reference)
    assert seen.keys() >= {"sing", "exchange", "pass"}
    assert ("declare" in seen) == (table != SMALL)
    assert ("ask" in seen) == (table.players == 4)


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(players=2, garras=1, cotos=3), Rules(garras=2), SMALL]
)
def test_matches_agree(rules, scale):
    for seed in range(4 * scale):
        rng, match, score = random.Random(seed), Match(rules, seed), ReferenceMatch(rules)
        leader = match.game.leader
        while score.winner is None:
            reference = ReferenceGame(rules, match.game.deals, leader)
            while reference.to_move is not None:
                assert (match.winner, match.to_move) == (None, reference.to_move)
                action = lively_action(match.legal_actions(), rng)
                match.apply(action)
                reference.apply(action)
            leader = score.record(reference)
            assert (list(match.garras), list(match.cotos)) == (score.garras, score.cotos)
        assert (match.winner, match.to_move) == (score.winner, None)


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_cards_and_points_are_conserved(table, scale):
    for seed in range(10 * scale):
        for game in positions(table, seed):
            histories = [game.view(seat).history for seat in range(table.players)]
            deals, played, sung, won = 0, [], 0, 0
            for event in histories[0]:
                if event.kind == "deal":
                    deals, played, trump = deals + 1, [], event.card[-1]
                elif event.kind == "play":
                    played.append(event.card)
                elif event.kind == "sing":
                    sung += 40 if event.suit == trump else 20
                elif event.kind == "trick":
                    won += sum(POINTS.get(int(card[:-1]), 0) for card in played[-table.players :])
                    won += 10 * (len(played) == table.deck)
            held = [card for seat in range(table.players) for card in game.view(seat).hand]
            stock = [*game.deals[deals - 1][table.deck - game.stock + 1 :], game.face_up]
            assert sorted(held + played + stock[: game.stock]) == sorted(deck_of(table.deck))
            assert sum(game.points) == won + sung
        assert won == 130 * deals or game.actions[-1] == "declare"


@pytest.mark.parametrize("table", [*TABLES[1::3], SMALL], ids=table_id)
def test_every_other_action_is_refused_with_a_reason_and_changes_nothing(table):
    for seed, rules in list(enumerate(with_every_option(table)))[::5]:
        for game in positions(rules, seed):
            before, legal = game.view(0), game.legal_actions()
            ending = f": legal are {', '.join(legal)}$" if legal else "the hand is over"
            for action in set(ACTION_NAMES) - set(legal):
                with pytest.raises(IllegalAction, match=ending):
                    game.apply(action)
            assert (game.view(0), game.legal_actions()) == (before, legal)
