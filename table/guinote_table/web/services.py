"""The parts of one server, as its routes reach them."""

import sqlite3
from collections import Counter

from starlette.requests import HTTPConnection, Request

from guinote_table import limits
from guinote_table.play.cpu import Cpu
from guinote_table.play.registry import Registry
from guinote_table.players.accounts import Accounts
from guinote_table.players.careers import Careers
from guinote_table.players.ratings import Ratings
from guinote_table.refusals import Refusal
from guinote_table.store.flushing import Flusher
from guinote_table.store.matches import Matches, Player

_COOKIE = "guinote_session"


class Services:
    def __init__(self, database: sqlite3.Connection, cpu: Cpu, pace: limits.Pace) -> None:
        self.cpu, self.registry = cpu, Registry(database, cpu, pace)
        self.accounts, self.careers = Accounts(database), Careers(database)
        self.matches, self.ratings = Matches(database), Ratings(database)
        # Browsers ignore a cookie's port, so each server on a host needs a name of its own.
        self.cookie = f"{_COOKIE}_{self.accounts.server_id}"
        self.flusher = Flusher(database)
        self.new_guests = limits.Allowance(limits.NEW_GUESTS)
        self.passwords = limits.Allowance(limits.PASSWORDS)
        self.reviews = limits.Allowance(limits.REVIEWS)
        self.replays = limits.Allowance(limits.REPLAYS)
        self.messages = limits.Allowance(limits.MESSAGES)
        self.connections_by_address = Counter[str | None]()


def services(connection: HTTPConnection) -> Services:
    return connection.app.state.services


def token_of(connection: HTTPConnection) -> str:
    """Sessions from before version 3 of the database are under the bare name."""
    cookies = connection.cookies
    return cookies.get(services(connection).cookie) or cookies.get(_COOKIE, "")


def visitor(connection: HTTPConnection) -> Player | None:
    return services(connection).accounts.player_of(token_of(connection))


def player_of(connection: HTTPConnection) -> Player:
    if (player := visitor(connection)) is None:
        raise Refusal("no_session", 401)
    return player


async def body_of(request: Request, most: int = limits.REQUEST_BYTES) -> bytes:
    content = b""
    async for piece in request.stream():
        content += piece
        if len(content) > most:
            raise Refusal("too_large", 413, most=most // 1024)
    return content
