"""Each player's stored figures and achievements."""

import json
import sqlite3
import time
from collections import Counter
from typing import Any

from guinote_table.players.achievements import ACHIEVEMENTS, experience_for, level_at
from guinote_table.players.ratings import Ratings
from guinote_table.players.tallies import career_of
from guinote_table.store.matches import Player


class Careers:
    """Its changes belong in the transaction of the action that causes them, so they happen once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run, self._ratings = database.execute, Ratings(database)

    def add(self, player: Player, figures: Counter[str]) -> list[str]:
        """Add the result of a hand or a match. Return the achievements that it earns."""
        row = player.id, json.dumps(+figures, separators=(",", ":"))
        self._run("INSERT INTO results (player, figures) VALUES (?, ?)", row)
        return self._store(player, career_of([self._tallies(player), figures]))

    def _store(self, player: Player, tallies: Counter[str]) -> list[str]:
        for name, value in tallies.items():
            self._run("INSERT OR REPLACE INTO tallies VALUES (?, ?, ?)", [player.id, name, value])
        earned = self._earned(player)
        reached = (name for name, each in ACHIEVEMENTS.items() if tallies[each.tally] >= each.goal)
        new = [name for name in reached if name not in earned]
        for name in new:
            self._run("INSERT INTO achievements VALUES (?, ?, ?)", [player.id, name, time.time()])
        return new

    def merge(self, guest: Player, player: Player) -> None:
        """Move a guest's results and achievements to an account. His rating cannot be added."""
        query = "UPDATE OR IGNORE achievements SET player = ? WHERE player = ?"
        self._run(query, [player.id, guest.id])
        moved = self._run(
            "UPDATE results SET player = ?,"
            " figures = json_remove(figures, '$.ranked', '$.won_ranked') WHERE player = ?",
            [player.id, guest.id],
        )
        if moved.rowcount:
            rows = self._run(
                "SELECT figures FROM results WHERE player = ? ORDER BY id", [player.id]
            )
            self._store(player, career_of(Counter(json.loads(text)) for (text,) in rows))
        for table in ("tallies", "achievements"):
            self._run(f"DELETE FROM {table} WHERE player = ?", [guest.id])
        self._ratings.remove(guest)

    def _tallies(self, player: Player) -> Counter[str]:
        rows = self._run("SELECT name, value FROM tallies WHERE player = ?", [player.id])
        return Counter(dict(rows.fetchall()))

    def _earned(self, player: Player) -> dict[str, float]:
        rows = self._run("SELECT name, earned FROM achievements WHERE player = ?", [player.id])
        return dict(rows.fetchall())

    def profile(self, player: Player) -> dict[str, Any]:
        tallies, earned = self._tallies(player), self._earned(player)
        experience = sum(ACHIEVEMENTS[name].experience for name in earned)
        level = level_at(experience)
        standing = self._ratings.standing(player)
        return player._asdict() | {
            "tallies": tallies,
            "experience": experience,
            "level": level,
            "level_span": [experience_for(level), experience_for(level + 1)],
            "rating": standing and standing["rating"],
            "place": standing and standing["place"],
            "achievements": [
                {"name": name, "earned": earned.get(name), "progress": tallies[each.tally]}
                | {"goal": each.goal, "experience": each.experience}
                for name, each in ACHIEVEMENTS.items()
            ],
        }
