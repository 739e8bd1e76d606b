"""One seat in any number of episodes: the core of both Gymnasium environments."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote_env.batch.episodes import Episodes
from guinote_env.engine import seated
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.observation_v1 import HISTORY_SHAPE, OBSERVATION_SIZE
from guinote_env.engine.state import NONE, Bytes, Floats, Ints, side_of
from guinote_env.envs.settings import Observation, Settings, not_started, score_of
from guinote_env.game.agent import Agent, RandomAgent, agent_name, check_agent
from guinote_env.game.hand import Game
from guinote_env.records.storage import append_records
from guinote_env.support.errors import GuinoteError, whole_number

_NO_HISTORY = np.empty((0, 0, 0), np.int8)


class OneSeat:
    def __init__(
        self,
        settings: Settings,
        size: int,
        seat: int,
        opponent: Agent | None,
        partner: Agent | None,
        skip_forced: bool,
    ) -> None:
        players = settings.rules.players
        self.settings = settings
        self.seat = whole_number("seat", seat, 0, players - 1)
        opponent = RandomAgent(0) if opponent is None else check_agent("opponent", opponent)
        partner = opponent if partner is None else check_agent("partner", partner)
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
        self.ended = np.zeros(size, np.bool_)

    def reset(self, keys: Ints, agent_keys: Ints, options: Mapping[str, Any] | None) -> Observation:
        is_fixed = options and options.keys() & {"game", "deals", "leader"}
        openings = (
            [self.settings.opening(key, options) for key in keys.tolist()] if is_fixed else []
        )
        self._masks = None
        self.episodes.start(self._every_row, keys, agent_keys)
        for row, game in enumerate(openings):
            self.episodes.states[row] = game._state[0]
        self.episodes.advance(self._skipped_seats)
        if openings and (self.episodes.results["winner"] != NONE).any():
            raise GuinoteError(f"the game ends before seat {self.seat} acts: start from earlier on")
        return self._report()[0]

    def step(self, actions: Ints, culprit: str) -> tuple[Observation, Floats]:
        """An episode that ended in the last step ignores its action, and starts afresh."""
        if self._masks is None:
            raise not_started()
        rows, restarts = self._every_row, None
        if self.ended.any():
            rows, restarts = np.flatnonzero(~self.ended), np.flatnonzero(self.ended)
            actions = actions[rows]
        if self.settings.on_illegal == "raise":
            self.episodes.check(rows, actions, culprit)
        self._masks = None  # if an agent raises, the hands are at nobody's turn
        self.episodes.apply(rows, actions)
        if restarts is not None:
            self.episodes.start_next(restarts)
        self.episodes.advance(self._skipped_seats)
        return self._report()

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
        if settings.record is not None and self.ended.any():
            rows = np.flatnonzero(self.ended).tolist()
            append_records(settings.record, [episodes.record(row, self._names) for row in rows])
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


def draw_keys(generator: np.random.Generator, size: int) -> tuple[Ints, Ints]:
    """For the deals and for the agents."""
    keys = generator.integers(2**63, size=(size, 2))
    return keys[:, 0].copy(), keys[:, 1].copy()
