import asyncio
import os
import shutil

import pytest
from starlette.testclient import TestClient

from guinote_table import limits
from guinote_table.play.cpu import Cpu
from guinote_table.play.stored_match import StoredMatch
from guinote_table.store.database import FILE_NAME, opened
from guinote_table.store.flushing import Flusher
from guinote_table.web.app import create_app
from guinote_table.web.services import Services
from tests.table.clients import new_guest


@pytest.fixture
def synced(monkeypatch):
    """The size of the log at each fsync: what a power cut would leave of it."""
    sizes = []
    monkeypatch.setattr(os, "fsync", lambda file: sizes.append(os.fstat(file).st_size))
    return sizes


def test_commits_share_a_flush_and_none_is_missed(database, synced, tmp_path):
    async def commit(after_steps):
        for _ in range(after_steps):
            await asyncio.sleep(0)
        new_guest(database)
        size = (tmp_path / f"{FILE_NAME}-wal").stat().st_size
        await flusher.wait()
        assert synced[-1] >= size

    async def together():
        await asyncio.gather(*(commit(steps) for steps in [0] * 20 + [3] * 20))
        assert len(synced) == 2
        await flusher.wait()
        assert len(synced) == 2

    flusher = Flusher(database)
    asyncio.run(together())


def test_what_a_player_was_told_survives_a_power_cut(database, synced, tmp_path):
    def turn_after_a_power_cut():
        folder = tmp_path / f"cut-{len(synced)}"
        folder.mkdir()
        shutil.copy(tmp_path / FILE_NAME, folder)
        log = f"{FILE_NAME}-wal"
        (folder / log).write_bytes((tmp_path / log).read_bytes()[: synced[-1]])
        with opened(folder) as left:
            return StoredMatch(left, code).turn

    client = TestClient(create_app(Services(database, Cpu(None), limits.PACE), [], False))
    client.post("/api/session")
    code = client.post("/api/guided").json()["code"]
    assert turn_after_a_power_cut() == 0
    with client.websocket_connect(f"/api/tables/{code}/socket") as socket:
        messages = iter(socket.receive_json, None)
        scene = next(each for each in messages if each.get("legal"))
        socket.send_json({"type": "act", "action": scene["legal"][0], "turn": 0})
        scene = next(each for each in messages if each.get("turn"))
        assert turn_after_a_power_cut() >= scene["turn"] > 0
