"""One seat in any number of episodes: the core of both Gymnasium environments."""

import os
import pkgutil
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote_env.batch.episodes import Episodes
from guinote_env.engine import seated
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.observation_v1 import HISTORY_SHAPE, OBSERVATION_SIZE
from guinote_env.engine.state import NONE, Bytes, Floats, Ints, side_of
from guinote_env.envs.settings import (
    OPENING_OPTIONS,
    Observation,
    Settings,
    not_started,
    reset_options,
    score_of,
    with_way_out,
)
from guinote_env.game.agent import Agent, RandomAgent, agent_name, check_agent
from guinote_env.game.hand import Game
from guinote_env.records.storage import append_records
from guinote_env.support.errors import GuinoteError, IllegalAction, whole_number
from guinote_env.support.seeds import key_from

Player: TypeAlias = Agent | str | os.PathLike[str]  # or its spec

SEAT_OPTIONS = ("opponent", "partner", "seat", "skip_forced")
# Found by name, like the environments' own entry points, since that package imports this one.
_SPEC_LOADER = "guinote_agents:load"
_NO_HISTORY = np.empty((0, 0, 0), np.int8)


class OneSeat:
    def __init__(
        self,
        settings: Settings,
        size: int,
        seat: int,
        opponent: Player | None,
        partner: Player | None,
        skip_forced: bool,
        max_steps: int | None = None,
    ) -> None:
        players = settings.rules.players
        self.settings = settings
        self.seat = whole_number("seat", seat, 0, players - 1)
        opponent = RandomAgent(0) if opponent is None else _agent_of("opponent", opponent)
        partner = opponent if partner is None else _agent_of("partner", partner)
        agents: list[Agent | None] = [
            partner if side_of(other) == side_of(self.seat) else opponent
            for other in range(players)
        ]
        agents[self.seat] = None
        self._names = ["learner" if agent is None else agent_name(agent) for agent in agents]
        self.episodes = Episodes(
            *(settings.rules, size, agents),
            matches=settings.episode == "match",
            keeps_hands=settings.record is not None,
        )
        self._skipped_seats = 1 << self.seat if skip_forced else 0
        self._every_row = np.arange(size)
        self._masks: Bytes | None = None
        self._max_steps, self._steps = max_steps, np.zeros(size, np.int64)
        self.ended, self.truncated = np.zeros((2, size), np.bool_)

    def reset(
        self,
        generator: np.random.Generator,
        options: Mapping[str, Any] | None,
        rows: Ints | None = None,
    ) -> Observation:
        """All the episodes, or those in `rows`."""
        if rows is None:
            rows = self._every_row
        elif self._masks is None and len(rows) < len(self.ended):
            raise not_started()
        keys, agent_keys = generator.integers(2**63, size=(len(self.ended), 2))[rows].T.copy()
        is_fixed = reset_options(options).keys() & OPENING_OPTIONS
        openings = (
            [self.settings.opening(key, options) for key in keys.tolist()] if is_fixed else []
        )
        self._masks = None
        self.episodes.start(rows, keys, agent_keys)
        for index, game in enumerate(openings):
            self.episodes.states[rows[index]] = game._state[0]
        self.episodes.advance(self._skipped_seats)
        if openings and (self.episodes.results["winner"][rows] != NONE).any():
            raise GuinoteError(f"the game ends before seat {self.seat} acts: start from earlier on")
        self._steps[rows], self.truncated[rows] = 0, False
        return self._report()[0]

    def step(self, actions: Ints, culprit: str) -> tuple[Observation, Floats]:
        """An episode that ended in the last step ignores its action, and starts afresh."""
        if self._masks is None:
            raise not_started()
        rows, restarts = self._every_row, None
        is_over = self.ended if self._max_steps is None else self.ended | self.truncated
        if is_over.any():
            rows, restarts = np.flatnonzero(~is_over), np.flatnonzero(is_over)
            actions = actions[rows]
        if self.settings.on_illegal == "raise":
            try:
                self.episodes.check(rows, actions, culprit)
            except IllegalAction as error:
                raise with_way_out(error) from None
        self._masks = None  # if an agent raises, the hands are at nobody's turn
        if self._max_steps is not None:
            self._steps = np.where(is_over, 0, self._steps + 1)
            self.truncated = self._steps >= self._max_steps
        self.episodes.apply(rows, actions)
        if restarts is not None:
            self.episodes.start_next(restarts)
        self.episodes.advance(self._skipped_seats)
        results = self._report()
        if self.settings.record is not None and self.ended.any():
            finished = np.flatnonzero(self.ended).tolist()
            records = [self.episodes.record(row, self._names) for row in finished]
            append_records(self.settings.record, records)
        return results

    def _report(self) -> tuple[Observation, Floats]:
        size, settings, episodes = len(self.ended), self.settings, self.episodes
        observation = np.empty((size, OBSERVATION_SIZE), np.int8)
        masks = np.empty((size, ACTIONS), np.int8)
        history = np.empty((size, *HISTORY_SHAPE), np.int8) if settings.history else _NO_HISTORY
        rewards = np.empty(size, np.float32)
        seated.report_seat(
            episodes.states,
            episodes.results,
            self.seat,
            settings.reward == "points",
            observation,
            masks,
            history,
            rewards,
            self.ended,
        )
        self._masks = masks.copy()
        parts: dict[str, NDArray[np.int8]] = {"observation": observation, "action_mask": masks}
        if settings.history:
            parts["history"] = history
        if settings.episode == "match":
            parts["score"] = score_of(episodes.results, self.seat)
        return parts, rewards

    def action_masks(self) -> Bytes:
        if self._masks is None:
            raise not_started()
        return self._masks.copy()

    def game(self, row: int) -> Game:
        if self._masks is None:
            raise not_started()
        return Game._of(self.episodes.states, row, self.settings.rules)

    def render(self, row: int) -> Any:
        """Only what the seat sees."""
        score = self.episodes.results[row] if self.settings.episode == "match" else None
        return self.settings.show(self.game(row), [self.seat], score)


def _agent_of(name: str, player: Player) -> Agent:
    if isinstance(player, str | os.PathLike):
        return pkgutil.resolve_name(_SPEC_LOADER)(player, 0)
    return check_agent(name, player)


class FreshUnlessSeeded:
    """A copy of an environment that nobody seeded gets a generator of its own."""

    _is_seeded = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        has_users_generator = state.get("_np_random_seed") == -1  # as Gymnasium marks that
        if not self._is_seeded and not has_users_generator:
            vars(self).update(_np_random=None, _np_random_seed=None)


def checked_seed(seed: Any) -> int | None:
    """Gymnasium takes one of any size, but none of NumPy's integers."""
    return seed if seed is None or (type(seed) is int and seed >= 0) else key_from(seed)
