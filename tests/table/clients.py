"""A real server, and people who reach it as a browser does."""

import json
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from guinote_env import Record
from guinote_table.store.matches import Player

WINDOW = 0.05
SHORT = {"players": 2, "garras": 1, "cotos": 1}


@contextmanager
def serving(folder, *options, port=0, window=WINDOW, seat_kept=60, without=()):
    """Yield the URL and the process. Only the pace is quicker than a user's."""
    start = (
        f"import sys; sys.modules.update(dict.fromkeys({without!r}));"
        "from guinote_table import limits; from guinote_cli.main import main;"
        f"limits.PACE = limits.Pace({window}, 0.005, absent=1.5, reading=30, {seat_kept=});"
        "limits.MESSAGES = limits.Rate(400, 200); main()"
    )
    line = [sys.executable, "-P", "-c", start, "serve", f"--port={port}", f"--data={folder}/data"]
    with (
        (folder / "errors").open("a") as errors,
        subprocess.Popen([*line, *options], stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            yield process.stdout.readline().decode().split()[-1], process
        finally:
            process.terminate()
    assert (folder / "errors").read_text() == ""


def new_guest(database):
    """Without `Accounts`, which takes a while to make."""
    with database:
        return Player(database.execute("INSERT INTO players DEFAULT VALUES").lastrowid, None)


class Person:
    def __init__(self, url, address=None):
        """With an `address`, as a proxy would name it, he has limits of his own."""
        headers = {"x-forwarded-for": address} if address else {}
        self.http = httpx.Client(
            base_url=f"{url}/api", headers=headers, trust_env=False, timeout=60
        )
        self.id = self.ask("POST", "session")["id"]

    def ask(self, method, path, body=None, **options):
        return self.http.request(method, path, json=body, **options).json()

    def open(self, rules=SHORT, others=None, **terms):
        return self.ask("POST", "tables", {"rules": rules, "others": others, **terms})["code"]

    def load(self, source):
        return self.ask("POST", "records?seat=0", content=Record(source).to_json())["code"]

    def open_with(self, other, rules=SHORT, **terms):
        other.ask("POST", f"tables/{(code := self.open(rules, ['person'], **terms))}/seat")
        return code

    def record(self, code):
        return Record.from_json(self.http.get(f"tables/{code}/record").text)

    @contextmanager
    def sit(self, code, **options):
        address = f"ws{str(self.http.base_url).removeprefix('http')}tables/{code}/socket"
        cookie = {"cookie": "; ".join(map("=".join, self.http.cookies.items()))}
        with connect(
            address, additional_headers=cookie, proxy=None, max_queue=None, **options
        ) as ws:
            yield Chair(ws)


class Chair:
    def __init__(self, socket):
        self.socket, self.heard, self.scene = socket, [], None

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def wait(self, kind, condition=lambda _message: True):
        while True:
            self.heard.append(message := json.loads(self.socket.recv(60)))
            self.scene = message if message["type"] == "scene" else self.scene
            if message["type"] == kind and condition(message):
                return message

    def wait_until_closed(self):
        with suppress(ConnectionClosed):
            self.wait("never")

    def my_turn(self):
        return self.wait("scene", lambda scene: scene["count"] or set(scene["legal"]) - {"pass"})

    def act(self, action):
        self.send("act", action=action, turn=self.scene["turn"])

    def answer(self):
        """Return the action, if it made one. It announces all that it can."""
        if self.scene["count"]:
            return self.send("ready")
        wanted = [each for each in self.scene["legal"] if each not in ("declare", "pass")]
        self.act(action := wanted[-1] if wanted else "pass")
        return action

    def play_out(self):
        answered = None
        while self.my_turn()["score"]["winner"] is None:
            if answered != (answered := (self.scene["turn"], bool(self.scene["count"]))):
                self.answer()
        return self.scene
