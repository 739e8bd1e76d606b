"""Search without a network: what a trained policy has to beat."""

from abc import abstractmethod

import numpy as np

from guinote_agents.search.kernels.ismcts_v1 import ismcts_actions
from guinote_agents.search.kernels.pimc_v1 import pimc_actions
from guinote_agents.search.kernels.solver import new_solver
from guinote_agents.search.vuelta import vuelta_chances
from guinote_env import Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.lowlevel import Ints, States, by_table
from guinote_env.support.errors import whole_number

MAX_BUDGET = 10**6


class SearchAgent(CompiledAgent):
    is_slow = True

    def _set_budget(self, name: str, value: int, default: int) -> None:
        self._budget = whole_number(name, value, 1, MAX_BUDGET)
        if value != default:
            self._note_option(name, value)

    def _note_option(self, name: str, value: object) -> None:
        self.name += f"{',' if ':' in self.name else ':'}{name}={value}"

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        actions = np.empty(len(views), np.int64)
        for players, deck, rows, states in by_table(views):
            actions[rows] = self._search(players, deck, states, seeds[rows])
        return actions

    @abstractmethod
    def _search(self, players: int, deck: int, views: States, seeds: Ints) -> Ints: ...


class PimcAgent(SearchAgent):
    """Plays each card out in sampled worlds with the heuristic, and solves their endings."""

    name = "pimc-v1"

    def __init__(self, seed: int | None = None, worlds: int = 100) -> None:
        super().__init__(seed)
        self._set_budget("worlds", worlds, 100)

    def _search(self, players: int, deck: int, views: States, seeds: Ints) -> Ints:
        solver = new_solver(vuelta_chances(players, deck))
        return pimc_actions(solver, views, seeds, self._budget)


class IsmctsAgent(SearchAgent):
    """Grows one tree of cards over many sampled worlds."""

    name = "ismcts-v1"

    def __init__(self, seed: int | None = None, iterations: int = 2000) -> None:
        super().__init__(seed)
        self._set_budget("iterations", iterations, 2000)

    def _search(self, players: int, deck: int, views: States, seeds: Ints) -> Ints:
        return ismcts_actions(vuelta_chances(players, deck), views, seeds, self._budget)
