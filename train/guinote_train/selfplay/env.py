"""The hands in play as the learner meets them: one real choice after another, on `Batch`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_env import Agent, Batch, Rules, Snapshot, Views
from guinote_env.lowlevel import MAX_SEATS, Ints, derive, derive_range
from guinote_train.networks.interface import LINEUP_SIZE
from guinote_train.selfplay.frozen import FrozenAgent

POINTS_PER_UNIT = 100


class Lineup(NamedTuple):
    seats: tuple[Agent | None, ...]  # None is the learner
    number: int  # in the pool
    share: float  # of the hands

    @property
    def is_self_play(self) -> bool:
        return all(seat is None for seat in self.seats)

    def by_mover(self) -> NDArray[np.int8]:
        """The critic's input `lineup`."""
        rows = np.zeros((len(self.seats), LINEUP_SIZE), np.int8)
        is_frozen = [seat is not None for seat in self.seats]
        for mover, row in enumerate(rows):
            row[: len(is_frozen)] = np.roll(is_frozen, -mover)
            row[MAX_SEATS + self.number] = not self.is_self_play
        return rows


class LineupBatch:
    """Hands with one lineup. Between calls, each waits for the learner."""

    def __init__(
        self, tables: Sequence[Rules], lineup: Lineup, needs: Collection[str], threads: int
    ) -> None:
        """One hand for each entry of `tables`. `needs` may name `state` and `history`."""
        self.lineup, self._lineup_rows = lineup, lineup.by_mover()
        self.batch = Batch(
            training_rules(tables),
            len(tables),
            0,
            skip_forced=True,
            state="state" in needs,
            history="history" in needs,
            threads=threads,
        )
        self._now = self.batch.observe()
        self._frozen = {
            seat: FrozenAgent(agent) for seat, agent in enumerate(lineup.seats) if agent is not None
        }
        self._lead, self._key = np.zeros(len(tables), np.int16), 0

    def restore(self, hands: Snapshot) -> None:
        self._now = self.batch.restore(hands)
        self._lead = self._now.points[:, 0] - self._now.points[:, 1]

    def begin(self, key: int) -> None:
        """`key` decides the frozen agents' chances from here on."""
        self._key = key
        self._play_frozen_seats(*self._no_results())

    def observe(self) -> dict[str, NDArray[Any]]:
        now = self._now
        arrays = {
            "observation": now.observation,
            "action_mask": now.action_mask.view(np.bool_),
            "history": now.history,
            "state": now.state,
            "lineup": self._lineup_rows[now.to_move],
            "sign": (1 - 2 * (now.to_move % 2)).astype(np.float32),
        }
        return {name: array for name, array in arrays.items() if array is not None}

    def step(self, actions: Ints) -> dict[str, NDArray[Any]]:
        rewards, done = self._no_results()
        self._apply(actions, None, rewards, done)
        self._play_frozen_seats(rewards, done)
        return {"rewards": rewards, "done": done}

    def _no_results(self) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        return np.zeros((len(self.batch), 2), np.float32), np.zeros(len(self.batch), np.bool_)

    def _apply(
        self, actions: Ints, rows: Ints | None, rewards: NDArray[Any], done: NDArray[np.bool_]
    ) -> None:
        now = self.batch.step(actions, rows=rows, out=self._now)
        lead = now.points[:, 0] - now.points[:, 1]
        rewards[:, 0] += now.reward[:, 0]
        rewards[:, 1] += (lead - self._lead) / POINTS_PER_UNIT
        done |= now.done
        self._lead = lead * ~now.done
        for agent in self._frozen.values():
            agent.forget(now.done)

    def _play_frozen_seats(self, rewards: NDArray[Any], done: NDArray[np.bool_]) -> None:
        """A new hand scores nothing before the learner's first card, so rewards never mix."""
        actions = np.empty(len(self.batch), np.int64)
        while (waiting := np.flatnonzero(np.isin(self._now.to_move, list(self._frozen)))).size:
            self._key = derive(self._key, 0)
            seeds = derive_range(self._key, 0, len(actions))
            for seat, agent in self._frozen.items():
                if (rows := np.flatnonzero(self._now.to_move == seat)).size:
                    actions[rows] = agent.choose(self.batch.views(rows), rows, seeds[rows])
            self._apply(actions[waiting], waiting, rewards, done)


class SelfPlayEnv:
    """One worker's hands, of all the lineups. Rewards are side 0's: the outcome, and the points."""

    def __init__(self, parts: Sequence[LineupBatch]) -> None:
        self.parts, sizes = parts, [len(each.batch) for each in parts]
        self._starts = list(accumulate(sizes))[:-1]
        # The actor cannot see who else is at the table, so frozen agents would bias its chance of
        # winning. That learns from self-play alone, if there is any.
        is_self_play = np.repeat([each.lineup.is_self_play for each in parts], sizes)
        self._self_play = is_self_play | ~is_self_play.any()

    def __len__(self) -> int:
        return len(self._self_play)

    def begin(self, key: int) -> None:
        for index, part in enumerate(self.parts):
            part.begin(derive(key, index))

    def observe(self) -> dict[str, NDArray[Any]]:
        """The arrays are good until the next step."""
        return _joined([part.observe() for part in self.parts]) | {"self_play": self._self_play}

    def views(self) -> Views:
        """The movers', for hands of one lineup."""
        (part,) = self.parts
        return part.batch.views()

    def step(self, actions: Ints) -> dict[str, NDArray[Any]]:
        by_part = zip(self.parts, np.split(actions, self._starts), strict=True)
        return _joined([part.step(each) for part, each in by_part])


def training_rules(tables: Sequence[Rules]) -> list[Rules]:
    """A policy declares exactly at 101, so that is no decision to learn."""
    changed = {rules: replace(rules, auto_declare=True) for rules in set(tables)}
    return [changed[rules] for rules in tables]


def _joined(parts: Sequence[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
