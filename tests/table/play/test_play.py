"""Matches over the socket."""

import asyncio
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from guinote_env import Game, Record, Rules
from guinote_table.counting import counts_of, said
from guinote_table.limits import Pace
from guinote_table.play.connection import Connection
from guinote_table.play.cpu import Cpu
from guinote_table.play.messages import Message
from guinote_table.play.stored_match import StoredMatch
from guinote_table.play.table import Table
from guinote_table.store.database import opened
from guinote_table.store.matches import Seat, Terms
from tests.reference import deck_of
from tests.support import TABLES, find, game_with, play, positions, table_id, with_every_option
from tests.table.clients import SHORT, WINDOW, Person, new_guest

WORTH = {"1": 11, "3": 10, "12": 4, "10": 3, "11": 2}


def known_by_turn(record, seat):
    """For each hand and turn, the cards that the seat has seen in the deal that is in play."""
    known, turn = {}, 0
    for number, whole in enumerate(record.hands):
        game = Game(whole.rules, deals=whole.deals, leader=whole.leader)
        for at, action in enumerate([*whole.actions, None]):
            history = game.view(seat).history
            history = history[max(i for i, each in enumerate(history) if each.kind == "deal") :]
            sung = [f"{rank}{each.suit}" for each in history if each.suit for rank in (10, 12)]
            known[number, turn + at] = {each.card for each in history} | {*sung, game.face_up}
            if action:
                game.apply(action)
        turn += len(whole.actions)
    return known


@pytest.mark.parametrize("ranked", [False, True])
def test_all_that_a_seat_receives_holds_no_hidden_card(url, ranked, scale):
    people = [Person(url) for _ in range(3)]
    rules = {"garras": 1 if scale == 1 else 3, "cotos": 1}
    code = people[0].open(rules, ["person", "hard", "person"], ranked=ranked)
    with ExitStack() as stack, ThreadPoolExecutor(3) as pool:
        for each in people[1:]:
            each.ask("POST", f"tables/{code}/seat")
        chairs = [stack.enter_context(each.sit(code)) for each in people]
        list(pool.map(lambda chair: chair.play_out(), chairs))
    record = people[0].record(code)
    for seat, chair in zip((0, 1, 3), chairs, strict=True):
        known, earlier = known_by_turn(record, seat), set()
        for message in chair.heard:
            now = known.get((message.get("number"), message.get("turn")), set())
            # The card that ends a deal comes with the next deal.
            events = message.pop("events", [])
            ending = events[: [*(each["kind"] for each in events), "deal"].index("deal")]
            earlier |= {each["card"] for each in ending if each["kind"] == "play"}
            pattern = r'"(\d+[OCEB])"'
            assert set(re.findall(pattern, json.dumps([message, events[len(ending) :]]))) <= now
            assert set(re.findall(pattern, json.dumps(ending))) <= now | earlier
            earlier = set()
            assert not ranked or message.get("points") is message.get("said") is None
        assert len(chair.heard) > len(record.hands[0].actions)


def test_a_refused_card_says_why_and_a_repeated_click_does_nothing(ana):
    def must_follow(game):
        suits = {card[-1] for card in game.legal_actions()}
        can_choose = len(game.legal_actions()) > 1 and game.to_move == 0 and game.trick
        return can_choose and suits == {game.trick[0][-1]} != {c[-1] for c in game.view(0).hand}

    game = find(Rules(players=2), must_follow)
    code = ana.load(game)
    with ana.sit(code) as chair:
        scene = chair.my_turn()
        chair.act(next(card for card in scene["hand"] if card[-1] != game.trick[0][-1]))
        assert chair.wait("refused")["error"] in ("asistir", "montar")
        chair.act(next(card for card in deck_of(40) if card not in scene["hand"]))
        assert chair.wait("refused")["message"].startswith("You do not hold")
        chair.send("hint")
        assert chair.wait("hint")["action"] in scene["legal"]
        for card in scene["legal"][:2]:
            chair.send("act", action=card, turn=scene["turn"])
        assert chair.wait("refused")["error"] in ("stale", "not_your_turn")
    played = [each.action for each in ana.record(code).decisions()]
    assert played[-1] == scene["legal"][0]


def test_alone_nobody_has_to_pass_but_a_cante_waits(ana):
    hands = ["10C 12C 2E 4E", "5E 4B", "1E 1B", "6E 5B"]
    game = play(game_with(hands, "4O"), "2E, 5E, 1E, 6E")
    with ana.sit(ana.load(game)) as chair:
        scene = chair.my_turn()
        assert (scene["legal"], scene["lapses"]) == (["sing C", "pass"], False)
        chair.act("sing C")
        scene = chair.my_turn()
        assert (scene["points"][0], scene["cantes"][0]["points"]) == (31, 20)
        assert scene["last_trick"] == {
            "cards": [[0, "2E"], [1, "5E"], [2, "1E"], [3, "6E"]],
            "winner": 2,
        }
        assert len(scene["trick"]) == 2


def test_alone_one_scene_brings_a_card_and_the_replies_all_stored(ana):
    code = ana.load(Game(seed=1))
    with ana.sit(code) as chair:
        card = chair.my_turn()["legal"][0]
        chair.act(card)
        scene = chair.wait("scene")
    plays = [(each["seat"], each["card"]) for each in scene["events"] if each["kind"] == "play"]
    assert (plays[0], [seat for seat, _ in plays[:4]]) == ((0, card), [0, 1, 2, 3])
    stored = ana.record(code).hands[0].history
    assert plays == [(each.seat, each.card) for each in stored if each.kind == "play"]


def test_every_turn_of_announcements_lasts_the_window_and_a_queue_is_silent(ana, blas):
    code = ana.open({"garras": 1, "cotos": 1}, ["medium", "person", "medium"])
    blas.ask("POST", f"tables/{code}/seat")
    times = []
    with ana.sit(code) as mine, blas.sit(code) as his, ThreadPoolExecutor(1) as pool:
        listen = mine.socket.recv
        mine.socket.recv = lambda timeout: (listen(timeout), times.append(time.monotonic()))[0]
        playing = pool.submit(his.play_out)
        mine.play_out()
        playing.result()
    (game,) = ana.record(code).hands
    replay, windows = Game(game.rules, deals=game.deals, leader=game.leader), {}
    for turn, action in enumerate(game.actions):
        if "pass" in replay.legal_actions():  # a person's is longer before the last draw
            is_long = replay.to_move % 2 == 0 and replay.view(0).stock == 4
            windows[turn] = WINDOW * (1 + is_long)
        replay.apply(action)
    scenes = [each for each in mine.heard if each["type"] == "scene"]
    timed = {(each["turn"], each["clock"][1]) for each in scenes if each["turn"] in windows}
    assert timed == set(windows.items())
    assert times[-1] - times[0] > WINDOW * len(windows)
    for turn in windows:
        told = [each for each in scenes if each["turn"] == turn]
        assert told[0]["to_move"] == 0 or len(told) == 1


def test_a_cpu_plays_for_whoever_is_gone_until_he_is_back(ana, blas):
    code = ana.open(SHORT, ["person"])
    blas.ask("POST", f"tables/{code}/seat")
    with ana.sit(code) as mine:
        mine.send("start")
        played = 0
        while played < 3:
            if mine.wait("scene")["legal"]:
                played += bool(mine.answer())
        assert mine.wait("scene", lambda scene: scene["legal"])["stock"] < 28
        assert [1] in [each["away"] for each in mine.heard if each["type"] == "seats"]
        with blas.sit(code) as his:
            assert his.wait("seats")["away"] == []
            assert set(his.wait("scene")["hand"]) == set(blas.record(code).hands[0].hand)
            blas.ask("DELETE", f"tables/{code}/seat")
            assert his.wait("closed")["error"] == "not_seated"
        assert mine.play_out()["score"]["winner"] == 0


@pytest.mark.full
def test_the_clock_hands_a_silent_seat_to_the_cpu(ana, blas):
    code = ana.open(SHORT, ["person"], clock=5)
    blas.ask("POST", f"tables/{code}/seat")
    with ana.sit(code) as mine, blas.sit(code):
        first = mine.wait("scene")["to_move"]
        assert mine.wait("seats", lambda table: table["away"])["away"] == [first]
        mine.wait("scene", lambda scene: scene["turn"] > 0)


def test_the_lobby_lists_open_tables_and_the_cpu_can_fill_them(ana, blas):
    hidden, listed = (ana.open({}, ["person"] * 3, public=each) for each in (False, True))
    with ana.sit(hidden) as other, ana.sit(listed) as chair:
        other.wait("seats"), chair.wait("seats")
        assert [each["code"] for each in blas.ask("GET", "lobby")] == [listed]
        assert blas.ask("POST", f"tables/{listed}/seat", {"seat": 0})["error"] == "seat_taken"
        blas.ask("POST", f"tables/{listed[:4].lower()}-{listed[4:]}/seat", {"seat": 2})
        chair.send("start", level="expert")
        seats = chair.wait("seats", lambda table: table["seats"][1]["level"])["seats"]
        assert [each["level"] or each["player"]["id"] for each in seats] == [
            *(ana.id, "expert", blas.id, "expert")
        ]
        assert len(chair.wait("scene")["hand"]) == 6
        assert blas.ask("GET", "lobby") == []


def test_the_hosts_policy_plays_only_at_tables_that_it_knows(ana):
    with ana.sit(ana.open(SHORT, ["custom"])) as chair:
        assert chair.play_out()["count"]["winner"] is not None
    assert ana.ask("POST", "tables", {"others": ["custom"] * 3})["error"] == "bad_level"
    wish = {"rules": SHORT, "others": ["custom"], "ranked": True}
    assert ana.ask("POST", "tables", wish)["error"] == "unrated_level"


def test_an_unfinished_match_downloads_as_one_seat_and_loads_for_no_record(ana, blas):
    code = ana.open(SHORT)
    with ana.sit(code) as chair:
        for _ in range(5):
            chair.my_turn(), chair.answer()
        scene = chair.my_turn()
    record = ana.record(code)
    assert (record.seat, record.is_match) == (0, True)
    assert ana.ask("GET", f"tables/{code}/review")["error"] == "no_hand_yet"
    content = f"\r\n{record.to_json()}\r\n".encode("utf-8-sig")
    loaded = blas.ask("POST", "records", content=content)["code"]
    with blas.sit(loaded) as chair:
        again = chair.my_turn()
        assert all(again[key] == scene[key] for key in ("hand", "points", "trick", "last_trick"))
        chair.answer(), chair.play_out()
    assert blas.record(loaded).seat is None
    assert blas.ask("GET", "profile")["tallies"] == {}
    for content, error in [("{", "bad_record"), ("", "one_record")]:
        assert blas.ask("POST", "records", content=content)["error"] == error


def test_a_name_in_a_record_is_never_loaded(ana):
    line = Record(Game(Rules(players=2)), ["me", "tests.agents.mine:Broken"]).to_json()
    assert ana.ask("POST", "records?seat=0", content=line)["seats"][1]["level"] == "hard"


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_the_count_is_what_the_tricks_and_cantes_add_up_to(table):
    for seed, rules in enumerate(with_every_option(table)):
        *_, game = positions(rules, seed)
        deals = []
        for event in game.view(0).history:
            if event.kind == "deal":
                deals.append({"cards": [0, 0], "cantes": [0, 0], "winners": []})
                trump, lying = event.card[-1], 0
            elif event.kind == "play":
                lying += WORTH.get(event.card[:-1], 0)
            elif event.kind == "trick":
                deals[-1]["cards"][event.seat % 2] += lying
                deals[-1]["winners"].append(event.seat % 2)
                lying = 0
            elif event.kind == "sing":
                deals[-1]["cantes"][event.seat % 2] += 40 if event.suit == trump else 20
        for deal, counts in zip(deals, counts_of(game), strict=True):
            is_whole = len(deal["winners"]) == rules.deck // rules.players
            for side, count in enumerate(counts):
                last = 10 * (is_whole and deal["winners"][-1] == side)
                assert count[1:4] == (deal["cards"][side], deal["cantes"][side], last)
    assert [said(each) for each in (0, 50, 51, 101)] == [
        *((0, "malas"), (50, "malas"), (1, "buenas"), (51, "buenas"))
    ]


def test_a_queue_sings_the_40_first_and_is_no_sign_of_life(tmp_path):
    async def scenario(database):
        hands = ["10C 12C 10B 12B 2E", "5E 4O", "1E 1O", "6E 5O"]
        game = play(game_with(hands, "4B"), "2E, 5E, 1E, 6E")
        people = [Seat(new_guest(database)) for _ in range(4)]
        match = StoredMatch.create(database, Terms(game.rules), people, [game])
        table = Table(match, Cpu(None), Pace(window=0.05))
        mine, rivals = Connection(0, ""), Connection(1, "")
        table.connect(mine), table.connect(rivals)
        table._turns.mark_away(0)
        told = rivals.outbox.qsize()
        for action in ("sing C", "sing B"):
            table.receive(mine, Message({"type": "queue", "action": action}))
        assert (rivals.outbox.qsize(), match.turn) == (told, 4)
        while match.turn == 4:
            await asyncio.sleep(0.01)
        assert match.games[0].actions[4] == "sing B"

    with opened(tmp_path) as database:
        asyncio.run(scenario(database))
