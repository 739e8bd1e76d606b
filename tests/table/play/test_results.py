"""How a hand or a match ends, and looking at it again."""

import gzip
from itertools import pairwise

import pytest

from guinote_env import Game, Match, Record, Rules
from guinote_table import limits
from guinote_table.counting import counts_of, declarer_of, reason_for
from guinote_table.play.openings import seats_in
from guinote_table.play.results import count_for, replay_for
from guinote_table.play.scene import Onlooker
from guinote_table.play.stored_match import StoredMatch
from guinote_table.refusals import Refusal
from guinote_table.store.matches import Player, Seat, Terms
from tests.support import positions
from tests.table.clients import SHORT, new_guest


def finished(rules):
    match = Match(rules, 3)
    while match.winner is None:
        match.apply(match.legal_actions()[0])
    return match


def test_the_reason_of_a_count_fits_the_hand():
    seen = set()
    for seed in range(400):
        *_, game = positions(Rules(players=2), seed)
        sides = counts_of(game)[-1]
        won, lost = sides[game.winner], sides[1 - game.winner]
        seen.add(reason := reason_for(game, sides))
        assert (declarer_of(game) is not None) == (game.actions[-1] == "declare")
        assert {
            "reached": won.total - won.last_trick > 100 >= lost.total,
            "last_ten": won.last_trick and 100 < won.total <= 110 and lost.total <= 100,
            "last_trick": won.last_trick and lost.total > 100,
            "few_cards": lost.last_trick and lost.total > 100 and lost.total - lost.cantes < 30,
            "declared": declarer_of(game) == game.winner and won.total > 100,
            "declared_short": declarer_of(game) == 1 - game.winner and lost.total <= 100,
        }[reason]
    assert seen >= {"reached", "last_ten", "last_trick", "declared", "declared_short"}


def test_a_replay_has_every_card_and_says_when_a_coto_is_won(database):
    played, cotos = finished(Rules(garras=2)), (0, 0)
    seats = [Seat(new_guest(database)), *[Seat(level="easy")] * 3]
    match = StoredMatch.create(database, Terms(played.rules), seats, played.games)
    for number, game in enumerate(played.games):
        *_, last = scenes = replay_for(match, number, 0)
        events = [event for scene in scenes for event in scene["events"]]
        cards = [each["card"] for each in events if each["kind"] == "play"]
        assert cards == [action for action in game.actions if action[0].isdigit()]
        assert sum(scene["count"] is not None for scene in scenes) == 1 + game.vuelta
        assert last["count"]["wins_coto"] == (cotos != (cotos := last["score"]["cotos"]))
    assert last["count"].items() <= count_for(match, 0).items()


def test_each_trick_and_cante_brings_the_points_as_they_stood_then():
    """With automatic cantes, one action brings several."""
    compared = 0
    for seed in range(30):
        onlooker = Onlooker()
        for game in positions(Rules(auto_announce=True), seed):
            events = onlooker.look(game.view(0), with_points=True)["events"]
            scoring = [each for each in events if each["kind"] in ("trick", "sing")]
            compared += len(scoring) > 1
            assert not scoring or scoring[-1]["running"]["points"] == list(game.points)
            for earlier, later in pairwise(scoring):
                stood = earlier["running"]["points"].copy()
                stood[later["seat"] % 2] += later["points"]
                assert stood == later["running"]["points"]
    assert compared
    game, onlooker = Game(Rules(players=2), 0), Onlooker()
    for _ in range(2):
        onlooker.look(game.view(0), with_points=False)
        game.apply(game.legal_actions()[0])
    assert "running" not in str(onlooker.look(game.view(0), with_points=False))


def test_a_finished_match_loads_to_replay_hand_by_hand(ana):
    played, name = finished(Rules(players=2, garras=2, cotos=1)), f"guest {ana.id}"
    line = Record(played, ["<b>Blas", name]).to_json()
    assert ana.ask("POST", "records", content=line)["error"] == "which_seat"
    table = ana.ask("POST", "records?seat=1", content=line)
    path = f"tables/{table['code']}"
    assert (table["is_over"], table["seats"][0]["alias"]) == (True, "<b>Blas")
    line = Record(played, ["<b>Blas", name], {"downloaded_by": 1}).to_json()
    assert ana.record(table["code"]).to_json() == line
    first = ana.ask("GET", f"{path}/replay?hand=0")
    assert (first["seat"], first["winners"]) == (1, [game.winner for game in played.games])
    assert set(first["scenes"][0]["hand"]) == set(played.games[0].deals[0][6:12])
    for hand, error in [(-1, "no_hand_yet"), (3, "no_hand_yet"), ("x", "bad_request")]:
        assert ana.ask("GET", f"{path}/replay?hand={hand}")["error"] == error
    assert ana.ask("GET", "profile")["tallies"] == {}
    answers = [ana.ask("POST", "records", content=line) for _ in range(limits.LOADED_PER_PLAYER)]
    assert [each.get("error") for each in answers[-2:]] == [None, "too_many_loaded"]


def test_whoever_stays_is_told_that_he_has_won_and_by_how_much_he_rises(ana, blas):
    code = ana.open(SHORT, ["person"], ranked=True)
    blas.ask("POST", f"tables/{code}/seat")
    with ana.sit(code) as mine, blas.sit(code):
        mine.wait("scene")
        assert blas.ask("GET", f"tables/{code}/replay")["error"] == "no_hand_yet"
        assert blas.ask("DELETE", f"tables/{code}/seat")["change"] < 0
        scene = mine.wait("scene", lambda scene: scene["count"])
        mine.act(scene["hand"][0])
        assert mine.wait("refused")["error"] == "not_your_turn"
        assert [each["has_news"] for each in ana.ask("GET", "tables")] == [True]
        mine.send("seen"), mine.send("ping"), mine.wait("pong")
    count = scene["count"]
    assert (count["reason"], count["by"], scene["score"]["winner"]) == ("given_up", 1, 0)
    assert count["rating"]["rating"] == ana.ask("GET", "profile")["rating"] > 0
    assert "first_match" in count["awards"]
    assert [each["has_news"] for each in ana.ask("GET", "tables")] == [False]


def test_a_match_that_was_given_up_loads_as_it_ended(ana, blas):
    code = ana.open(SHORT, ["person"])
    blas.ask("POST", f"tables/{code}/seat")
    with ana.sit(code) as mine, blas.sit(code):
        mine.wait("scene")
        blas.ask("DELETE", f"tables/{code}/seat")
    packed = gzip.compress(ana.record(code).to_json().encode())
    loaded = ana.ask("POST", "records", content=packed)["code"]
    scores = {each["code"]: each["score"] for each in ana.ask("GET", "tables")}
    assert scores[loaded] == scores[code]
    assert scores[loaded]["given_up_by"] == 1
    bomb = gzip.compress(b" " * 2**19)
    assert "over the limit of 262,144" in str(ana.ask("POST", "records", content=bomb))


@pytest.mark.parametrize("name", ["expert", "policy-v2", "random-vera", "heuristic-v1:x"])
def test_a_download_says_whose_it_is_and_a_person_stays_one(database, name):
    rival, guest = new_guest(database), new_guest(database)
    database.execute("UPDATE players SET name = ? WHERE id = ?", [name, rival.id])
    seats = [Seat(rival), Seat(guest), Seat(level="expert"), Seat(level="level2")]
    record, named = StoredMatch.create(database, Terms(Rules()), seats).record(1), Player(9, "Ana")
    assert seats_in(record, named, True, None) == [
        Seat(None, "hard", name),
        Seat(named),
        *seats[2:],
    ]
    assert seats_in(record.one_seat(1), named, False, None)[0] == Seat(level="hard")
    for loader, chosen in [(Player(rival.id, name), None), (named, 4)]:
        with pytest.raises(Refusal, match="which seat"):
            seats_in(record, loader, True, chosen)


def test_a_rematch_keeps_the_terms_and_seats_only_those_who_ask(ana, blas):
    code = ana.open({"deck": 36}, ["level2", "level2", "person"], ranked=True, clock=60)
    assert blas.ask("POST", f"tables/{code}/rematch")["error"] == "not_seated"
    blas.ask("POST", f"tables/{code}/seat")
    with ana.sit(code) as mine, blas.sit(code):
        mine.wait("scene")
        assert blas.ask("POST", f"tables/{code}/rematch")["error"] == "no_rematch"
        blas.ask("DELETE", f"tables/{code}/seat")
        new = blas.ask("POST", f"tables/{code}/rematch")
        old = mine.wait("seats", lambda table: table["has_rematch"])
    assert (new["terms"], new["seats"][0]["player"]) == (old["terms"], None)
    again = ana.ask("POST", f"tables/{code}/rematch")
    assert (again["code"], again["seats"]) == (new["code"], old["seats"])
