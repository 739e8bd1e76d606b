"""The Gymnasium environment, natively vectorised."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from guinote_env.batch.batch import MAX_SIZE, read_actions
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.state import Bytes, Floats
from guinote_env.envs.one_seat import OneSeat, draw_keys
from guinote_env.envs.settings import METADATA, Observation, Settings
from guinote_env.game.agent import Agent
from guinote_env.game.rules import Rules
from guinote_env.support.errors import GuinoteError, whole_number

Flags = NDArray[np.bool_]


class GuinoteVectorEnv(VectorEnv[Observation, Any, Any]):
    """An episode's last step returns its final observation. The next step starts a new one."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | None = None,
        *,
        opponent: Agent | None = None,
        partner: Agent | None = None,
        seat: int = 0,
        skip_forced: bool = False,
        **options: Any,
    ) -> None:
        settings = Settings.read(rules, options)
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_SIZE)
        self._core = OneSeat(settings, self.num_envs, seat, opponent, partner, skip_forced)
        self.rules = settings.rules
        self.render_mode = settings.render_mode
        self.single_observation_space = settings.observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise GuinoteError("episodes restart by themselves at the next step: drop reset_mask")
        super().reset(seed=seed)
        observation = self._core.reset(*draw_keys(self.np_random, self.num_envs), options)
        if self.render_mode == "human":
            self.render()
        return observation, {}

    def step(self, actions: ArrayLike) -> tuple[Observation, Floats, Flags, Flags, dict[str, Any]]:
        numbers = read_actions(actions, self.num_envs)
        observation, rewards = self._core.step(numbers, "environment {row}: ")
        if self.render_mode == "human":
            self.render()
        return observation, rewards, self._core.ended.copy(), np.zeros(self.num_envs, np.bool_), {}

    def action_masks(self) -> Bytes:
        return self._core.action_masks()

    def render(self) -> Any:
        frames = tuple(self._core.render(row) for row in range(self.num_envs))
        return frames if self.render_mode in ("ansi", "rgb_array") else None
