"""All the hands in play: shared among lineups and decks, and then among threads."""

from collections.abc import Sequence

import numpy as np

from guinote_agents.files import Arrays
from guinote_env import GuinoteError, Snapshot
from guinote_env.engine.chance import derive
from guinote_env.engine.rows import copy_rows
from guinote_env.engine.state import Ints, new_states
from guinote_train.guests import Lineup
from guinote_train.recipe import Recipe
from guinote_train.tables import Tables


class Seating:
    def __init__(self, recipe: Recipe, lineups: Sequence[Lineup], threads: int, key: int) -> None:
        self._size = recipe.ppo.hands
        decks = np.resize([rules.deck for rules in recipe.tables()], self._size)
        ends = np.rint(np.cumsum([lineup.share for lineup in lineups]) * self._size).astype(int)
        self._rows: dict[Tables, Ints] = {}
        self.by_thread: list[list[Tables]] = [[] for _ in range(threads)]
        for lineup, rows in zip(lineups, np.split(np.arange(self._size), ends[:-1]), strict=True):
            for thread in np.unique(rows % threads).tolist():
                own = rows[rows % threads == thread]
                tables = Tables(recipe.rules, decks[own].tolist(), lineup, derive(key, own[0]))
                self._rows[tables] = own
                self.by_thread[thread].append(tables)

    def to_arrays(self) -> Arrays:
        states, (keys, agent_keys) = new_states(self._size), np.empty((2, self._size), np.int64)
        for tables, rows in self._rows.items():
            hands, agent_keys[rows] = tables.snapshot()
            copy_rows(hands._states, np.arange(len(rows)), states, rows)
            keys[rows] = hands._keys
        return Snapshot(states, keys).to_arrays() | {"agent_keys": agent_keys}

    def restore(self, arrays: Arrays) -> None:
        hands = Snapshot.from_arrays(arrays)
        if len(hands) != self._size or np.shape(arrays.get("agent_keys", ())) != (self._size,):
            raise GuinoteError("the stored hands do not fit the run's settings")
        for tables, rows in self._rows.items():
            tables.restore(hands, arrays["agent_keys"], rows)
