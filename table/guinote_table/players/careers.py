"""Each player's stored figures, achievements and rating."""

import sqlite3
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from openskill.models import PlackettLuce, PlackettLuceRating

from guinote_env import Game, Rules
from guinote_table.players.achievements import ACHIEVEMENTS, experience_for, level_at
from guinote_table.players.tallies import add_coto, add_hand, add_match, add_ranked
from guinote_table.store.matches import Player, Score, Seat, Terms

# Chosen and fixed, so that the scale does not drift. A new player starts at 25.
_CPU_SKILL, _CPU_DOUBT = {"easy": 5.0, "medium": 20.0, "hard": 32.0, "expert": 35.0}, 2.0
_RANKING_SIZE = 100


class Careers:
    """Its changes belong in the transaction of the action that causes them, so they happen once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run, self._model = database.execute, PlackettLuce()

    def close_hand(
        self, terms: Terms, seats: Sequence[Seat], game: Game, before: Score, after: Score
    ) -> dict[int, list[str]]:
        """Return each seat's new achievements. A loaded match may be made up, so it earns none."""
        people = {} if terms.loaded else {n: s.player for n, s in enumerate(seats) if s.player}
        awards = {}
        for seat, player in people.items():
            tallies, has_won = self._tallies(player), game.winner == seat % 2
            add_hand(tallies, game, seat)
            if after.cotos != before.cotos:
                add_coto(tallies, has_won)
            if after.winner is not None:
                add_match(tallies, has_won, terms, seats[1 - seat % 2 :: 2])
            awards[seat] = self._store(player, tallies)
        if terms.ranked and after.winner is not None:
            self._rate(terms, seats, after.winner, list(people))
        return awards

    def give_up(self, terms: Terms, seats: Sequence[Seat], leaver: int, is_conceded: bool) -> None:
        """Leaving ends his streaks, and loses a ranked match. Conceding wins it for the others."""
        people = {number: seat.player for number, seat in enumerate(seats) if seat.player}
        settled = list(people) if is_conceded and terms.ranked else [leaver]
        for seat in settled:
            tallies = self._tallies(people[seat])
            if seat == leaver:
                tallies["hand_streak"] = tallies["match_streak"] = 0
            if terms.ranked:
                add_ranked(tallies, seat != leaver)
            self._store(people[seat], tallies)
        if terms.ranked:
            self._rate(terms, seats, 1 - leaver % 2, settled)

    def _tallies(self, player: Player) -> Counter[str]:
        rows = self._run("SELECT name, value FROM tallies WHERE player = ?", [player.id])
        return Counter(dict(rows.fetchall()))

    def _earned(self, player: Player) -> dict[str, float]:
        rows = self._run("SELECT name, earned FROM achievements WHERE player = ?", [player.id])
        return dict(rows.fetchall())

    def _store(self, player: Player, tallies: Counter[str]) -> list[str]:
        for name, value in tallies.items():
            self._run("INSERT OR REPLACE INTO tallies VALUES (?, ?, ?)", [player.id, name, value])
        earned = self._earned(player)
        reached = (name for name, each in ACHIEVEMENTS.items() if tallies[each.tally] >= each.goal)
        new = [name for name in reached if name not in earned]
        for name in new:
            self._run("INSERT INTO achievements VALUES (?, ?, ?)", [player.id, name, time.time()])
        return new

    def _rating(self, seat: Seat) -> PlackettLuceRating:
        if seat.player is None:
            return self._model.rating(_CPU_SKILL[str(seat.level)], _CPU_DOUBT)
        query = "SELECT mu, sigma FROM players WHERE id = ?"
        return self._model.rating(*self._run(query, [seat.player.id]).fetchone())

    def _rate(
        self, terms: Terms, seats: Sequence[Seat], winner: int, chosen: Sequence[int]
    ) -> None:
        sides = [[self._rating(seat) for seat in seats[side::2]] for side in (0, 1)]
        # A short match is mostly luck, and says less.
        shortness = Rules.garras * Rules.cotos / (terms.rules.garras * terms.rules.cotos)
        rated = PlackettLuce(beta=self._model.beta * shortness**0.5).rate(
            sides, ranks=[winner, 1 - winner]
        )
        for seat in chosen:
            new, player = rated[seat % 2][seat // 2], seats[seat].player
            row = new.mu, new.sigma, new.ordinal(), player and player.id
            self._run("UPDATE players SET mu = ?, sigma = ?, rating = ? WHERE id = ?", row)

    def profile(self, player: Player) -> dict[str, Any]:
        tallies, earned = self._tallies(player), self._earned(player)
        experience = sum(ACHIEVEMENTS[name].experience for name in earned)
        level = level_at(experience)
        (rating,) = self._run("SELECT rating FROM players WHERE id = ?", [player.id]).fetchone()
        (ahead,) = self._run("SELECT count(*) FROM players WHERE rating > ?", [rating]).fetchone()
        return player.to_dict() | {
            "tallies": tallies,
            "experience": experience,
            "level": level,
            "level_span": [experience_for(level), experience_for(level + 1)],
            "rating": rating,
            "place": None if rating is None else ahead + 1,
            "achievements": [
                {"name": name, "earned": earned.get(name), "progress": tallies[each.tally]}
                | {"goal": each.goal, "experience": each.experience}
                for name, each in ACHIEVEMENTS.items()
            ],
        }

    def ranking(self) -> list[dict[str, Any]]:
        rows = self._run(
            "SELECT id, players.name, rating, value FROM players JOIN tallies ON player = id"
            " WHERE rating IS NOT NULL AND tallies.name = 'ranked' ORDER BY rating DESC LIMIT ?",
            [_RANKING_SIZE],
        )
        return [dict(zip(("id", "name", "rating", "matches"), row, strict=True)) for row in rows]
