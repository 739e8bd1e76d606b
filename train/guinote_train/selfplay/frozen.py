"""An agent that does not learn, in one seat of many hands."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.team import choice_of
from guinote_env import Agent, Views
from guinote_env.batch.asking import batch_choices, fresh_copy
from guinote_env.lowlevel import Ints
from guinote_env.text.names import action_number


class FrozenAgent:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        # An agent that has only `act` may keep notes: by row and seat, it has a copy for the hand.
        self._copies: dict[int, dict[int, Agent]] = {}

    def choose(self, views: Views, rows: Ints, seeds: Ints) -> Ints:
        """A legal action for each view. `rows` tell the hands apart."""
        if hasattr(self._agent, "act_batch"):
            return batch_choices(self._agent, views, seeds)
        actions = []
        for view, row, seed in zip(views, rows.tolist(), seeds.tolist(), strict=True):
            copies = self._copies.setdefault(row, {})
            if view.seat not in copies:
                copies[view.seat] = fresh_copy(self._agent, seed)
            actions.append(action_number(choice_of(copies[view.seat], view)))
        return np.array(actions, np.int64)

    def forget(self, done: NDArray[np.bool_]) -> None:
        for row in np.flatnonzero(done).tolist() if self._copies else ():
            self._copies.pop(row, None)
