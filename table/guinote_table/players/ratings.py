"""The ratings from ranked matches, and the ranking."""

import math
import sqlite3
from collections.abc import Sequence
from typing import Any

from openskill.models import PlackettLuce, PlackettLuceRating

from guinote_env import Rules
from guinote_table.store.matches import Player, RatingChange, Seat

# Elo ratings for hands, by players. docs/table.md says where each was measured.
_CPU_ELO = {
    "easy": {2: -519, 4: -299},
    "level1": {2: -223, 4: -221},
    "level2": {2: -105, 4: -101},
    "level3": {2: -6, 4: 3},
    "medium": {2: 0, 4: 0},
    "level4": {2: 98, 4: 106},
    "hard": {2: 205, 4: 166},
    "expert": {2: 232, 4: 197},
}
# Fixed, so that the scale does not drift. A new player starts at 25.
_SKILL_AT_ELO_0, _CPU_DOUBT = 20.0, 2.0
# Between near equals, the log odds of a usual match are so many times those of a hand.
_MATCH_LEVERAGE = 45 / 16
_RANKING_SIZE = 100


class Ratings:
    """Its changes belong in the transaction that ends the match."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run, self._model = database.execute, PlackettLuce()

    def cpu_skill(self, level: str, players: int) -> float:
        """The μ at which the model expects the matches that the level's ladder does."""
        log_odds = _MATCH_LEVERAGE * _CPU_ELO[level][players] * math.log(10) / 400
        spread = math.sqrt(players * _CPU_DOUBT**2 + 2 * self._model.beta**2)
        return _SKILL_AT_ELO_0 + log_odds * spread / (players // 2)

    def _rating(self, seat: Seat, players: int) -> PlackettLuceRating:
        if seat.player is None:
            return self._model.rating(self.cpu_skill(str(seat.level), players), _CPU_DOUBT)
        query = "SELECT mu, sigma FROM players WHERE id = ?"
        return self._model.rating(*self._run(query, [seat.player.id]).fetchone())

    def rate(
        self, rules: Rules, seats: Sequence[Seat], winner: int, people: dict[int, Player]
    ) -> dict[int, RatingChange]:
        """Only `people`, who are given by seat, get new ratings."""
        sides = [[self._rating(seat, len(seats)) for seat in seats[side::2]] for side in (0, 1)]
        # A short match is mostly luck, and says less.
        shortness = Rules.garras * Rules.cotos / (rules.garras * rules.cotos)
        model = PlackettLuce(beta=self._model.beta * shortness**0.5)
        rated, changes = model.rate(sides, ranks=[winner, 1 - winner]), {}
        for seat, player in people.items():
            old, new = self._rating(seats[seat], len(seats)), rated[seat % 2][seat // 2]
            if (new.ordinal() > old.ordinal()) != (seat % 2 == winner):
                new.sigma = old.sigma  # or the smaller doubt would make a loss pay
            row = new.mu, new.sigma, new.ordinal(), player.id
            self._run("UPDATE players SET mu = ?, sigma = ?, rating = ? WHERE id = ?", row)
            changes[seat] = RatingChange(new.ordinal(), new.ordinal() - old.ordinal())
        return changes

    def remove(self, player: Player) -> None:
        query = "UPDATE players SET mu = NULL, sigma = NULL, rating = NULL WHERE id = ?"
        self._run(query, [player.id])

    def standing(self, player: Player) -> dict[str, Any] | None:
        """His row of the ranking, if he has one."""
        return next(iter(self._rows("AND id = ?", player.id)), None)

    def ranking(self, reader: Player | None = None) -> list[dict[str, Any]]:
        """The best players, and after them the reader if he is not one."""
        rows = self._rows("ORDER BY rating DESC, id LIMIT ?", _RANKING_SIZE)
        own = reader and self.standing(reader)
        return [*rows, own] if own and own not in rows else rows

    def _rows(self, selection: str, argument: int) -> list[dict[str, Any]]:
        """Tied players share a place."""
        rows = self._run(
            "SELECT *, (SELECT 1 + count(*) FROM players WHERE rating > chosen.rating) FROM ("
            " SELECT id, players.name, rating, value FROM players JOIN tallies ON player = id"
            f" WHERE rating IS NOT NULL AND tallies.name = 'ranked' {selection}"
            ") AS chosen ORDER BY rating DESC, id",
            [argument],
        )
        columns = "id", "name", "rating", "matches", "place"
        return [dict(zip(columns, row, strict=True)) for row in rows]
