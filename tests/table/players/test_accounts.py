import asyncio
from collections import Counter

import pytest

from guinote_env import GuinoteError
from guinote_table import reset_password
from guinote_table.players.accounts import Accounts
from guinote_table.players.tallies import career_of
from guinote_table.refusals import Refusal
from guinote_table.store.database import opened
from tests.table.clients import SHORT, Person


def test_a_guest_keeps_his_matches_under_a_name_on_any_device(url, ana, blas):
    first, second = ana.open(), blas.open()
    blas.open(ranked=True)  # it cannot follow him, or he might bring only his wins
    old_cookies, name = dict(ana.http.cookies), "<b>Añón'; --"
    assert (
        ana.ask("POST", "register", {"name": "a\u202eb", "password": "x" * 8})["error"]
        == "name_invisible"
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


def test_a_guest_who_logs_in_brings_his_record_and_is_asked_about_the_rest(url):
    owner, guest, rival = (Person(url, "192.0.2.8") for _ in range(3))
    credentials = {"name": "Pilar", "password": "las cuarenta"}
    owner.ask("POST", "register", credentials)
    owner.ask("DELETE", f"tables/{owner.open()}/seat")
    won, going = (
        guest.open(SHORT, ["person"], ranked=True),
        guest.open(SHORT, ["person"], ranked=True),
    )
    for code in (won, going):
        rival.ask("POST", f"tables/{code}/seat")
        with guest.sit(code) as chair, rival.sit(code):
            chair.wait("scene")
    rival.ask("DELETE", f"tables/{won}/seat")
    before = guest.ask("GET", "profile")

    details = guest.ask("POST", "login", credentials | {"ask_first": True})["details"]
    assert (details["matches"], details["standing"]["rating"]) == (1, before["rating"])
    assert guest.ask("GET", "profile") == before

    assert guest.ask("POST", "login", credentials)["id"] == owner.id
    after = owner.ask("GET", "profile")
    assert (after["tallies"]["matches"], after["tallies"]["matches_won"]) == (3, 1)
    earned = [{each["name"]: each["earned"] for each in p["achievements"]} for p in (before, after)]
    assert earned[0] == earned[1] and earned[1]["first_match"]
    assert (after["experience"], after["rating"]) == (before["experience"], None)
    assert [each["code"] for each in owner.ask("GET", "tables")] == [won]
    assert [each["score"]["winner"] for each in rival.ask("GET", "tables")] == [1]
    assert guest.id not in [each["id"] for each in owner.ask("GET", "ranking")]


def test_two_careers_add_their_counts_and_keep_their_bests():
    first = Counter(hands=3, best_score=120, hand_streak=2)
    career = career_of([first, Counter(hands=4, best_score=110, hand_streak=3, capotes=1)])
    assert +career == Counter(hands=7, best_score=120, hand_streak=3, best_hand_streak=3, capotes=1)


def test_a_new_password_needs_the_old_one_and_logs_the_other_devices_out(url):
    here, there = (Person(url, "192.0.2.9") for _ in range(2))
    old, new = ({"name": "Jorge", "password": each} for each in ("las cuarenta", "veinte en copas"))
    here.ask("POST", "register", old), there.ask("POST", "login", old)
    change = {"old": old["password"], "new": new["password"]}
    assert here.ask("POST", "password", change | {"old": "no"})["error"] == "wrong_password"
    assert here.ask("POST", "password", change | {"new": "no"})["error"] == "bad_password"
    with there.sit(there.open()) as chair:
        chair.wait("scene")
        assert here.ask("POST", "password", change)["name"] == "Jorge"
        chair.wait_until_closed()
    assert there.ask("GET", "profile")["error"] == "no_session"
    assert there.ask("POST", "session")["error"] == "logged_out"
    assert here.ask("GET", "profile")["name"] == "Jorge"
    assert there.ask("POST", "login", old)["error"] == "wrong_password"
    assert there.ask("POST", "login", new)["name"] == "Jorge"


def test_a_name_has_no_invisible_character(tmp_path):
    names = (
        "\u3164\u3164",
        "\uffa0\uffa0",
        "\u115f\u1160",
        "Ana\u2800",
        "A\u034f",
        "Ana\ufe00",
        "A\u200bna",
    )
    with opened(tmp_path) as database:
        accounts = Accounts(database)
        for name in names:
            with pytest.raises(Refusal, match="visible"):
                asyncio.run(accounts.register(accounts.new_guest(), name, "las cuarenta"))
        player = asyncio.run(accounts.register(accounts.new_guest(), "한글 Ñ", "las cuarenta"))
        assert player.name == "한글 Ñ"


def test_a_refused_name_gets_its_own_reason_and_an_emoji_is_no_reason(database):
    def register(name):
        return asyncio.run(accounts.register(accounts.new_guest(), name, "las cuarenta"))

    accounts = Accounts(database)
    assert register("Toña ❤\ufe0f").name == "Toña ❤\ufe0f"
    for name, reason in {
        "toña ❤": "name_taken",
        "CPU fan": "name_reserved",
        "Invitado 7": "name_reserved",
        "❤\ufe0f❤\ufe0f": "bad_name",
        "Ana ❤\ufe0f\ufe0f": "name_invisible",
    }.items():
        with pytest.raises(Refusal) as refused:
            register(name)
        assert refused.value.key == reason


def test_the_host_resets_a_password_while_the_server_holds_the_database(database, tmp_path):
    accounts = Accounts(database)
    ana = asyncio.run(accounts.register(accounts.new_guest(), "Ana", "las cuarenta"))
    token = accounts.open_session(ana)
    assert asyncio.run(accounts.verify("Ana", reset_password(" ana", tmp_path))) == ana
    assert (accounts.player_of(token), accounts.player_of(token, revoked=True)) == (None, ana)
    for name, folder, words in [("Eva", tmp_path, "no account"), ("Ana", tmp_path / "x", "--data")]:
        with pytest.raises(GuinoteError, match=words):
            reset_password(name, folder)
    assert not (tmp_path / "x").exists()


def test_a_session_under_the_cookies_earlier_name_goes_on(ana):
    ((name, token),) = ana.http.cookies.items()
    ana.http.cookies = {"guinote_session": token}
    with ana.sit(ana.open()) as chair:
        chair.wait("scene")
    assert ana.ask("POST", "session")["id"] == ana.id
    assert ana.http.cookies[name] == token
