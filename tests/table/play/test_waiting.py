"""What a table waits for, and what it remembers meanwhile."""

import math

import pytest

from guinote_env import Rules
from guinote_table.limits import Pace
from guinote_table.play.stored_match import StoredMatch
from guinote_table.play.turns import Step, Turns
from guinote_table.store.matches import Matches, Seat, Terms
from tests.support import find, game_with, play
from tests.table.clients import SHORT, new_guest


def match_at(database, game, people):
    seats = [Seat(new_guest(database)) if n in people else Seat(level="easy") for n in range(4)]
    return StoredMatch.create(database, Terms(game.rules), seats, [game])


def test_a_ranked_match_waits_for_its_host(ana, blas):
    code = ana.open(SHORT, ["person"], ranked=True)
    blas.ask("POST", f"tables/{code}/seat")
    with blas.sit(code) as his:
        his.send("start")
        assert his.wait("refused")["error"] == "somebody_missing"
        assert not blas.ask("GET", f"tables/{code}")["has_begun"]
        with ana.sit(code):
            assert len(his.wait("scene")["hand"]) == 6


def test_start_now_takes_the_level_that_a_ranked_table_has(ana):
    with ana.sit(ana.open({}, ["hard", "person", "hard"], ranked=True)) as chair:
        assert chair.wait("seats")["levels"] == ["hard"]
        chair.send("start")
        assert chair.wait("seats", lambda table: table["has_begun"])["seats"][2]["level"] == "hard"


def test_marks_are_stored_until_their_announcement_is_gone(database):
    hands = ["10C 12C 10B 12B 2E", "5E 4O", "1E 1O", "6E 5O"]
    match = match_at(database, play(game_with(hands, "4B"), "2E, 5E, 1E, 6E"), (0, 1))
    match.mark(0, "sing C", True), match.mark(0, "sing B", False)
    again = StoredMatch(database, match.code)
    choices = (turns := Turns(again, Pace())).choices(again.games[0].view(0))
    assert (choices["queued"], choices["unmarked"], turns.due().action) == (
        ["sing C"],
        [],
        "sing C",
    )
    again.apply("sing C")
    assert StoredMatch(database, match.code).marks[0] == {"sing B": False}


@pytest.mark.parametrize(("stock", "held"), [(8, 6), (4, 6), (4, 5)])
def test_a_declined_exchange_lapses_until_it_may_be_the_last_chance(database, stock, held):
    def may_exchange(game):
        is_offered = game.to_move == 0 and game.legal_actions() == ["exchange", "pass"]
        return is_offered and (game.view(0).stock, len(game.view(0).hand)) == (stock, held)

    game = find(Rules(), may_exchange)
    turns = Turns(match_at(database, game, [0]), Pace())
    turns.end_turn(game, "pass")
    choices = turns.choices(game.view(0))
    assert (choices["lapses"], choices["is_last_exchange"]) == (stock > 4, held == 5)
    assert turns.due().seconds == math.inf


def test_a_missing_persons_seat_is_kept_for_a_while_and_the_hosts_longer(database):
    seats, pace = [Seat(new_guest(database)) for _ in range(2)], Pace()
    turns = Turns(StoredMatch.create(database, Terms(Rules()), [*seats, Seat(), Seat()]), pace)
    for here, kept in [(0, pace.seat_kept), (1, pace.hosts_seat_kept)]:
        turns.take_attendance({here})
        seconds, step, *_, seat = turns.due()
        assert (seconds, step, seat) == (pytest.approx(kept, abs=5), Step.FREE_SEAT, 1 - here)
    turns.take_attendance({0, 1})
    assert turns.due().seconds == math.inf


def test_only_the_host_frees_a_seat_and_only_a_missing_persons(ana, blas):
    code = ana.open({}, ["person"] * 3)
    blas.ask("POST", f"tables/{code}/seat")
    with blas.sit(code) as his:
        his.send("free", seat=0)
        assert his.wait("refused")["error"] == "cannot_free"
        with ana.sit(code) as mine:
            for seat in (1, 2, -1):
                mine.send("free", seat=seat)
                assert mine.wait("refused")["error"] == "cannot_free"


def test_the_count_waits_longer_for_a_review(database):
    game, pace = find(Rules(), lambda game: game.to_move is None), Pace()
    turns = Turns(match_at(database, game, (0, 1, 2)), pace)
    turns.take_attendance({0, 1, 2})
    turns.mark_ready(0), turns.mark_reviewing(1)
    assert turns.due().seconds == pace.reviewing
    turns.mark_ready(1)
    assert turns.due().seconds == pace.reading
    turns.take_attendance({0, 1})  # he may be reloading
    assert pace.absent <= turns.due().seconds < pace.reading


def test_the_list_has_every_match_and_begins_with_the_one_last_played(database):
    ana, matches = new_guest(database), Matches(database)
    seats, terms = [Seat(ana), Seat(level="easy")], Terms(Rules(players=2))
    first, second, *_ = every = [StoredMatch.create(database, terms, seats) for _ in range(61)]
    first.apply(first.games[0].legal_actions()[0])
    listed = [each["code"] for skip in (0, 60) for each in matches.listing(ana, skip)]
    assert (listed[0], sorted(listed)) == (first.code, sorted(each.code for each in every))
    second.note_visit()
    assert matches.listing(ana)[0]["code"] == second.code


def test_the_guided_hand_brings_a_cante_and_the_exchange_and_counts_for_nothing(ana):
    with ana.sit(ana.ask("POST", "guided")["code"]) as chair:
        chair.my_turn(), chair.act("4B")
        assert {"sing C", "exchange"} <= set(chair.my_turn()["legal"])
        chair.answer(), chair.play_out()
    assert ana.ask("GET", "profile")["tallies"] == {}
