"""Each player's stored figures and achievements."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from guinote_table.players.achievements import ACHIEVEMENTS, experience_for, level_at
from guinote_table.players.ratings import Ratings
from guinote_table.players.tallies import add_career
from guinote_table.store.matches import Player


class Careers:
    """Its changes belong in the transaction of the action that causes them, so they happen once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run, self._ratings = database.execute, Ratings(database)

    def update(self, player: Player, change: Callable[[Counter[str]], None]) -> list[str]:
        """Apply a change to his tallies. Return the achievements that it earns."""
        change(tallies := self._tallies(player))
        for name, value in tallies.items():
            self._run("INSERT OR REPLACE INTO tallies VALUES (?, ?, ?)", [player.id, name, value])
        earned = self._earned(player)
        reached = (name for name, each in ACHIEVEMENTS.items() if tallies[each.tally] >= each.goal)
        new = [name for name in reached if name not in earned]
        for name in new:
            self._run("INSERT INTO achievements VALUES (?, ?, ?)", [player.id, name, time.time()])
        return new

    def merge(self, guest: Player, player: Player) -> None:
        """Move a guest's figures and achievements to an account. Two ratings cannot be added."""
        query = "UPDATE OR IGNORE achievements SET player = ? WHERE player = ?"
        self._run(query, [player.id, guest.id])
        self.update(player, partial(add_career, other=self._tallies(guest)))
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
        return player.to_dict() | {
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
