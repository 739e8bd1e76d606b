"""A policy that plays at every table, as one `Policy` for each number of players."""

from abc import abstractmethod

import numpy as np

from guinote_agents.policy.agent import Policy
from guinote_agents.policy.belief import Holders
from guinote_env import View, Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.game.views import check_view
from guinote_env.lowlevel import Ints, by_table, views_from


class AnyTablePolicy(CompiledAgent):
    @abstractmethod
    def for_players(self, players: int) -> Policy: ...

    def probabilities(self, view: View) -> dict[str, float]:
        return self.for_players(check_view(view).rules.players).probabilities(view)

    def win_chance(self, view: View) -> float:
        return self.for_players(check_view(view).rules.players).win_chance(view)

    def belief(self, view: View) -> Holders:
        return self.for_players(check_view(view).rules.players).belief(view)

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        actions = np.empty(len(views), np.int64)
        for players, _, rows, states in by_table(views):
            actions[rows] = self.for_players(players).choose_unchecked(
                views_from(states), seeds[rows]
            )
        return actions
