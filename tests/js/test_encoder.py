import json
import random
from dataclasses import asdict
from itertools import groupby

import numpy as np
import pytest

from guinote_env import ACTION_NAMES, GuinoteError, Record, Rules, View, observation_fields
from tests.js.running import bits, in_node, position_of, turns
from tests.support import FLAGS_V1, TABLES, find, game_with, play, table_id, with_every_option


def hands_with_rare_events(table):
    """Random play seldom hides a 20, asks for it, or exchanges before the last draw."""

    def did(kind):
        return lambda game: game.to_move is not None and game.actions[-1:] == [kind]

    def hides_a_20(game):
        histories = (game.view(seat).history for seat in (0, 1))
        is_sung = game.actions and game.actions[-1].startswith("sing")
        return is_sung and any(each[-1].suit is None for each in histories)

    wanted = [hides_a_20, lambda game: not game.stock and did("exchange")(game)]
    return [find(table, each) for each in wanted + [did("ask")] * (table.players == 4)]


def played_on(game):
    while game.to_move is not None:
        yield game.view(game.to_move)
        game.apply(game.legal_actions()[0])


def test_the_observation_is_the_engines_at_every_table(scale):
    views, rng = [], random.Random(0)
    for table in TABLES:
        every = list(with_every_option(table, FLAGS_V1))
        chosen = every if scale > 1 else [every[0], *rng.sample(every, 2)]
        views += [view for seed, rules in enumerate(chosen) for view in turns(rules, seed)]
    for table in (Rules(players=2), Rules(deck=36)):
        views += [view for game in hands_with_rare_events(table) for view in played_on(game)]
    calls = [["encode", position_of(view), view.legal_actions] for view in views]
    assert in_node(calls) == list(map(bits, views))

    seen = np.any([view.observation() for view in views], axis=0)
    assert all(seen[field].any() for field in observation_fields().values())
    assert seen[observation_fields()["phase"]][:4].all()


@pytest.mark.parametrize("rules", [Rules(players=2), Rules(deck=36)], ids=table_id)
def test_neither_legal_nor_the_passes_are_needed(rules):
    views = [*turns(rules, 1), *played_on(hands_with_rare_events(rules)[0])]
    calls = [["encode", position_of(view)] for view in views]
    for view in views:
        history = [event for event in view.history if event.kind != "pass"]
        calls.append(["encode", position_of(view, history), view.legal_actions])
    assert in_node(calls) == list(map(bits, views)) * 2


def test_a_one_seat_record_is_a_position():
    def sings_the_40_late(game):
        return not game.stock and game.actions[-1:] == [f"sing {game.trump}"] and not game.vuelta

    games = [find(Rules(players=2), sings_the_40_late), hands_with_rare_events(Rules(deck=36))[-1]]
    views = [view for game in games for view in played_on(game)]
    calls = [["encode", json.loads(Record(view).to_json()), view.legal_actions] for view in views]
    assert in_node(calls) == list(map(bits, views))


def events_of_the_table(game):
    """With every draw and every suit, as an app knows them."""

    def stages(seat):
        grouped = groupby(game.view(seat).history, lambda event: event.kind == "draw")
        return [list(events) for _, events in grouped]

    events = []
    for by_seat in zip(*map(stages, range(game.rules.players)), strict=True):
        if by_seat[0][0].kind == "draw":
            seats = sorted(range(len(by_seat)), key=lambda seat: -len(by_seat[seat]))
            events += [each for seat in seats for each in by_seat[seat] if each.seat == seat]
        else:
            events += [copies[copies[0].seat] for copies in zip(*by_seat, strict=True)]
    return [[event.kind, event.seat, event.card or event.suit] for event in events]


@pytest.mark.parametrize("rules", [Rules(players=2), Rules(deck=36)], ids=table_id)
def test_an_observer_keeps_what_its_seat_can_see(rules):
    games = [*hands_with_rare_events(rules), find(rules, lambda game: game.vuelta)]
    for game in games:
        list(played_on(game))
    seated = [(game, seat) for game in games for seat in range(rules.players)]
    wrong = [["trick", 0, None], ["sing", 1, "copas"], ["play", 9, "1O"]]
    calls = [
        ["observe", asdict(rules), seat, [*events[:1], *wrong, *events[1:]]]
        for game, seat in seated
        for events in [events_of_the_table(game)]
    ]
    for (game, seat), answer in zip(seated, in_node(calls), strict=True):
        assert answer["history"] == list(map(list, game.view(seat).history))
        assert answer["refused"] == wrong


def changed(history, players, rng):
    events, at = list(history), rng.randrange(len(history))
    event = events[at]
    events[at : at + 1] = rng.choice(
        [
            [],
            [event, event],
            [event._replace(seat=rng.randrange(players))],
            [event._replace(card=event.card and rng.choice(ACTION_NAMES[:48]))],
            [event._replace(suit=event.suit and rng.choice("OCEB"))],
            [event._replace(kind=rng.choice(["play", "draw", "sing", "declare", "exchange"]))],
        ]
    )
    return events


@pytest.mark.parametrize("rules", [Rules(players=2), Rules(deck=36)], ids=table_id)
def test_a_changed_history_is_refused_unless_the_engine_takes_it(rules, scale):
    rng, views = random.Random(0), [view for seed in range(3) for view in turns(rules, seed)]
    calls, expected = [], []
    for view in rng.choices(views, k=100 * scale):
        history = changed(view.history, rules.players, rng)
        if [each for each in history if each.kind == "pass"] == [
            each for each in view.history if each.kind == "pass"
        ]:
            try:
                rebuilt = View(rules, view.seat, history)
                is_turn = set(view.legal_actions) <= set(rebuilt.legal_actions)
                expected.append(bits(rebuilt) if is_turn else None)
            except GuinoteError:
                expected.append(None)
            calls.append(["encode", position_of(view, history), view.legal_actions])
    for call, answer, wanted in zip(calls, in_node(calls), expected, strict=True):
        assert (None if "error" in answer else answer) == wanted, (answer, call)
    assert 0.5 < expected.count(None) / len(expected) < 0.9


def test_errors_name_their_cause():
    game = game_with(["1O 3O 4O 5O 6O 7O", "1C 3C 4C 5C 6C 7C"], "2E")
    view = play(game, "4O").view(1)
    good, legal, history = position_of(view), view.legal_actions, list(view.history)
    cases = {
        "needs `rules`": (good | {"rules": None}, legal),
        "must be an object": (None,),
        "players must be 2 or 4": (good | {"rules": {"players": "2"}}, legal),
        "no rule openCantes": (good | {"rules": {"players": 2, "openCantes": True}}, legal),
        "true or false": (good | {"rules": {"players": 2, "open_cantes": "no"}}, legal),
        "seat must be one of 0,1": (good | {"seat": 2}, legal),
        "list of events": (good | {"history": "deal"}, legal),
        'a "deal" event comes next': (good | {"history": []}, legal),
        "an event is": (good | {"history": [{"kind": "deal"}]}, legal),
        "impossible: an event is": (good | {"history": [["sing", 0, "C", "O"]]}, legal),
        "no such card": (good | {"history": [["deal", 0, "8O"]]}, legal),
        'event 7, ["play",0,"1C"]': (good | {"history": [*history[:7], ["play", 0, "1C"]]}, legal),
        "seat 0 is to move": (good | {"history": history[:7]}, legal),
        "legal must be a list": (good, []),
        '"1c" is no action': (good, ["1c"]),
        "does not hold that card": (good, ["1O"]),
        "needs a trick just won": (good, ["sing C"]),
    }
    answers = in_node([["encode", *values] for values in cases.values()])
    for cause, answer in zip(cases, answers, strict=True):
        assert cause in answer["error"]
