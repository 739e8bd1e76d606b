"""All the hands in play: shared among lineups and decks, and then among threads."""

from collections.abc import Sequence

import numpy as np

from guinote_agents.policy.tensor_file import Arrays
from guinote_env import GuinoteError, Snapshot
from guinote_env.lowlevel import Ints, copy_rows, derive, new_states
from guinote_train.ppo.process_group import Peers
from guinote_train.runs.recipe import Recipe
from guinote_train.selfplay.env import SelfPlayEnv
from guinote_train.selfplay.opponents import Lineup


class Shards:
    def __init__(
        self, recipe: Recipe, lineups: Sequence[Lineup], threads: int, key: int, peers: Peers
    ) -> None:
        self._size, self._peers = recipe.ppo.hands, peers
        decks = np.resize([rules.deck for rules in recipe.tables()], self._size)
        ends = np.rint(np.cumsum([lineup.share for lineup in lineups]) * self._size).astype(int)
        self._rows: dict[SelfPlayEnv, Ints] = {}
        self.by_thread: dict[int, list[SelfPlayEnv]] = {
            thread: [] for thread in peers.places(threads)
        }
        self.sizes = np.bincount(np.arange(self._size) % threads)  # in hands, the peers' too
        for lineup, rows in zip(lineups, np.split(np.arange(self._size), ends[:-1]), strict=True):
            for thread, own_tables in self.by_thread.items():
                if len(own := rows[rows % threads == thread]):
                    tables = SelfPlayEnv(
                        recipe.rules, decks[own].tolist(), lineup, derive(key, own[0])
                    )
                    self._rows[tables] = own
                    own_tables.append(tables)

    def to_arrays(self) -> Arrays:
        """With the peers' hands."""
        states, (keys, agent_keys) = new_states(self._size), np.empty((2, self._size), np.int64)
        own = [(rows, *tables.snapshot()) for tables, rows in self._rows.items()]
        for rows, hands, guest_keys in self._peers.gather(own):
            copy_rows(hands._states, np.arange(len(rows)), states, rows)
            keys[rows], agent_keys[rows] = hands._keys, guest_keys
        return Snapshot(states, keys).to_arrays() | {"agent_keys": agent_keys}

    def restore(self, arrays: Arrays) -> None:
        hands = Snapshot.from_arrays(arrays)
        if len(hands) != self._size or np.shape(arrays.get("agent_keys", ())) != (self._size,):
            raise GuinoteError("the stored hands do not fit the run's settings")
        for tables, rows in self._rows.items():
            tables.restore(hands, arrays["agent_keys"], rows)
