from collections import Counter

import pytest

from guinote_env import Rules
from guinote_table.play.stored_match import StoredMatch
from guinote_table.players.accounts import Accounts
from guinote_table.players.achievements import ACHIEVEMENTS, experience_for, level_at
from guinote_table.players.careers import Careers
from guinote_table.players.tallies import add_coto, add_hand, add_match
from guinote_table.store.database import opened
from guinote_table.store.matches import Matches, Seat, Terms
from tests.support import find
from tests.table.clients import SHORT, Person


@pytest.fixture
def database(tmp_path):
    with opened(tmp_path) as connection:
        yield connection


def finish(match):
    while match.score.winner is None:
        if match.games[-1].to_move is None:
            match.deal()
        match.apply(match.games[-1].legal_actions()[0])
        yield from match.awards.get(0, [])


def test_matches_give_records_ratings_and_each_achievement_once(database):
    accounts, careers = Accounts(database), Careers(database)
    ana, blas = accounts.new_guest(), accounts.new_guest()
    awarded, games, cotos, winners = [], [], 0, []
    for _ in range(6):
        before = careers._rating(Seat(ana)).mu
        terms = Terms(Rules(players=2, garras=2), ranked=True)
        match = StoredMatch.create(database, terms, [Seat(ana), Seat(blas)])
        awarded += finish(match)
        assert (careers._rating(Seat(ana)).mu > before) == (match.score.winner == 0)
        games, cotos = games + match.games, cotos + match.score.cotos[0]
        winners.append(match.score.winner)
    profile = careers.profile(ana)
    streaks = "".join(str(game.winner) for game in games).split("1")
    assert profile["tallies"].items() >= {
        ("hands", len(games)),
        ("hands_won", sum(map(len, streaks))),
        ("best_hand_streak", max(map(len, streaks))),
        ("best_score", max(game.points[0] for game in games)),
        ("cotos_won", cotos),
        ("matches_won", winners.count(0)),
    }
    earned = [each["name"] for each in profile["achievements"] if each["earned"]]
    assert sorted(awarded) == sorted(earned) != []
    assert profile["experience"] == sum(ACHIEVEMENTS[name].experience for name in awarded)
    assert careers.ranking()[profile["place"] - 1]["rating"] == profile["rating"]
    assert len({tuple(game.deals[0]) for game in games}) == len(games)


def test_only_ranked_matches_are_rated_and_leaving_one_loses_it(database):
    careers, ana = Careers(database), Accounts(database).new_guest()
    seats = [Seat(ana), Seat(level="easy")]
    list(finish(StoredMatch.create(database, Terms(Rules(**SHORT)), seats)))
    assert careers.ranking() == []
    StoredMatch.create(database, Terms(Rules(**SHORT), ranked=True), seats).leave(0)
    assert careers._rating(Seat(ana)).mu < 25
    assert careers.profile(ana)["tallies"]["ranked"] == 1


def test_whoever_stays_is_rated_as_the_winner_and_keeps_the_match_as_it_was(database):
    careers, seats = Careers(database), [Seat(Accounts(database).new_guest()) for _ in range(2)]
    going, over = (
        StoredMatch.create(database, Terms(Rules(**SHORT), True), seats) for _ in range(2)
    )
    going.leave(1)
    rating = careers._rating(seats[0]).mu
    list(finish(going))
    assert careers._rating(seats[0]).mu == rating > 25 > careers._rating(seats[1]).mu
    list(finish(over))
    over.leave(1)
    assert StoredMatch(database, over.code).seats == seats
    assert Matches(database).listing(seats[1].player) == []


def test_every_achievement_has_a_tally_that_play_can_raise():
    def wins_everything(game):
        history = game.view(0).history if game.winner == 0 else []
        return {event.seat % 2 for event in history if event.kind == "trick"} == {0}

    def has(kind, is_wanted=lambda game, event: True):
        return lambda game: (
            game.winner == 0
            and any(
                (each.kind, each.seat) == (kind, 0) and is_wanted(game, each)
                for each in game.view(0).history
            )
        )

    tallies, rules = Counter(), Rules(deck=36)
    for condition in (
        has("exchange"),
        has("declare"),
        has("sing", lambda game, event: not game.vuelta and event.suit == game.trump),
        has("sing", lambda game, event: not game.vuelta and event.suit != game.trump),
        wins_everything,
    ):
        add_hand(tallies, find(rules, condition), 0)
    add_coto(tallies, True)
    for deck, level in [(36, "medium"), (48, "hard"), (40, "expert"), (40, None)]:
        add_match(tallies, True, Terms(Rules(deck=deck), ranked=True), [Seat(level=level)])
    assert {each.tally for each in ACHIEVEMENTS.values()} - {"best_comeback"} <= set(+tallies)
    assert len(ACHIEVEMENTS) >= 25
    for level in range(2, 30):
        assert [level_at(experience_for(level) + more) for more in (-1, 0)] == [level - 1, level]


def test_a_guest_keeps_his_matches_under_a_name_on_any_device(url, ana, blas):
    first, second = ana.open(), blas.open()
    blas.open(ranked=True)  # it stays with the guest, who might bring only his wins
    old_cookies, name = dict(ana.http.cookies), "<b>Añón'; --"
    assert (
        ana.ask("POST", "register", {"name": "a\u202eb", "password": "x" * 8})["error"]
        == "bad_name"
    )
    assert ana.ask("POST", "register", {"name": name, "password": "x"})["error"] == "bad_password"
    credentials = {"name": f" {name} ", "password": "contraseña"}
    assert ana.ask("POST", "register", credentials) == {"id": ana.id, "name": name}
    assert dict(ana.http.cookies) != old_cookies
    shouted = {"name": name.upper(), "password": "contrasen\u0303a"}
    assert blas.ask("POST", "register", shouted)["error"] == "name_taken"
    assert blas.ask("POST", "login", shouted | {"password": "no"})["error"] == "wrong_password"
    assert blas.ask("POST", "login", shouted)["id"] == ana.id
    assert {each["code"] for each in blas.ask("GET", "tables")} == {first, second}
    cookies = dict(blas.http.cookies)
    blas.ask("POST", "logout")
    blas.http.cookies.update(cookies)
    assert blas.ask("GET", "profile")["error"] == "no_session"


def test_guessing_passwords_is_slowed(url):
    guesser, address = Person(url), {"x-forwarded-for": "192.0.2.7"}
    errors = [guesser.ask("POST", "login", {}, headers=address)["error"] for _ in range(11)]
    assert errors[-2:] == ["bad_request", "too_fast"]
