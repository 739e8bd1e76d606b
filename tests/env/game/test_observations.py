import hashlib
import re

import numpy as np
import pytest

import guinote_env
from guinote_env import ACTION_NAMES, Game, GuinoteError, Rules, observation_fields, state_fields
from tests.reference import deck_of
from tests.support import (
    FLAGS_V1,
    ROOT,
    TABLES,
    game_with,
    play,
    positions,
    table_id,
    with_every_option,
)

SUITS = "OCEB"


def split(array, fields):
    return {name: array[place] for name, place in fields.items()}


def cards(plane):
    return {ACTION_NAMES[card] for card in plane.nonzero()[0]}


def observed(game, **options):
    env = guinote_env.env(game.rules, **options)
    env.reset(options={"game": game})
    return env


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_each_field_says_what_the_history_says(table):
    players, met = table.players, set()
    for seed, rules in enumerate(with_every_option(table)):
        seat = seed % players
        for game in positions(rules, seed):
            view = game.view(seat)
            fields = split(view.observation(), observation_fields())
            met |= {name for name, values in fields.items() if values.any()}
            history = view.history
            this_deal = history[max(i for i, each in enumerate(history) if each.kind == "deal") :]
            check_cards(game, seat, fields, this_deal)
            check_turn(game, seat, fields, this_deal)
            assert fields["rules"].tolist() == [getattr(rules, flag) for flag in FLAGS_V1]
            assert fields["deck"].tolist() == [rules.deck == deck for deck in (36, 40, 48)]
            assert cards(view.action_mask()) == set(view.legal_actions)
    assert met == observation_fields().keys() - ({"four_players"} if players == 2 else set())


def check_cards(game, seat, fields, events):
    players = game.rules.players
    assert cards(fields["hand"]) == set(game.view(seat).hand)
    assert cards(fields["trick"]) == set(game.trick)
    assert cards(fields["face_up"]) == {game.face_up} - {None}
    known = cards(fields["hand"]) | cards(fields["face_up"])
    for place in range(players):
        other = (seat + place) % players
        played, shown, ruled_out = (
            cards(fields[name].reshape(4, 48)[place]) for name in ("played", "shown", "ruled_out")
        )
        assert played == {each.card for each in events if each[:2] == ("play", other)}
        assert shown <= set(game.view(other).hand)
        assert not ruled_out & set(game.view(other).hand)
        known |= played | shown
    assert cards(fields["unseen"]) == set(deck_of(game.rules.deck)) - known


def check_turn(game, seat, fields, events):
    players = game.rules.players
    for name, side in (("our", seat % 2), ("their", 1 - seat % 2)):
        assert (
            10 * fields[f"{name}_tens"].sum() + fields[f"{name}_units"].sum() == game.points[side]
        )
        sung = [each.suit for each in events if each.kind == "sing" and each.seat % 2 == side]
        assert fields[f"{name}_cantes"].sum() == len(sung) + sung.count(game.trump)
    leader = [each.seat for each in events if each.kind in ("deal", "trick")][-1]
    assert fields["leader"].nonzero()[0].tolist() == [(leader - seat) % players]
    mover = [] if game.to_move is None else [(game.to_move - seat) % players]
    assert fields["mover"].nonzero()[0].tolist() == mover
    assert (fields["stock"].sum(), fields["arrastre"][0]) == (game.stock, game.stock == 0)
    assert (SUITS[fields["trump"].argmax()], fields["vuelta"][0]) == (game.trump, game.vuelta)
    assert [SUITS[suit] for suit in fields["suit_led"].nonzero()[0]] == [
        c[-1] for c in game.trick[:1]
    ]
    kinds = [each.kind for each in events]
    assert fields["sung"].sum() + fields["hidden_20s"].sum() == kinds.count("sing")


def test_who_wins_the_trick_and_what_would_beat_him():
    game = play(game_with(["4E", "12E", "", ""], "4O"), "4E, 12E")
    fields = split(game.view(2).observation(), observation_fields())
    assert fields["best_seat"].tolist() == [0, 0, 0, 1]
    assert cards(fields["winning"]) == {"1E", "3E", *(c for c in deck_of(40) if c[-1] == "O")}


def test_ruled_out_holds_every_card_that_would_have_forbidden_the_play():
    checked = 0
    for seed in range(6):
        for game in positions(Rules(), seed):
            if game.stock or not game.trick:
                continue
            seat, card = game.to_move, game.legal_actions()[0]
            after = play(game.copy(), card)
            if after.stock:
                continue
            ruled_out = cards(
                after.view(seat).observation()[observation_fields()["ruled_out"]][:48]
            )
            for world in (game.view((seat + 1) % 4).sample_world(each) for each in range(20)):
                hand = set(world.view(seat).hand)
                if card in hand:
                    assert (card in world.legal_actions()) == (not hand & ruled_out)
                    checked += card not in world.legal_actions()
    assert checked > 20


@pytest.mark.parametrize("rules", TABLES[1::3], ids=table_id)
def test_the_full_state_adds_every_hand_and_the_stock(rules):
    for game in positions(rules, 4):
        if game.to_move is None:
            break
        env, view = observed(game), game.view(game.to_move)
        state = env.state()
        fields = split(state, state_fields())
        assert env.state_space.contains(state)
        assert np.array_equal(state[:1008], view.observation())
        assert fields["seat"].argmax() == game.to_move
        for place, hand in enumerate(fields["hands"].reshape(4, 48)[: rules.players]):
            assert cards(hand) == set(game.view((game.to_move + place) % rules.players).hand)
        stock = [*game.deals[game.vuelta][rules.deck - game.stock + 1 :], game.face_up][
            : game.stock
        ]
        order = {ACTION_NAMES[card]: turn for card, turn in enumerate(fields["draw_order"]) if turn}
        assert order == {card: turn for turn, card in enumerate(stock, 1)}


def test_the_history_key_lists_the_views_events():
    kinds = ["deal", "draw", "play", "trick", "sing", "exchange", "declare", "ask", "pass"]
    game = [game.copy() for game in positions(Rules(), 1)][-2]
    rows = observed(game, history=True).observe("player_3")["history"].tolist()
    expected = [
        [
            kinds.index(kind) + 1,
            (seat - 3) % 4 + 1,
            ACTION_NAMES.index(card) + 1 if card else SUITS.index(suit) + 1 if suit else 0,
        ]
        for kind, seat, card, suit in game.view(3).history
    ]
    assert rows == expected + [[0, 0, 0]] * (208 - len(expected))


def test_version_1_never_changes():
    digest = hashlib.sha256()
    for table in TABLES:
        for seed, rules in list(enumerate(with_every_option(table, FLAGS_V1)))[::9]:
            env = guinote_env.env(rules, history=True, observation_version=1)
            env.reset(seed=seed)
            for turn, _ in enumerate(env.agent_iter()):
                parts, _, is_over, *_ = env.last()
                for array in (parts["observation"], parts["history"], env.state()):
                    digest.update(array.tobytes())
                legal = parts["action_mask"].nonzero()[0]
                env.step(None if is_over else legal[turn % len(legal)])
    assert digest.hexdigest()[:16] == "8b8de8e9fcd0beed"


def test_an_unknown_version_is_refused():
    with pytest.raises(GuinoteError, match="observation version must be one of 1"):
        Game().view(0).observation(version=2)


def test_the_docs_list_every_field_where_it_is():
    page = (ROOT / "docs" / "observation.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| (\d+) \| (\d+) \|", page, re.MULTILINE)
    assert {
        name: slice(int(start), int(start) + int(size)) for name, start, size in rows
    } == state_fields()
