"""One match's seats and hands. Every change is stored first, and only then takes effect here."""

import sqlite3
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self

from guinote_env import Game, Record
from guinote_env.lowlevel import match_record
from guinote_table.play.announcements import marks_left
from guinote_table.play.cpu import stand_in
from guinote_table.play.openings import DOWNLOADED_BY, GIVEN_UP_BY, name_in_record
from guinote_table.players.careers import Careers
from guinote_table.players.ratings import Ratings
from guinote_table.players.tallies import hand_figures, match_figures
from guinote_table.refusals import Refusal
from guinote_table.store.matches import (
    OPEN,
    Matches,
    Player,
    RatingChange,
    Score,
    Seat,
    Terms,
    new_code,
    next_hand,
)

Awards = dict[int, list[str]]  # new achievements, by seat


class StoredMatch:
    def __init__(self, database: sqlite3.Connection, code: str) -> None:
        self._database, self._matches, self.code = database, Matches(database), code
        if (terms := self._matches.terms(code)) is None:
            raise Refusal("no_table", 404)
        self.terms, self.seats = terms, self._matches.seats(code)
        self.games = self._matches.games(code, terms.rules)
        self.score, self.marks = self._matches.score(code), self._matches.marks(code)
        self.turn = sum(len(game.actions) for game in self.games)
        self.awards: Awards = {}  # for the hand or the match that has just ended

    @classmethod
    def create(
        cls,
        database: sqlite3.Connection,
        terms: Terms,
        seats: Sequence[Seat],
        games: Sequence[Game] = (),
        score: Score | None = None,
    ) -> Self:
        code, matches = new_code(), Matches(database)
        if not games and OPEN not in seats:
            games = [next_hand(terms.rules, [])]
        with database:
            matches.add(code, terms, seats)
            for number, game in enumerate(games):
                matches.add_hand(code, number, game)
            matches.set_score(code, score or Score.after(games))
        return cls(database, code)

    @property
    def people(self) -> dict[int, Player]:
        return {number: seat.player for number, seat in enumerate(self.seats) if seat.player}

    @property
    def host(self) -> int | None:
        """The first seat that has a person."""
        return min(self.people, default=None)

    @property
    def is_shared(self) -> bool:
        return sum(seat.player is not None for seat in self.seats) > 1

    @property
    def is_over(self) -> bool:
        return self.score.winner is not None

    @property
    def ended_hands(self) -> list[Game]:
        return [game for game in self.games if game.to_move is None]

    def seat_of(self, player: Player | None) -> int | None:
        return next((n for n, each in self.people.items() if player and each.id == player.id), None)

    def describe(self) -> dict[str, Any]:
        """What anybody with the code may know."""
        seats = [seat.to_dict() for seat in self.seats]
        stage = {"has_begun": bool(self.games), "is_over": self.is_over}
        stage |= {"has_replay": bool(self.ended_hands), "has_rematch": bool(self.rematch)}
        return {"code": self.code, "terms": asdict(self.terms), "seats": seats} | stage

    def rating_change(self, seat: int) -> RatingChange | None:
        return self._matches.rating_change(self.code, seat)

    def reload_seats(self) -> None:
        """After a player's name or account has changed."""
        self.seats = self._matches.seats(self.code) or self.seats

    def note_visit(self) -> None:
        with self._database:
            self._matches.note_visit(self.code)

    def clear_news(self, seat: int) -> None:
        with self._database:
            self._matches.clear_news(self.code, seat)

    @property
    def rematch(self) -> str | None:
        return self._matches.rematch(self.code) if self.is_over else None

    def reseat(self, changes: dict[int, Seat]) -> None:
        """The match is gone once no person is left."""
        seats = [changes.get(number, seat) for number, seat in enumerate(self.seats)]
        with self._database:
            self._matches.set_seats(self.code, changes)
            if not any(seat.player for seat in seats):
                self._matches.remove(self.code)
        self.seats = seats
        self.marks = [{} if seat in changes else marks for seat, marks in enumerate(self.marks)]

    def leave(self, seat: int) -> RatingChange | None:
        """Take the match off his list. If it is in play, he gives it up."""
        if not self.games:
            self.reseat({seat: OPEN})
        elif self.is_over:
            with self._database:
                self._matches.unlist(self.code, seat)
        else:
            return self._give_up(seat)
        return None

    def _give_up(self, seat: int) -> RatingChange | None:
        """He loses. A partner plays on with a CPU; without one the match ends."""
        people, score = self.people, self.score.after_giving_up(seat)
        has_partner = any(other != seat and other % 2 == seat % 2 for other in people)
        with self._database:
            awards = self._close_match(score, {seat: people[seat]} if has_partner else people)
            rating = self.rating_change(seat)
            if has_partner:
                self.reseat({seat: Seat(level=stand_in(self.terms.ranked))})
                return rating
            self._matches.set_score(self.code, score)
            self._matches.unlist(self.code, seat)
        self.score, self.awards = score, awards
        return rating

    def mark(self, seat: int, action: str, is_queued: bool) -> None:
        marks = self.marks[seat] | {action: is_queued}
        with self._database:
            self._matches.set_marks(self.code, seat, marks)
        self.marks[seat] = marks

    def apply(self, *actions: str) -> None:
        """In one transaction. The hand is replaced, so a `Game` that a caller holds stays as is."""
        game, score, awards = self.games[-1].copy(), self.score, {}
        for action in actions:
            game.apply(action)
        marks = [marks_left(each, game, seat) for seat, each in enumerate(self.marks)]
        with self._database:
            self._matches.add_actions(self.code, len(self.games) - 1, actions)
            for seat, left in enumerate(marks):
                if left != self.marks[seat]:
                    self._matches.set_marks(self.code, seat, left)
            if game.to_move is None:
                score = Score.after([*self.games[:-1], game])
                self._matches.set_score(self.code, score)
                awards = self._close_hand(game, score)
        self.games[-1], self.score, self.marks, self.awards = game, score, marks, awards
        self.turn += len(actions)

    def _close_hand(self, game: Game, score: Score) -> Awards:
        careers, people = Careers(self._database), self.people if self.terms.is_tallied else {}
        awards = {
            seat: careers.add(player, hand_figures(game, seat, score))
            for seat, player in people.items()
        }
        for seat, more in self._close_match(score, people).items():
            awards[seat] += more
        return awards

    def _close_match(self, score: Score, people: dict[int, Player]) -> Awards:
        """For these people. However a match ends, it counts here."""
        terms, awards, ratings = self.terms, {}, {}
        if score.winner is None or not terms.is_tallied:
            return {}
        if terms.ranked:
            ratings = Ratings(self._database).rate(terms.rules, self.seats, score.winner, people)
        for seat, player in people.items():
            figures = match_figures(terms, self.seats, seat, score)
            awards[seat] = Careers(self._database).add(player, figures)
            self._matches.set_result(self.code, seat, ratings.get(seat))
        return awards

    def deal(self) -> None:
        game = next_hand(self.terms.rules, self.games)
        with self._database:
            self._matches.add_hand(self.code, len(self.games), game)
        self.games.append(game)

    def record(self, seat: int) -> Record:
        """For this seat to download, with every seat's cards."""
        if not self.games or (self.terms.ranked and not self.is_over):
            raise Refusal("no_record_yet", 409)
        notes = {DOWNLOADED_BY: seat}
        if self.score.given_up_by is not None:
            notes[GIVEN_UP_BY] = self.score.given_up_by
        return match_record(self.games, list(map(name_in_record, self.seats)), notes)
