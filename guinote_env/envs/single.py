"""The Gymnasium environment: one seat, with agents in the others."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.state import NONE, Bytes
from guinote_env.envs.one_seat import SEAT_OPTIONS, FreshUnlessSeeded, OneSeat, Player, checked_seed
from guinote_env.envs.settings import METADATA, Observation, Settings, not_started, with_way_out
from guinote_env.game.hand import Game
from guinote_env.game.rules import Rules
from guinote_env.support.errors import IllegalAction
from guinote_env.text.names import action_number


class GuinoteEnv(FreshUnlessSeeded, gymnasium.Env[Observation, Any]):
    """docs/environments.md lists the options."""

    metadata = METADATA.copy()

    def __init__(
        self,
        rules: Rules | None = None,
        *,
        opponent: Player | None = None,
        partner: Player | None = None,
        seat: int = 0,
        skip_forced: bool = False,
        **options: Any,
    ) -> None:
        settings = Settings.read(rules, options, SEAT_OPTIONS)
        self._core = OneSeat(settings, 1, seat, opponent, partner, skip_forced)
        self.rules = settings.rules
        self.render_mode = settings.render_mode
        self.observation_space = settings.observation_space()  # type: ignore[assignment]
        self.action_space = spaces.Discrete(ACTIONS)

    @property
    def game(self) -> Game:
        """A copy of the hand in play, with all its cards."""
        return self._core.game(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=checked_seed(seed))
        self._is_seeded |= seed is not None
        return self._only_row(self._core.reset(self.np_random, options)), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._core.ended[0]:
            raise not_started()
        try:
            number = action_number(action)
        except IllegalAction as error:
            if self._core.settings.on_illegal == "raise":
                raise with_way_out(error) from None
            number = NONE
        observation, rewards = self._core.step(np.array([number], np.int64), "")
        return self._only_row(observation), rewards.item(), self._core.ended.item(), False, {}

    def _only_row(self, observation: Observation) -> Observation:
        if self.render_mode == "human":
            self.render()
        return {key: rows[0] for key, rows in observation.items()}

    def action_masks(self) -> Bytes:
        return self._core.action_masks()[0]

    def render(self) -> Any:
        return self._core.render(0)
