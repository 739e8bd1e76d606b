"""Many tables on one server: `python -m benchmarks.tables [--write] [--seconds=60]`."""

import asyncio
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.page import GUINOTE, machine, publish, table

TABLES = 500
SECONDS = next((int(each[10:]) for each in sys.argv if each.startswith("--seconds=")), 60)
# What each run adds to them: tables against `expert`, whose people move at once.
EXPERTS = (0, 4)


async def open_table(url: str, players: int, level: str) -> ClientConnection:
    # There is no TLS, and loading certificates would take longer than the requests.
    async with httpx.AsyncClient(base_url=url, trust_env=False, verify=False) as client:
        await client.post("/api/session")
        wish = {"rules": {"players": players, "cotos": 8}, "others": [level] * (players - 1)}
        code = (await client.post("/api/tables", json=wish)).json()["code"]
        cookie = "; ".join(map("=".join, client.cookies.items()))
    address = f"ws{url.removeprefix('http')}/api/tables/{code}/socket"
    return await connect(address, additional_headers={"cookie": cookie}, proxy=None)


async def next_call(socket: ClientConnection) -> dict[str, Any]:
    """The scene that waits for the person, after all the CPUs' moves."""
    while True:
        message = json.loads(await socket.recv())
        if message["type"] not in ("scene", "seats"):
            raise RuntimeError(f"the server said {message}")
        if message["type"] == "scene" and (message["count"] or set(message["legal"]) - {"pass"}):
            return message


async def play(socket: ClientConnection, start: float, period: float) -> list[float]:
    scene, waits, due = await next_call(socket), [], start + period * random.random()
    while (due := max(due + period, time.perf_counter() * (not period))) < start + SECONDS:
        await asyncio.sleep(due - time.perf_counter())
        move: dict[str, Any] = {"type": "ready"}
        if not scene["count"]:
            action = random.choice([each for each in scene["legal"] if each != "declare"])
            move = {"type": "act", "action": action, "turn": scene["turn"]}
        await socket.send(json.dumps(move))
        scene = await next_call(socket)
        waits.append(time.perf_counter() - due)
        if scene["score"]["winner"] is not None:
            break
    await socket.close()
    return waits


async def measure(url: str, players: int, experts: int) -> list[float]:
    usual = [await open_table(url, players, "hard") for _ in range(TABLES)]
    thinking = [await open_table(url, players, "expert") for _ in range(experts)]
    start = time.perf_counter() + 1
    games = [play(each, start, 1) for each in usual] + [play(each, start, 0) for each in thinking]
    return [wait for waits in (await asyncio.gather(*games))[:TABLES] for wait in waits]


def peak_memory(pid: int) -> float:
    """In MB, of the server and of its process for searches."""
    statuses = []
    for file in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            statuses.append(file.read_text())
    ours = "".join(each for each in statuses if re.search(rf"^P?Pid:\s*{pid}$", each, re.M))
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", ours))) * 1024 / 1e6


def row(players: int, experts: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        line = [GUINOTE, "serve", "--port=0", f"--data={folder}"]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = next(server.stdout or iter(())).split()[-1]
                waits = 1000 * np.array(asyncio.run(measure(url, players, experts)))
                memory = peak_memory(server.pid)
            finally:
                server.terminate()
    times = [f"{each:.1f} ms" for each in np.quantile(waits, [0.5, 0.99])]
    return [str(players), str(experts), f"{len(waits):,}", *times, f"{memory:.0f} MB"]


if __name__ == "__main__":
    rows = [row(players, experts) for players in (2, 4) for experts in EXPERTS]
    header = ["players", "`expert` tables", "moves", "median", "99th percentile", "peak memory"]
    publish("tables", f"{table(header, rows)}\n\n{machine('fastapi', 'uvicorn')}")
