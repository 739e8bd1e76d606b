"""One match's seats and hands. Every change is stored first, and only then takes effect here."""

import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, Self

from guinote_env import Game, Record
from guinote_env.lowlevel import match_record
from guinote_table.play.cpu import LEVELS, stand_in
from guinote_table.players.careers import Careers
from guinote_table.refusals import Refusal
from guinote_table.store.matches import (
    OPEN,
    Matches,
    Player,
    Score,
    Seat,
    Terms,
    new_code,
    next_hand,
)


class StoredMatch:
    def __init__(self, database: sqlite3.Connection, code: str) -> None:
        self._database, self._matches, self.code = database, Matches(database), code
        if (terms := self._matches.terms(code)) is None:
            raise Refusal("no_table", 404)
        self.terms, self.seats = terms, self._matches.seats(code)
        self.games = self._matches.games(code, terms.rules)
        self.score = Score.after(self.games)
        self.turn = sum(len(game.actions) for game in self.games)
        self.awards: dict[int, list[str]] = {}  # by seat, for the hand that has just ended

    @classmethod
    def create(
        cls,
        database: sqlite3.Connection,
        terms: Terms,
        seats: Sequence[Seat],
        games: Sequence[Game] = (),
    ) -> Self:
        code, matches = new_code(), Matches(database)
        if not games and OPEN not in seats:
            games = [next_hand(terms.rules, [])]
        with database:
            matches.add(code, terms, seats)
            for number, game in enumerate(games):
                matches.add_hand(code, number, game)
            matches.set_score(code, Score.after(games))
        return cls(database, code)

    @property
    def is_shared(self) -> bool:
        return sum(seat.player is not None for seat in self.seats) > 1

    def seat_of(self, player: Player | None) -> int | None:
        people = [seat.player and seat.player.id for seat in self.seats]
        return people.index(player.id) if player and player.id in people else None

    def describe(self) -> dict[str, Any]:
        """What anybody with the code may know."""
        seats = [seat.to_dict() for seat in self.seats]
        return {"code": self.code, "terms": asdict(self.terms), "seats": seats}

    def reseat(self, changes: dict[int, Seat]) -> None:
        """It deals once no seat is open, and the match is gone once no person is left."""
        seats = [changes.get(number, seat) for number, seat in enumerate(self.seats)]
        games = self.games or ([] if OPEN in seats else [next_hand(self.terms.rules, [])])
        with self._database:
            self._matches.set_seats(self.code, seats)
            if games and not self.games:
                self._matches.add_hand(self.code, 0, games[0])
            if not any(seat.player for seat in seats):
                self._matches.remove(self.code)
        self.seats, self.games = seats, games

    def leave(self, seat: int) -> None:
        """If he was his side's last person, a ranked match is rated now and goes on unranked."""
        terms, is_conceded = (
            self.terms,
            sum(bool(each.player) for each in self.seats[seat % 2 :: 2]) == 1,
        )
        with self._database:
            if self.score.winner is not None:
                self._matches.unlist(self.code, seat)
                return
            if self.games and not terms.loaded:
                Careers(self._database).give_up(terms, self.seats, seat, is_conceded)
                terms = replace(terms, ranked=terms.ranked and not is_conceded)
                self._matches.set_terms(self.code, terms)
            self.reseat({seat: Seat(level=stand_in(terms.ranked)) if self.games else OPEN})
        self.terms = terms

    def apply(self, *actions: str) -> None:
        """In one transaction. The hand is replaced, so a `Game` that a caller holds stays as is."""
        game, score, awards = self.games[-1].copy(), self.score, {}
        for action in actions:
            game.apply(action)
        with self._database:
            self._matches.add_actions(self.code, len(self.games) - 1, actions)
            if game.to_move is None:
                score = Score.after([*self.games[:-1], game])
                self._matches.set_score(self.code, score)
                careers = Careers(self._database)
                awards = careers.close_hand(self.terms, self.seats, game, self.score, score)
        self.games[-1], self.score, self.awards = game, score, awards
        self.turn += len(actions)

    def deal(self) -> None:
        game = next_hand(self.terms.rules, self.games)
        with self._database:
            self._matches.add_hand(self.code, len(self.games), game)
        self.games.append(game)

    def record(self) -> Record:
        """With every seat's cards."""
        if not self.games or (self.terms.ranked and self.score.winner is None):
            raise Refusal("no_record_yet", 409)
        return match_record(self.games, list(map(_name_in_record, self.seats)))


def _name_in_record(seat: Seat) -> str:
    if seat.player is None:
        return LEVELS.get(str(seat.level), str(seat.level))
    return seat.player.name or f"guest {seat.player.id}"
