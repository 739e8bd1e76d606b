"""All the tables: opening, finding, joining and leaving them. Only those in use are in memory."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from guinote_env import GuinoteError
from guinote_env.game.rules import DECKS, rules_from
from guinote_env.records.storage import line_of
from guinote_table import limits
from guinote_table.play.connection import Connection
from guinote_table.play.cpu import USUAL_LEVEL, Cpu
from guinote_table.play.messages import NewTable
from guinote_table.play.openings import guided_hand, read_match, score_in, seats_in
from guinote_table.play.results import replay_for
from guinote_table.play.stored_match import StoredMatch
from guinote_table.play.table import Table
from guinote_table.players.careers import Careers
from guinote_table.refusals import Refusal
from guinote_table.store.matches import (
    OPEN,
    PERSON,
    Matches,
    Player,
    RatingChange,
    Seat,
    Terms,
)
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
        waiting = (each for each in matches if each.terms.public and OPEN in each.seats)
        return [each.describe() for each in islice(waiting, _LOBBY_SIZE)]

    def _check_limits(self, player: Player, terms: Terms, is_over: bool = False) -> None:
        if terms.rules.deck not in DECKS:
            raise Refusal("bad_request", cause=f"the table has no {terms.rules.deck}-card deck")
        if terms.rules.garras * terms.rules.cotos > limits.MATCH_LENGTH:
            raise Refusal("too_long", most=limits.MATCH_LENGTH)
        unfinished = self._matches.unfinished(player).values()
        if not is_over and len(unfinished) >= limits.MATCHES_PER_PLAYER:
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
        others = [USUAL_LEVEL] * (rules.players - 1) if wish.others is None else wish.others
        if len(others) != rules.players - 1:
            raise Refusal("bad_request", cause=f"others must list {rules.players - 1} seats")
        seats = [Seat(player), *(OPEN if each == PERSON else Seat(level=each) for each in others)]
        terms = Terms(rules, wish.ranked, wish.public, clock=wish.clock)
        return self._open(player, terms, seats)

    def _open(self, player: Player, terms: Terms, seats: list[Seat]) -> StoredMatch:
        self._cpu.check({seat.level for seat in seats}, terms)
        self._check_limits(player, terms)
        return StoredMatch.create(self._database, terms, seats)

    def rematch(self, player: Player, code: str) -> StoredMatch:
        """The first to ask opens the table. Nobody is seated there until he asks too."""
        old, seat = self.seated(player, code)
        if not old.is_over or not old.terms.is_tallied:
            raise Refusal("no_rematch", 409)
        if (code_of_new := old.rematch) is not None:
            return self.join(player, code_of_new, seat)
        seats = [OPEN if each.player and n != seat else each for n, each in enumerate(old.seats)]
        new = self._open(player, replace(old.terms, public=False), seats)
        with self._database:
            self._matches.set_rematch(old.code, new.code)
        self._announce(old)
        return new

    def create_guided(self, player: Player) -> StoredMatch:
        seats, game = guided_hand(player)
        self._check_limits(player, terms := Terms(game.rules, guided=True))
        return StoredMatch.create(self._database, terms, seats, [game])

    async def load(
        self, player: Player, content: bytes, seat: int | None, language: str = "en"
    ) -> StoredMatch:
        """To play on, or if it is over to replay."""
        record, games = await self._readers.run(lambda: read_match(content, language))
        terms, score = Terms(record.rules, loaded=True), score_in(record, games)
        is_over = score.winner is not None
        if self._matches.count_loaded(player) >= limits.LOADED_PER_PLAYER:
            raise Refusal("too_many_loaded", 409, most=limits.LOADED_PER_PLAYER)
        self._check_limits(player, terms, is_over)
        seats = seats_in(record, player, is_over, seat)
        return StoredMatch.create(self._database, terms, seats, games, score)

    async def download(self, match: StoredMatch, seat: int) -> bytes:
        record, is_whole = match.record(seat), match.is_over
        return await self._readers.run(
            lambda: line_of(record if is_whole else record.one_seat(seat))
        )

    async def replay(self, match: StoredMatch, number: int, seat: int) -> list[dict[str, Any]]:
        return await self._readers.run(lambda: replay_for(match, number, seat))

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

    def leave(self, player: Player, code: str) -> RatingChange | None:
        match, seat = self.seated(player, code)
        rating = match.leave(seat)
        table = self._tables.get(match.code)
        for connection in table.connections if table else ():
            if connection.seat == seat:
                connection.close(Refusal("not_seated").to_dict())
        self._announce(match)
        return rating

    def unmovable(self, guest: Player, player: Player) -> list[str]:
        """The guest's unfinished matches that cannot follow him into this account.

        A ranked one that has begun does not change hands, or he could bring along only his wins.
        """
        return [
            match.code
            for match in map(self.match, self._matches.unfinished(guest))
            if (match.terms.ranked and match.games) or match.seat_of(player) is not None
        ]

    def hand_over(self, guest: Player, player: Player) -> None:
        """A guest who logs in brings his figures and matches, and gives up the unmovable ones."""
        for code in self.unmovable(guest, player):
            self.leave(guest, code)
        with self._database:
            self._matches.transfer(guest, player)
            Careers(self._database).merge(guest, player)
        self.refresh_seats_of(guest)

    def refresh_seats_of(self, player: Player) -> None:
        for table in self._tables_of(player):
            table.match.reload_seats()
            table.announce_seats()

    def _tables_of(self, player: Player) -> Iterator[Table]:
        return (each for each in self._tables.values() if each.match.seat_of(player) is not None)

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

    def close_seats_of(self, player: Player) -> None:
        """On all his devices. Each then connects again, if its session still holds."""
        for table in self._tables_of(player):
            for connection in table.connections:
                if connection.seat == table.match.seat_of(player):
                    connection.close()
