"""Bringing commits from the system's memory to the disk, many at a time.

SQLite would wait for the disk in each commit, and every table with it. Here a thread waits, and
only the answers are held back.
"""

import asyncio
import os
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "darwin":
    import fcntl


class Flusher:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        (file,) = database.execute("SELECT file FROM pragma_database_list").fetchone()
        self._log = Path(f"{file}-wal")
        self._flushed = -1  # of its changes. A killed server may have left some too
        self._flush: asyncio.Task[None] | None = None

    async def wait(self) -> None:
        """Until all that is committed by now is on the disk."""
        wanted = self._database.total_changes
        while self._flushed < wanted:
            if self._flush is None or self._flush.done():
                self._flush = asyncio.create_task(self._flush_log())
            await asyncio.shield(self._flush)  # others wait for it too

    async def _flush_log(self) -> None:
        changes = self._database.total_changes
        await asyncio.to_thread(_write_through, self._log)
        self._flushed = changes


def _write_through(log: Path) -> None:
    """What has left the log, SQLite has synced itself. It holds no lock that closing would drop."""
    with suppress(FileNotFoundError), log.open("r+b") as file:
        if sys.platform == "darwin":  # whose fsync stops at the drive's cache
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
        else:
            os.fsync(file.fileno())
