"""The JavaScript module beside onnxruntime-web: `python -m benchmarks.javascript [--write]`."""

import gzip
import json
import shutil
import subprocess
import tempfile
import threading
from dataclasses import asdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.page import ROOT, machine, publish, table
from guinote_agents import load
from guinote_env import ACTION_NAMES, Game, Rules
from guinote_train import export

ONNXRUNTIME_WEB = "1.31.1"
HANDS, ROUNDS = 10, 5


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def self_play() -> tuple[list[Any], list[Any]]:
    """The shipped policy's turns, and its choices."""
    policy, turns, choices = load("policy"), [], []
    for seed in range(HANDS):
        game = Game(Rules(), seed)
        while game.to_move is not None:
            view = game.view(game.to_move)
            position = {"rules": asdict(view.rules), "seat": view.seat, "history": view.history}
            turns.append([position, view.legal_actions])
            choices.append(policy.act(view))
            game.apply(choices[-1])
    return turns, choices


def row(runtime: str, browser: Browser, url: str, site: Path) -> list[str]:
    (turns, choices), rounds = self_play(), []
    fetched: set[str] = set()
    for _ in range(ROUNDS):
        with browser.new_page() as page:  # with a cache of its own
            page.goto(f"{url}javascript.html")
            page.on("request", lambda sent: fetched.add(sent.url))
            text = json.dumps({"names": ACTION_NAMES, "turns": turns})
            rounds.append(page.evaluate("(values) => measure(...values)", [runtime, text]))
        assert rounds[-1]["choices"] == choices
    files = [(site / each.removeprefix(url)).read_bytes() for each in fetched]
    return [
        runtime,
        f"{sum(map(len, files)) / 1000:,.0f} kB",
        f"{sum(len(gzip.compress(each)) for each in files) / 1000:,.0f} kB",
        f"{median(each['first'] for each in rounds):.0f} ms",
        f"{median(each['move'] for each in rounds):.2f} ms",
    ]


def measure(site: Path) -> str:
    for name in ("cpu.safetensors", "cpu.onnx"):
        export("policy", site / name)
    for source in (ROOT / "js" / "index.js", Path(__file__).with_suffix(".html")):
        shutil.copy(source, site)
    install = "npm", "install", "--silent", "--prefix", site, f"onnxruntime-web@{ONNXRUNTIME_WEB}"
    subprocess.run(install, check=True)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server,
        sync_playwright() as playwright,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        url = f"http://127.0.0.1:{server.server_port}/"
        rows = [row(each, browser, url, site) for each in ("guinote-opponent", "onnxruntime-web")]
        method = f"Chromium {browser.version}, onnxruntime-web {ONNXRUNTIME_WEB}."
        server.shutdown()
    header = ["runtime", "download, with the model", "gzipped", "to the first move", "a move"]
    return f"{table(header, rows)}\n\n{machine('playwright')} {method}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        publish("javascript", measure(Path(scratch)))
