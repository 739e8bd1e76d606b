"""All the tables: opening, finding, joining and leaving them. Only those in use are in memory."""

import io
import sqlite3
from itertools import islice
from typing import Any

from guinote_env import Game, GuinoteError, Record
from guinote_env.game.rules import rules_from
from guinote_env.records.storage import line_of, read_stream
from guinote_table import limits
from guinote_table.play.connection import Connection
from guinote_table.play.cpu import LEVELS, Cpu
from guinote_table.play.messages import NewTable
from guinote_table.play.stored_match import StoredMatch
from guinote_table.play.table import Table
from guinote_table.refusals import Refusal
from guinote_table.store.matches import OPEN, PERSON, Matches, Player, Score, Seat, Terms
from guinote_table.workers import Workers

_LOBBY_SIZE = 50


class Registry:
    def __init__(self, database: sqlite3.Connection, cpu: Cpu, pace: limits.Pace) -> None:
        self._database, self._matches = database, Matches(database)
        self._cpu, self._pace = cpu, pace
        self._tables: dict[str, Table] = {}
        self._new_tables = limits.Allowance(limits.NEW_TABLES)
        self._readers = Workers(1, limits.WAITING_JOBS)

    def match(self, code: str) -> StoredMatch:
        code = "".join(filter(str.isalnum, code)).upper()
        table = self._tables.get(code)
        return table.match if table else StoredMatch(self._database, code)

    def seated(self, player: Player, code: str) -> tuple[StoredMatch, int]:
        match = self.match(code)
        if (seat := match.seat_of(player)) is None:
            raise Refusal("not_seated", 403)
        return match, seat

    def lobby(self) -> list[dict[str, Any]]:
        matches = (table.match for table in self._tables.values())
        waiting = (each for each in matches if each.terms.public and not each.games)
        return [each.describe() for each in islice(waiting, _LOBBY_SIZE)]

    def _check_limits(self, player: Player, terms: Terms) -> None:
        if terms.rules.garras * terms.rules.cotos > limits.MATCH_LENGTH:
            raise Refusal("too_long", most=limits.MATCH_LENGTH)
        unfinished = self._matches.unfinished(player).values()
        if len(unfinished) >= limits.MATCHES_PER_PLAYER:
            raise Refusal("too_many_matches", 409, most=limits.MATCHES_PER_PLAYER)
        if terms.ranked and sum(each.ranked for each in unfinished) >= limits.RANKED_PER_PLAYER:
            raise Refusal("too_many_ranked", 409, most=limits.RANKED_PER_PLAYER)
        if not self._new_tables.take(player.id):
            raise Refusal("too_fast", 429)

    def create(self, player: Player, wish: NewTable) -> StoredMatch:
        try:
            rules = rules_from(None, **wish.rules)
        except GuinoteError as error:
            raise Refusal("bad_request", cause=str(error)) from None
        others = ["medium"] * (rules.players - 1) if wish.others is None else wish.others
        if len(others) != rules.players - 1:
            raise Refusal("bad_request", cause=f"others must list {rules.players - 1} seats")
        seats = [Seat(player), *(OPEN if each == PERSON else Seat(level=each) for each in others)]
        terms = Terms(rules, wish.ranked, wish.public, clock=wish.clock)
        self._cpu.check({seat.level for seat in seats[1:] if seat != OPEN}, terms)
        self._check_limits(player, terms)
        return StoredMatch.create(self._database, terms, seats)

    async def load(self, player: Player, content: bytes) -> StoredMatch:
        """A name in the record only picks a level: it is never loaded as a spec."""
        record, games = await self._readers.run(lambda: _read_match(content))
        by_spec = {spec: level for level, spec in LEVELS.items()}
        levels = [by_spec.get(name.split("-v")[0]) for name in record.players]
        mine = record.seat if record.seat is not None else [*levels, None].index(None) % len(levels)
        seats = [Seat(level=level or "hard") for level in levels]
        seats[mine] = Seat(player)
        self._check_limits(player, terms := Terms(record.rules, loaded=True))
        return StoredMatch.create(self._database, terms, seats, games)

    async def download(self, match: StoredMatch, seat: int) -> bytes:
        record = match.record()
        is_whole = match.score.winner is not None
        return await self._readers.run(
            lambda: line_of(record if is_whole else record.one_seat(seat))
        )

    def join(self, player: Player, code: str, wanted: int | None) -> StoredMatch:
        match = self.match(code)
        if match.seat_of(player) is None:
            free = [n for n, seat in enumerate(match.seats) if seat == OPEN and wanted in (None, n)]
            if not free:
                raise Refusal("seat_taken", 409)
            self._check_limits(player, match.terms)
            match.reseat({free[0]: Seat(player)})
            self._announce(match)
        return match

    def leave(self, player: Player, code: str) -> None:
        match, seat = self.seated(player, code)
        match.leave(seat)
        table = self._tables.get(match.code)
        for connection in table.connections if table else ():
            if connection.seat == seat:
                connection.close(Refusal("not_seated").to_dict())
        self._announce(match)

    def hand_over(self, guest: Player, player: Player) -> None:
        """When a guest takes a name or logs in, his unfinished matches go with him.

        A ranked one that has begun does not change hands, or he could bring along only his wins.
        """
        for match in map(self.match, self._matches.unfinished(guest)):
            seat = match.seat_of(guest)
            may_move = match.seat_of(player) is None and not (match.terms.ranked and match.games)
            if seat is not None and (may_move or guest.id == player.id):
                match.reseat({seat: Seat(player)})
                self._announce(match)

    def _announce(self, match: StoredMatch) -> None:
        if match.code in self._tables:
            self._tables[match.code].announce_seats()

    def connect(self, player: Player, token: str, code: str) -> tuple[Table, Connection]:
        match, seat = self.seated(player, code)
        if match.code not in self._tables:
            if len(self._tables) >= limits.TABLES:
                raise Refusal("busy", 503)
            self._tables[match.code] = Table(match, self._cpu, self._pace)
        table, connection = self._tables[match.code], Connection(seat, token)
        table.connect(connection)
        return table, connection

    def disconnect(self, table: Table, connection: Connection) -> None:
        table.disconnect(connection)
        if not table.connections:
            del self._tables[table.match.code]

    def close_connections_of(self, token: str) -> None:
        for table in self._tables.values():
            for connection in table.connections:
                if connection.token == token:
                    connection.close()


def _read_match(content: bytes) -> tuple[Record, list[Game]]:
    lines = list(islice(read_stream(io.BytesIO(content)), 2))
    for number, record in lines:
        if isinstance(record, GuinoteError):
            raise Refusal("bad_record", cause=f"line {number}: {record}")
    if len(lines) != 1 or not isinstance(record, Record):
        raise Refusal("one_record")
    resumed = record.resume()
    games = [resumed] if isinstance(resumed, Game) else resumed.games[: len(record.hands)]
    if Score.after(games).winner is not None:
        raise Refusal("record_over")
    return record, games
