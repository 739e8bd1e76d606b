"""The SQLite file: its schema, its version, and sole use of it.

Only the event loop's thread uses the connection. A commit goes to the write-ahead log, which takes
microseconds and outlives the process.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from guinote_configs.rules import OPTIONS
from guinote_env import GuinoteError
from guinote_env.support.errors import brief
from guinote_env.support.files import blaming

FILE_NAME = "guinote.sqlite3"
_APPLICATION_ID = int.from_bytes(b"GUIN")

# The database's version is how many of these it has had. Never change one: add another.
MIGRATIONS = [
    """
    CREATE TABLE players (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT,
        name_key TEXT UNIQUE,
        password_hash TEXT,
        mu REAL,
        sigma REAL,
        rating REAL
    );
    CREATE INDEX players_by_rating ON players (rating) WHERE rating IS NOT NULL;
    CREATE TABLE sessions (
        token_hash TEXT PRIMARY KEY,
        player INTEGER NOT NULL REFERENCES players,
        expires REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE matches (
        code TEXT PRIMARY KEY,
        terms TEXT NOT NULL,
        score TEXT NOT NULL,
        is_over INTEGER NOT NULL,
        updated REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE seats (
        code TEXT NOT NULL REFERENCES matches ON DELETE CASCADE,
        seat INTEGER NOT NULL,
        player INTEGER REFERENCES players,
        level TEXT,
        is_listed INTEGER NOT NULL DEFAULT 1,
        PRIMARY KEY (code, seat)
    ) WITHOUT ROWID;
    CREATE INDEX seats_by_player ON seats (player);
    CREATE TABLE hands (
        code TEXT NOT NULL REFERENCES matches ON DELETE CASCADE,
        number INTEGER NOT NULL,
        leader INTEGER NOT NULL,
        deals TEXT NOT NULL,
        actions TEXT NOT NULL,
        PRIMARY KEY (code, number)
    );
    CREATE TABLE tallies (
        player INTEGER NOT NULL REFERENCES players,
        name TEXT NOT NULL,
        value INTEGER NOT NULL,
        PRIMARY KEY (player, name)
    ) WITHOUT ROWID;
    CREATE TABLE achievements (
        player INTEGER NOT NULL REFERENCES players,
        name TEXT NOT NULL,
        earned REAL NOT NULL,
        PRIMARY KEY (player, name)
    ) WITHOUT ROWID;
    """,
]


@contextmanager
def opened(folder: Path) -> Iterator[sqlite3.Connection]:
    path, lock = folder / FILE_NAME, filelock.FileLock(folder / ".lock", blocking=False)
    with blaming("write in", folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise GuinoteError(f"another server uses {folder}: stop it, or change --data") from None
        path.touch(mode=0o600)
    try:
        with closing(_connect(path)) as database:
            yield database
    finally:
        lock.release()


def _connect(path: Path) -> sqlite3.Connection:
    try:
        database = sqlite3.connect(path, timeout=1, check_same_thread=False)
        _migrate(database, path)
        _check_options(database, path)
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
            database.execute(f"PRAGMA {setting}")
    except sqlite3.Error as error:
        raise GuinoteError(
            f"cannot open {path} ({error}): restore a backup, or choose another --data"
        ) from None
    return database


def _migrate(database: sqlite3.Connection, path: Path) -> None:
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
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        stamp = f"PRAGMA user_version = {number}; PRAGMA application_id = {_APPLICATION_ID};"
        database.executescript(f"BEGIN; {script}; {stamp} COMMIT;")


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
