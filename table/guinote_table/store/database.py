"""The SQLite file: its version, and sole use of it.

Only the event loop's thread uses the connection. A commit goes to the write-ahead log, which takes
microseconds and outlives the process. `Flusher` then makes it outlive a power cut.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from guinote_configs.rules import OPTIONS
from guinote_env import GuinoteError
from guinote_env.support.errors import brief
from guinote_env.support.files import blaming, sole_user
from guinote_table.store.schema import MIGRATIONS

FILE_NAME = "guinote.sqlite3"
_APPLICATION_ID = int.from_bytes(b"GUIN")
_OLDEST_SQLITE = 3, 35  # for RETURNING
_SETTINGS = "journal_mode = WAL", "synchronous = NORMAL", "fullfsync = ON", "foreign_keys = ON"


@contextmanager
def opened(folder: Path) -> Iterator[sqlite3.Connection]:
    """Closing it merges the write-ahead log, and leaves one file."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise GuinoteError(
            f"the table needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or newer, and this Python"
            f" has {sqlite3.sqlite_version}: use one from python.org, conda-forge or uv"
        )
    with sole_user(folder, f"another server uses {folder}: stop it, or change --data", 0o700):
        with blaming("write in", folder):
            (folder / FILE_NAME).touch(mode=0o600)
        with closing(_connect(folder / FILE_NAME)) as database:
            yield database


@contextmanager
def opened_beside_server(folder: Path) -> Iterator[sqlite3.Connection]:
    """For a small change while a server may be running, so it neither locks nor migrates."""
    if not (path := folder / FILE_NAME).is_file():
        raise GuinoteError(f"{folder} holds no table's database: give the --data of its server")
    try:
        with closing(sqlite3.connect(path)) as database:
            if _version(database, path) < len(MIGRATIONS):
                raise GuinoteError(
                    f"{path} is from an earlier release: run `guinote serve` on it once first"
                )
            yield database
    except sqlite3.Error as error:
        raise GuinoteError(f"cannot change {path} ({error}): run this as its owner") from None


def _connect(path: Path) -> sqlite3.Connection:
    try:
        database = sqlite3.connect(path, timeout=1, check_same_thread=False)
        _migrate(database, path)
        _check_options(database, path)
        for setting in _SETTINGS:
            database.execute(f"PRAGMA {setting}")
    except sqlite3.Error as error:
        raise GuinoteError(
            f"cannot open {path} ({error}): restore a backup, or choose another --data"
        ) from None
    return database


def _version(database: sqlite3.Connection, path: Path) -> int:
    version, owner, pages = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("user_version", "application_id", "page_count")
    )
    if pages and owner != _APPLICATION_ID:
        raise GuinoteError(f"{path} is another program's database: choose another --data")
    if version > len(MIGRATIONS):
        raise GuinoteError(
            f"{path} has version {version}, and this release reads up to {len(MIGRATIONS)}:"
            " upgrade guinote"
        )
    return version


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    if 0 < (version := _version(database, path)) < len(MIGRATIONS):
        _back_up(database, path.with_name(f"backup-v{version}.sqlite3"))
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        stamp = f"PRAGMA user_version = {number}; PRAGMA application_id = {_APPLICATION_ID};"
        database.executescript(f"BEGIN; {script}; {stamp} COMMIT;")


def _back_up(database: sqlite3.Connection, backup: Path) -> None:
    """It holds the hashes of passwords, so its file is private before anything is in it."""
    draft = backup.with_suffix(".draft")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        database.execute("VACUUM INTO ?", [str(draft)])
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(backup)
    except (OSError, sqlite3.OperationalError) as error:
        with suppress(OSError):
            draft.unlink()
        raise GuinoteError(
            f"cannot write {backup} ({error}), so the database was not upgraded: make room there"
        ) from None


def _check_options(database: sqlite3.Connection, path: Path) -> None:
    """A later release may add a house rule without a migration."""
    for (name,) in database.execute(
        "SELECT DISTINCT key FROM matches, json_each(terms, '$.rules')"
    ):
        if name not in OPTIONS:
            raise GuinoteError(
                f"{path} has matches with the option {brief(name)}, which this release lacks:"
                " upgrade guinote"
            )
