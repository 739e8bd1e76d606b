"""The Gymnasium environment, natively vectorised."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from guinote_env.batch.batch import MAX_SIZE
from guinote_env.batch.cpu_hands import read_actions
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.state import STATE, Bytes, Floats, Ints
from guinote_env.envs.one_seat import SEAT_OPTIONS, FreshUnlessSeeded, OneSeat, Player, checked_seed
from guinote_env.envs.settings import METADATA, Observation, Settings, reset_options
from guinote_env.game.rules import Rules
from guinote_env.support.errors import GuinoteError, brief, whole_number
from guinote_env.support.memory import check_memory

Flags = NDArray[np.bool_]

_STATES_PER_ROW = 2  # the hand, and an agent's view
_COPIES_PER_ROW = 8  # of an observation, most of them for the bounds of its space


class GuinoteVectorEnv(FreshUnlessSeeded, VectorEnv[Observation, Any, Any]):
    """An episode's last step returns its final observation. The next step starts a new one."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | None = None,
        *,
        opponent: Player | None = None,
        partner: Player | None = None,
        seat: int = 0,
        skip_forced: bool = False,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        settings = Settings.read(rules, options, (*SEAT_OPTIONS, "max_episode_steps"))
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_SIZE)
        if max_episode_steps == -1:  # Gymnasium's word for no limit
            max_episode_steps = None
        if max_episode_steps is not None:
            whole_number("max_episode_steps", max_episode_steps, 1, 10**18)
        self.single_observation_space = settings.observation_space()
        observed = spaces.flatdim(self.single_observation_space)
        check_memory(
            self.num_envs * (_STATES_PER_ROW * STATE.itemsize + _COPIES_PER_ROW * observed),
            f"{self.num_envs:,} environments",
            "lower num_envs",
        )
        self._core = OneSeat(
            settings, self.num_envs, seat, opponent, partner, skip_forced, max_episode_steps
        )
        self.rules = settings.rules
        self.render_mode = settings.render_mode
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        rows = self._rows_of(reset_options(options).get("reset_mask"))
        super().reset(seed=checked_seed(seed))
        self._is_seeded |= seed is not None
        observation = self._core.reset(self.np_random, options, rows)
        if self.render_mode == "human":
            self.render()
        return observation, {}

    def _rows_of(self, mask: Any) -> Ints | None:
        if mask is None:
            return None
        is_array = isinstance(mask, np.ndarray)
        if not is_array or (mask.shape, mask.dtype) != ((self.num_envs,), np.bool_):
            raise GuinoteError(
                f"reset_mask must be a NumPy array of {self.num_envs} booleans, not {brief(mask)}"
            )
        return np.flatnonzero(mask)

    def step(self, actions: ArrayLike) -> tuple[Observation, Floats, Flags, Flags, dict[str, Any]]:
        numbers = read_actions(actions, self.num_envs)
        observation, rewards = self._core.step(numbers, "environment {row}: ")
        if self.render_mode == "human":
            self.render()
        return observation, rewards, self._core.ended.copy(), self._core.truncated.copy(), {}

    def action_masks(self) -> Bytes:
        return self._core.action_masks()

    def render(self) -> Any:
        frames = tuple(self._core.render(row) for row in range(self.num_envs))
        return frames if self.render_mode in ("ansi", "rgb_array") else None
