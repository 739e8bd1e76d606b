"""The PettingZoo environment: every seat, turn by turn."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from guinote_env.engine import single
from guinote_env.engine.cards import ACTIONS, CARDS
from guinote_env.engine.chance import derive
from guinote_env.engine.observation_v1 import HISTORY_SHAPE, OBSERVATION_SIZE, STATE_SIZE
from guinote_env.engine.seated import FORFEIT_POINTS
from guinote_env.engine.state import NONE, Bytes
from guinote_env.envs.settings import (
    METADATA,
    Observation,
    Settings,
    not_started,
    score_of,
    with_way_out,
)
from guinote_env.game.hand import Game
from guinote_env.game.match import Match
from guinote_env.game.rules import Rules
from guinote_env.records.record import Record
from guinote_env.records.storage import append_records
from guinote_env.support.errors import IllegalAction, one_of
from guinote_env.support.seeds import key_from

_INT8 = np.dtype(np.int8)


class GuinoteAEC(AECEnv):  # type: ignore[misc]
    """docs/environments.md lists the options. It needs no wrappers: it checks its own input."""

    metadata: ClassVar[dict[str, Any]] = METADATA | {"is_parallelizable": False}

    def __init__(self, rules: Rules | None = None, **options: Any) -> None:
        self._settings = Settings.read(rules, options)
        self.rules = self._settings.rules
        self.render_mode = self._settings.render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {name: self._settings.observation_space() for name in self._seats}
        self.action_spaces: dict[str, Any] = {
            name: spaces.Discrete(ACTIONS) for name in self._seats
        }
        self.state_space = spaces.Box(0, CARDS, (STATE_SIZE,), np.int8)
        self.agents: list[str] = []
        self._key: int | None = None  # until it is seeded, so that copies deal other cards
        self._game: Game | None = None
        self._match: Match | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def game(self) -> Game:
        """A copy of the hand in play, with all its cards."""
        return self._started().copy()

    def _started(self) -> Game:
        if self._game is None:
            raise not_started()
        return self._game

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        is_seeded = seed is not None or self._key is not None
        key = derive(self._key, -2) if seed is None and self._key is not None else key_from(seed)
        self._game = game = self._settings.opening(key, options)
        self._key = key if is_seeded else None
        if self._settings.episode == "match":
            self._match = Match(self.rules, key)
            self._match._games[0] = game
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._is_over = self._has_paid = False
        self.agent_selection = self.agents[game._state["mover"].item()]
        if self.render_mode == "human":
            self.render()

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise not_started()
        return super().last(observe)

    def observe(self, agent: str) -> Observation:
        hand = self._started()._state
        seat = self._seats.get(agent)
        if seat is None:
            seat = self._seats[one_of("agent", agent, self._seats)]
        observation, mask = np.empty(OBSERVATION_SIZE, _INT8), np.empty(ACTIONS, _INT8)
        single.observe(hand, seat, observation, mask)
        if self._is_over:
            mask[:] = 0
        parts = {"observation": observation, "action_mask": mask}
        if self._settings.history:
            parts["history"] = np.empty(HISTORY_SHAPE, _INT8)
            single.history(hand, seat, parts["history"])
        if self._match is not None:
            parts["score"] = score_of(self._match._score, seat)[0]
        return parts

    def state(self) -> Bytes:
        """The full state, for a centralised critic."""
        full_state = np.empty(STATE_SIZE, _INT8)
        single.full_state(self._started()._state, full_state)
        return full_state

    def step(self, action: Any) -> None:
        game = self._game
        if game is None or not self.agents:
            raise not_started()
        if self._is_over:
            self._was_dead_step(action)
            return
        agent = self.agent_selection
        try:
            mover = game._apply(action)
        except IllegalAction as error:
            if self._settings.on_illegal == "raise":
                raise with_way_out(error) from None
            mover = None
        self._cumulative_rewards[agent] = 0.0
        if self._has_paid:
            self.rewards, self._has_paid = dict.fromkeys(self.agents, 0.0), False
        if mover is None:
            loser = self._seats[agent] % 2
            self._pay(FORFEIT_POINTS if loser else -FORFEIT_POINTS, 1 - loser)
        elif mover == NONE:
            self._close_hand(game)
        else:
            self.agent_selection = self.possible_agents[mover]
        if self.render_mode == "human":
            self.render()

    def _close_hand(self, game: Game) -> None:
        winner = game.winner
        if self._match is not None:
            self._match._move_on()
            self._game, winner = self._match._games[-1], self._match.winner
            if winner is None:
                self.agent_selection = self.possible_agents[self._game.leader]
        self._pay(game.points[0] - game.points[1], winner)

    def _pay(self, margin: int, winner: int | None) -> None:
        """Reward a hand that side 0 won by `margin`, and end the episode if it has a winner."""
        outcome = 0 if winner is None else 1 - 2 * winner
        earned = margin if self._settings.reward == "points" else outcome
        self.rewards = {
            agent: float(-earned if seat % 2 else earned) for agent, seat in self._seats.items()
        }
        self._accumulate_rewards()
        self._has_paid = True
        if winner is not None:
            self._is_over = True
            self.terminations = dict.fromkeys(self.agents, True)
            if self._settings.record is not None:
                record = Record(self._match or self._started(), self.possible_agents)
                append_records(self._settings.record, record)

    def render(self) -> Any:
        score = None if self._match is None else self._match._score[0]
        return self._settings.show(self._started(), range(self.rules.players), score)

    def close(self) -> None:
        """There is nothing to release."""
