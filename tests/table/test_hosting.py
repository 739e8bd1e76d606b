"""What stands between a browser and the server: a proxy, a network, a sleeping tab, a signal."""

import json
import re
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import httpx
import pytest
from playwright.sync_api import expect
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from guinote_table import limits
from guinote_table.play.stored_match import StoredMatch
from guinote_table.store.database import FILE_NAME, opened
from tests.support import ROOT
from tests.table.clients import SHORT, Chair, Person, serving
from tests.table.firefox import firefox_tab
from tests.table.pages import BRISK, CHOICES, DESKTOP, PHONE, STEP, program

SITE = "cards.example.org"
# All that differs from a host's: a certificate of Caddy's own, and one port on loopback.
ON_LOOPBACK = """{{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
    https_port {port}
}}
"""


@pytest.fixture(scope="module")
def proxy(url, tmp_path_factory):
    """Caddy, with the Caddyfile of docs/hosting.md. Yields its port and who trusts it."""
    folder = tmp_path_factory.mktemp("caddy")
    (documented,) = re.findall(
        r"```caddyfile\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S
    )
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    site = documented.replace("127.0.0.1:8000", url.removeprefix("http://"))
    (folder / "Caddyfile").write_text(ON_LOOPBACK.format(port=port) + site)
    line, home = [program("caddy"), "run"], {"HOME": str(folder)}
    with subprocess.Popen(line, cwd=folder, env=home, stderr=subprocess.DEVNULL) as caddy:
        try:
            yield port, wait_for_tls(folder, port)
        finally:
            caddy.kill()


def wait_for_tls(folder, port):
    for _ in range(600):
        with suppress(OSError, StopIteration):
            trust = ssl.create_default_context(cafile=next(folder.rglob("root.crt")))
            with socket.create_connection(("127.0.0.1", port)) as plain:
                trust.wrap_socket(plain, server_hostname=SITE).close()
            return trust
        time.sleep(0.05)
    raise AssertionError("Caddy did not start")


def client_of(proxy, address):
    """It comes from that address of loopback, and asks for the site by its name."""
    port, trust = proxy
    return httpx.Client(
        base_url=f"https://127.0.0.1:{port}/api",
        headers={"host": SITE, "origin": f"https://{SITE}"},
        transport=httpx.HTTPTransport(verify=trust, local_address=address),
        event_hooks={"request": [lambda sent: sent.extensions.update(sni_hostname=SITE)]},
        trust_env=False,
        timeout=60,
    )


def test_behind_tls_the_cookie_is_secure_and_a_socket_plays(proxy):
    (port, trust), client = proxy, client_of(proxy, "127.0.0.2")
    del client.headers["origin"]  # so that only the proxy's word tells of TLS
    cookie, *attributes = client.post("session").headers["set-cookie"].split("; ")
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(attributes)
    code = client.post("tables", json={"rules": SHORT}).json()["code"]
    with connect(
        f"wss://{SITE}/api/tables/{code}/socket",
        sock=socket.create_connection(("127.0.0.1", port)),
        ssl=trust,
        origin=f"https://{SITE}",
        additional_headers={"cookie": cookie},
    ) as secure:
        assert Chair(secure).play_out()["score"]["winner"] in (0, 1)


def test_behind_the_proxy_each_address_has_its_own_limits(proxy):
    def status(client, **headers):
        client.cookies.clear()
        return client.post("session", headers=headers).status_code

    eager, other = client_of(proxy, "127.0.0.3"), client_of(proxy, "127.0.0.4")
    statuses = [status(eager) for _ in range(limits.NEW_GUESTS.at_once + 1)]
    assert statuses[-2:] == [200, 429]
    assert status(eager, **{"x-forwarded-for": "127.0.0.1"}) == 429
    assert status(other) == 200


@contextmanager
def relaying(url):
    """Yield another URL for the server, and a flag without which nothing passes or closes."""
    is_whole, server = threading.Event(), httpx.URL(url)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection((server.host, server.port)) as far:
                opposite = {self.request: far, far: self.request}
                while True:
                    ready, *_ = select.select(list(opposite), [], [])[0]
                    is_whole.wait()
                    if not (data := ready.recv(2**16)):
                        return
                    opposite[ready].sendall(data)

    is_whole.set()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}", is_whole
        finally:
            is_whole.set()
            relay.shutdown()


def test_both_ends_notice_a_half_open_socket_but_a_sleeping_tab_keeps_its_seat(
    url, visit, ana, blas
):
    """In one test, since each must outlast the heartbeat."""
    assert sum(limits.HEARTBEAT) < 10
    host = Person(url)
    waiting = host.open(SHORT, ["person"], ranked=True, public=True)
    hosts_page = visit(DESKTOP, "en-GB", host, f"table/{waiting}")
    hosts_page.wait_for_selector(".big-code")
    tab = hosts_page.context.new_cdp_session(hosts_page)
    tab.send("Emulation.setFocusEmulationEnabled", {"enabled": False})
    tab.send("Debugger.enable"), tab.send("Debugger.pause")  # no timer runs, as on a phone
    asleep_until = time.monotonic() + sum(limits.HEARTBEAT) + 1

    code = ana.open(SHORT, ["person"], clock=300)
    blas.ask("POST", f"tables/{code}/seat")
    with relaying(url) as (site, network), blas.sit(code) as chair:
        page = visit(PHONE, "en-GB", ana, f"table/{code}", site=site)
        page.wait_for_selector(".card.mine")
        chair.wait("scene")
        network.clear()
        expect(page.get_by_text("Reconnecting")).to_be_visible(timeout=20_000)
        chair.wait("seats", lambda table: table["present"] == [1])
        if chair.scene["legal"]:
            chair.answer()
        chair.wait("seats", lambda table: table["away"] == [0])
        network.set()
        chair.wait("seats", lambda table: 0 in table["present"] and not table["away"])
        expect(page.get_by_text("Reconnecting")).to_be_hidden(timeout=20_000)
        expect(page.get_by_text("The CPU is playing for you")).to_have_count(0)

    time.sleep(max(0, asleep_until - time.monotonic()))
    assert waiting in [each["code"] for each in blas.ask("GET", "lobby")]
    blas.ask("POST", f"tables/{waiting}/seat")
    with blas.sit(waiting) as chair:
        chair.wait("scene")
        tab.send("Debugger.disable")
        expect(hosts_page.locator(".card.mine")).to_have_count(6, timeout=20_000)


def unread_socket(person, code):
    """A seat's WebSocket that takes no more than the answer to its handshake."""
    plain, (cookie,) = socket.socket(), map("=".join, person.http.cookies.items())
    plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    plain.settimeout(60)
    plain.connect(("127.0.0.1", person.http.base_url.port))
    plain.sendall(
        f"GET /api/tables/{code}/socket HTTP/1.1\r\nhost: localhost\r\ncookie: {cookie}\r\n"
        "upgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-version: 13\r\n"
        f"sec-websocket-key: {'A' * 22}==\r\n\r\n".encode()
    )
    assert plain.recv(12) == b"HTTP/1.1 101"
    return plain


@pytest.mark.full
def test_the_server_drops_connections_that_stall(url, ana, blas):
    address, code = ("127.0.0.1", httpx.URL(url).port), ana.open(SHORT, ["person"])
    blas.ask("POST", f"tables/{code}/seat")
    head = b"POST /api/login HTTP/1.1\r\nhost: localhost\r\n"
    stalled = [socket.create_connection(address, timeout=60) for _ in range(3)]
    stalled[1].sendall(head)
    stalled[2].sendall(head + b"content-length: 9\r\n\r\n{")
    with blas.sit(code) as his, unread_socket(ana, code) as mine:
        his.wait("scene")
        with suppress(OSError):  # the refusals fill the server's buffers
            mine.sendall(Frame(Opcode.TEXT, b"?").serialize(mask=True) * 40_000)
        his.wait("seats", lambda table: table["present"] == [1])
        for each in stalled:
            with each:
                assert each.recv(1) == b""
        his.send("ping")
        assert his.wait("pong")


@pytest.mark.full
def test_a_hand_in_firefox(url, tmp_path):
    settings = {"language": "es", "animations": False, "setup": {"rules": SHORT}}
    with firefox_tab(tmp_path) as tab:
        tab.open(url, PHONE)
        tab.evaluate(f"localStorage.guinote = {json.dumps(settings)!r}")
        tab.open(url, PHONE)
        tab.evaluate(BRISK)
        tab.click("#play")
        tab.click(".playable")
        tab.wait_for("/Invitado \\d+ juega/.test(document.querySelector('[role=log]').textContent)")
        tab.wait_for(f"({STEP})({CHOICES!r})")
        totals = tab.evaluate("document.querySelector('.count .total').innerText")["value"]
    assert max(map(int, re.findall(r"\d+", totals))) > 100
    assert tab.errors == []


def test_after_sigterm_the_database_is_one_whole_file(tmp_path):
    with serving(tmp_path) as (url, process):
        ana = Person(url)
        with ana.sit(code := ana.open()) as chair:
            chair.my_turn(), chair.answer()
            turn = chair.my_turn()["turn"]
            process.terminate()
            assert process.wait(60) == 0
    assert [each.name for each in (tmp_path / "data").glob("guinote*")] == [FILE_NAME]
    (tmp_path / "copy").mkdir()
    shutil.copy(tmp_path / "data" / FILE_NAME, tmp_path / "copy")
    with opened(tmp_path / "copy") as database:
        assert StoredMatch(database, code).turn == turn
