"""The hands that are in play, as the learner meets them: one decision after another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from guinote_env import Rules, Snapshot
from guinote_env.batch.episodes import Episodes
from guinote_env.lowlevel import NONE, Ints, States, copy_rows, derive, derive_range
from guinote_train.selfplay.opponents import Lineup


class SelfPlayEnv:
    """Hands with one lineup. Between calls, each waits for a real choice by the learner."""

    def __init__(self, rules: Rules, decks: Sequence[int], lineup: Lineup, key: int) -> None:
        """One hand for each entry of `decks`."""
        self.guest = lineup.guest
        self.guest_seats = sum(
            1 << seat for seat, each in enumerate(lineup.seats) if each is not None
        )
        self._learner_seats = ~self.guest_seats & (1 << rules.players) - 1
        # A policy declares exactly at 101, so that is no decision to learn.
        rules = replace(rules, auto_declare=True)
        self._episodes = Episodes(rules, len(decks), lineup.seats, matches=False)
        self.states: States = self._episodes.states
        self.states["deck"] = decks
        self._rows = np.arange(len(decks))
        keys = (derive_range(derive(key, stream), 0, len(decks)) for stream in (0, 1))
        self._episodes.start(self._rows, *keys)

    def settle(self) -> None:
        self._episodes.advance(self._learner_seats)

    def lead(self) -> Ints:
        """Side 0's points less side 1's."""
        points = self.states["points"]
        return points[:, 0] - points[:, 1]

    def step(self, actions: Ints) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """Return side 0's outcome and its gain in points, and which hands were dealt anew."""
        before = self.lead()
        self._episodes.apply(self._rows, actions)
        self.settle()
        gained, winners = self.lead() - before, self._episodes.results["winner"].copy()
        done = winners != NONE
        self._episodes.start_next(np.flatnonzero(done))
        self.settle()
        return np.where(done, 1 - 2 * winners, 0), gained, done

    def snapshot(self) -> tuple[Snapshot, Ints]:
        """The hands, and the keys behind the guests' choices."""
        return Snapshot(self.states, self._episodes.results["key"]), self._episodes.agent_keys

    def restore(self, hands: Snapshot, agent_keys: Ints, rows: Ints) -> None:
        copy_rows(hands._states, rows, self.states, self._rows)
        self._episodes.results["key"] = hands._keys[rows]
        self._episodes.agent_keys[:] = agent_keys[rows]
