"""All the hands in play: shared out among lineups and decks, and then among workers."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from guinote_agents.policy.tensor_file import Arrays
from guinote_env import Batch, GuinoteError, Snapshot
from guinote_env.lowlevel import Ints
from guinote_train.runs.recipe import Recipe
from guinote_train.selfplay.env import Lineup, LineupBatch, SelfPlayEnv, training_rules


class Shards:
    def __init__(
        self,
        recipe: Recipe,
        lineups: Sequence[Lineup],
        needs: Collection[str],
        key: int,
        ranks: Sequence[int],
        workers: int,
        engine_threads: int,
    ) -> None:
        """It holds the hands of these `ranks` among the run's `workers`."""
        size, tables = recipe.ppo.hands, recipe.tables()
        self._all = Batch(training_rules(tables), size, key, threads=1)
        ends = np.rint(np.cumsum([lineup.share for lineup in lineups]) * size).astype(int)
        by_lineup = list(zip(lineups, np.split(np.arange(size), ends[:-1]), strict=True))
        self._rows: dict[LineupBatch, Ints] = {}
        self.envs: dict[int, SelfPlayEnv] = {}  # by rank
        for rank in ranks:
            parts = {}
            for lineup, rows in by_lineup:
                if len(own := rows[rows % workers == rank]):
                    own_tables = [tables[row % len(tables)] for row in own]
                    parts[LineupBatch(own_tables, lineup, needs, engine_threads)] = own
            self.envs[rank] = SelfPlayEnv(list(parts))
            self._rows |= parts
        self._hand_out()

    def _hand_out(self) -> None:
        for part, rows in self._rows.items():
            part.restore(self._all.snapshot(rows))

    def to_arrays(self, all_gather: Callable[[list[Any]], list[Any]]) -> Arrays:
        """With the other processes' hands."""
        own = [(part.batch.snapshot(), rows) for part, rows in self._rows.items()]
        for hands, rows in all_gather(own):
            self._all.restore(hands, rows)
        return self._all.snapshot().to_arrays()

    def restore(self, arrays: Arrays) -> None:
        hands = Snapshot.from_arrays(arrays)
        if len(hands) != len(self._all):
            raise GuinoteError("the stored hands do not fit the run's settings")
        self._all.restore(hands)
        self._hand_out()
