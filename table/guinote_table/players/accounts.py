"""Guests, names, passwords and sessions."""

import hashlib
import re
import secrets
import sqlite3
import time
import unicodedata
from functools import partial

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from guinote_table import limits
from guinote_table.refusals import Refusal
from guinote_table.store.matches import Player
from guinote_table.workers import Workers

SESSION_SECONDS = limits.SESSION_DAYS * 24 * 3600
_SERVERS_LABEL = re.compile(r"(guest|invitado) \d+$|cpu\b", re.IGNORECASE)
# These pass `isprintable`, and draw nothing: fillers, variation selectors and the like.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\ufe00-\ufe0f\ufffc"
    "\U00016fe4\U0001d159\U000e0100-\U000e01ef]"
)
_EMOJI_STYLE = re.compile(r"(?<=[^\w\s\ufe0f])\ufe0f")  # keyboards put it after a symbol like ❤


class Accounts:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._hasher = database, PasswordHasher()
        self._workers = Workers(1, limits.WAITING_JOBS)  # a hash takes 64 MB
        self._decoy = self._hasher.hash(secrets.token_hex())
        with database:
            database.execute("DELETE FROM sessions WHERE expires < ?", [time.time()])
        (self.server_id,) = database.execute("SELECT id FROM server").fetchone()

    def player_of(self, token: str | None, *, revoked: bool = False) -> Player | None:
        """With `revoked`, whose session it was until his password changed."""
        row = self._database.execute(
            "SELECT id, name FROM sessions JOIN players ON id = player"
            " WHERE token_hash = ? AND expires > ? AND is_revoked = ?",
            [_digest(token or ""), time.time(), revoked],
        ).fetchone()
        return row and Player(*row)

    def new_guest(self) -> Player:
        with self._database:
            row = self._database.execute("INSERT INTO players DEFAULT VALUES RETURNING id, name")
            return Player(*row.fetchone())

    def open_session(self, player: Player) -> str:
        token = secrets.token_urlsafe(32)
        with self._database:
            row = _digest(token), player.id, time.time() + SESSION_SECONDS
            self._database.execute("INSERT INTO sessions VALUES (?, ?, ?, 0)", row)
        return token

    def extend_session(self, token: str) -> None:
        with self._database:
            row = time.time() + SESSION_SECONDS, _digest(token)
            self._database.execute("UPDATE sessions SET expires = ? WHERE token_hash = ?", row)

    def close_session(self, token: str) -> None:
        with self._database:
            self._database.execute("DELETE FROM sessions WHERE token_hash = ?", [_digest(token)])

    async def register(self, guest: Player, name: str, password: str) -> Player:
        """Give a guest a name and a password. He keeps all that he has played."""
        _check_name(name := _tidy(name))
        hashed = await self._hash(password)
        try:
            with self._database:
                changed = self._database.execute(
                    "UPDATE players SET name = ?, name_key = ?, password_hash = ?"
                    " WHERE id = ? AND name IS NULL",
                    [name, _key(name), hashed, guest.id],
                )
        except sqlite3.IntegrityError:
            raise Refusal("name_taken", 409) from None
        if not changed.rowcount:
            raise Refusal("has_name", 409)
        return Player(guest.id, name)

    async def change_password(self, player: Player, old: str, new: str) -> None:
        await self.verify(player.name or "", old)
        await self.set_password(player, new)

    async def set_password(self, player: Player, password: str) -> None:
        """It ends all his sessions."""
        row = await self._hash(password), player.id
        with self._database:
            self._database.execute("UPDATE players SET password_hash = ? WHERE id = ?", row)
            query = "UPDATE sessions SET is_revoked = 1 WHERE player = ?"
            self._database.execute(query, [player.id])

    def named(self, name: str) -> Player | None:
        query = "SELECT id, name FROM players WHERE name_key = ?"
        row = self._database.execute(query, [_key(name)]).fetchone()
        return row and Player(*row)

    async def _hash(self, password: str) -> str:
        if len(password) not in (lengths := limits.PASSWORD_LENGTHS):
            raise Refusal("bad_password", least=lengths[0], most=lengths[-1])
        return await self._workers.run(partial(self._hasher.hash, _bytes(password)))

    async def verify(self, name: str, password: str) -> Player:
        row = self._database.execute(
            "SELECT id, name, password_hash FROM players WHERE name_key = ?",
            [_key(name)],
        ).fetchone()
        hashed = row[2] if row else self._decoy  # an unknown name takes as long
        try:
            await self._workers.run(partial(self._hasher.verify, hashed, _bytes(password)))
        except VerificationError:
            raise Refusal("wrong_password", 403) from None
        return Player(*row[:2])


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split())


def _key(name: str) -> str:
    """Names that look alike but for their case or an emoji's style are one."""
    return _EMOJI_STYLE.sub("", _tidy(name)).casefold()


def _check_name(name: str) -> None:
    plain = _EMOJI_STYLE.sub("", name)
    if not plain.isprintable() or _BLANKS.search(plain):
        raise Refusal("name_invisible")
    if len(plain) not in (lengths := limits.NAME_LENGTHS) or not any(map(str.isalnum, plain)):
        raise Refusal("bad_name", least=lengths[0], most=lengths[-1])
    if _SERVERS_LABEL.match(plain):
        raise Refusal("name_reserved")


def _bytes(password: str) -> bytes:
    """Keyboards differ in how they compose an ñ."""
    return unicodedata.normalize("NFKC", password).encode()
