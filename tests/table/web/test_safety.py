import json
import re
import string

import httpx
import pytest
from starlette.requests import HTTPConnection
from websockets.exceptions import ConnectionClosed, InvalidStatus

from guinote_env.text.refusal import REASONS
from guinote_table import limits
from guinote_table.players.achievements import ACHIEVEMENTS
from guinote_table.refusals import STATIC
from guinote_table.web.guard import remote_address
from tests.table.clients import SHORT, Person


def test_nobody_acts_for_or_sees_another_seat(url, ana, blas):
    code, stranger = ana.open(SHORT, ["person"], ranked=True), Person(url)
    blas.ask("POST", f"tables/{code}/seat")
    for method, path in [("GET", "record"), ("GET", "review"), ("DELETE", "seat")]:
        assert stranger.ask(method, f"tables/{code}/{path}")["error"] == "not_seated"
    assert stranger.ask("POST", f"tables/{code}/seat")["error"] == "seat_taken"
    with stranger.sit(code) as chair:
        assert chair.wait("closed")["error"] == "not_seated"
        assert len(chair.heard) == 1
    with ana.sit(code) as mine, blas.sit(code) as his:
        mover, idle = sorted((mine, his), key=lambda chair: not chair.wait("scene")["legal"])
        idle.act(mover.scene["legal"][0])
        assert idle.wait("refused")["error"] == "not_your_turn"
        idle.send("act", action=mover.scene["legal"][0], turn=0, seat=mover.scene["to_move"])
        assert idle.wait("refused")["error"] == "bad_request"
        mover.send("hint")
        assert mover.wait("refused")["error"] == "no_hints"
        mover.send("queue", action="declare")
        assert mover.wait("refused")["error"] == "cannot_queue"
    assert ana.ask("GET", f"tables/{code}/record")["error"] == "no_record_yet"


def test_other_sites_are_refused(url, ana):
    code = ana.open()
    for headers in (
        {"origin": "https://evil.example"},
        {"origin": "null"},
        {"host": "evil.example"},
    ):
        assert ana.ask("POST", "tables", {}, headers=headers)["error"] == "bad_origin"
    with pytest.raises(InvalidStatus), ana.sit(code, origin="https://evil.example"):
        pass
    proxied = {"origin": "https://cards.example.org", "host": "cards.example.org"}
    proxied["x-forwarded-for"] = "127.0.0.9"
    answer = httpx.post(f"{url}/api/session", headers=proxied, trust_env=False)
    assert {"httponly", "secure", "samesite=lax"} <= set(
        answer.headers["set-cookie"].lower().split("; ")
    )
    assert "default-src 'self'" in answer.headers["content-security-policy"]
    assert url.startswith("http://127.0.0.1:")


def test_a_proxy_that_does_not_name_its_visitor_is_refused(ana):
    for headers in ({"origin": "https://cards.example.org"}, {"host": "cards.example.org"}):
        assert ana.ask("POST", "session", headers=headers)["error"] == "bad_proxy"
    with pytest.raises(InvalidStatus), ana.sit(ana.open(), origin="https://cards.example.org"):
        pass


@pytest.mark.parametrize("client", ["127.0.0.1", "::1"])
def test_this_machine_is_free_of_limits_only_under_its_own_name(client):
    def address(host):
        scope = {"type": "http", "client": (client, 1), "headers": [(b"host", host)]}
        return remote_address(HTTPConnection(scope))

    assert (address(b"localhost:8000"), address(b"[::1]:8000")) == (None, None)
    assert address(b"cards.example.org") == client


@pytest.mark.parametrize(
    "content",
    [
        b"\xff",
        b"[" * 4000,
        b'{"rules": {"players": 3}}',
        b'{"rules": {"rules": 1}}',
        b'{"rules": {"garras": 1e99}}',
        b'{"others": ["easy"]}',
        b'{"others": ["os:system", "easy", "easy"]}',
        b'{"clock": 0}',
        b'{"rules": {"players": 2, "deck": 8}}',
        b'{"\\ud800": 1}',
        b" " * 5000,
    ],
    ids=lambda content: repr(content[:24]),
)
def test_a_bad_request_gets_a_reason(ana, content):
    answer = ana.http.post("tables", content=content)
    assert (answer.status_code // 100, bool(answer.json()["message"])) == (4, True)


def test_bad_messages_are_refused_and_floods_are_cut_short(ana):
    with ana.sit(ana.open()) as chair:
        for junk in ("", "[]", b"\x00", '{"type": "act"}', '{"type":"act","action":"x","turn":0}'):
            chair.socket.send(junk)
            assert chair.wait("refused")["error"] == "bad_request"
        for _ in range(1000):
            chair.send("back")
        chair.wait("refused", lambda refusal: refusal["error"] == "too_fast")
        chair.socket.send("x" * (limits.MESSAGE_BYTES + 1))
        with pytest.raises(ConnectionClosed):
            chair.wait("never")


def test_matches_and_windows_are_limited(ana):
    codes = [ana.open() for _ in range(limits.MATCHES_PER_PLAYER)]
    assert ana.ask("POST", "tables", {})["error"] == "too_many_matches"
    ana.ask("DELETE", f"tables/{codes[0]}/seat")
    assert ana.ask("GET", f"tables/{codes[0]}")["error"] == "no_table"
    code = ana.open()
    with ana.sit(code) as oldest, ana.sit(code), ana.sit(code), ana.sit(code):
        assert oldest.wait("closed")["error"] == "elsewhere"


def test_an_address_behind_the_proxy_has_its_own_limit_on_new_guests(url):
    with httpx.Client(trust_env=False) as client:

        def status(address):
            client.cookies.clear()
            return client.post(
                f"{url}/api/session", headers={"x-forwarded-for": address}
            ).status_code

        statuses = [status(f"2001:db8::{n}") for n in range(limits.NEW_GUESTS.at_once + 1)]
        assert statuses[-2:] == [200, 429]
        assert status("2001:db8:1::1") == 200


def flat(words, path=""):
    if isinstance(words, str):
        return {path: {name for _, name, _, _ in string.Formatter().parse(words) if name}}
    parts = words.items() if isinstance(words, dict) else enumerate(words)
    return {k: v for name, each in parts for k, v in flat(each, f"{path}.{name}").items()}


def test_both_languages_have_every_text_and_the_page_names_no_other_host():
    english, spanish = (json.loads((STATIC / f"words/{x}.json").read_bytes()) for x in ("en", "es"))
    assert flat(english) == flat(spanish)
    assert set(english["achievement"]) == set(ACHIEVEMENTS)
    source = "".join(path.read_text() for path in STATIC.parent.rglob("*.py"))
    assert {*re.findall(r'Refusal\("(\w+)"', source), *REASONS} <= set(english["error"])
    page = "".join(path.read_text() for path in STATIC.rglob("*.*"))
    keys = re.findall(r'\bt\("([\w.]+)"', page)
    assert keys
    for key in keys:
        assert any(each.startswith(f".{key}") for each in flat(english)), key
    assert set(re.findall(r"https?://[\w.]+", page)) == {"http://www.w3.org"}  # SVG's name
    assert "innerHTML" not in page
