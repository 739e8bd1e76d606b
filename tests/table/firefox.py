"""A stock Firefox, driven over WebDriver BiDi. Playwright needs a build of its own."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.table.pages import program


@contextmanager
def firefox_tab(profile):
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # or it calls home
    line = [shutil.which("firefox") or program("firefox-esr"), "--headless", "--profile", profile]
    with subprocess.Popen(
        [*line, "--remote-debugging-port", "0"], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(said.split()[-1] for said in process.stderr if "BiDi listening" in said)
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.command("session.new", capabilities={})
        self.command("session.subscribe", events=["log.entryAdded"])
        self.context = self.command("browsingContext.create", type="tab")["context"]

    def command(self, method, **params):
        self.socket.send(json.dumps({"id": 0, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(120)))["type"] == "event":
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url, viewport):
        self.command("browsingContext.setViewport", context=self.context, viewport=viewport)
        self.command("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        target = {"context": self.context}
        done = self.command(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"]

    def wait_for(self, expression):
        for _ in range(3000):
            if (result := self.evaluate(expression)).get("value"):
                return result
            time.sleep(0.05)
        raise AssertionError(f"never true: {expression}")

    def click(self, selector):
        """With the mouse, so that whatever covers it would get the click."""
        node = self.wait_for(f"[...document.querySelectorAll({selector!r})].at(-1)")
        origin = {"type": "element", "element": {"sharedId": node["sharedId"]}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.command("input.performActions", context=self.context, actions=[mouse])
