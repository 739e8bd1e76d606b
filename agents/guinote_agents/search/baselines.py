"""Search without a network: what a trained policy has to beat."""

from abc import abstractmethod

import numpy as np

from guinote_agents.search.kernels import ismcts_v1, pimc_v1
from guinote_agents.search.kernels.solver import new_solver
from guinote_agents.search.vuelta import vuelta_chances
from guinote_env import Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.lowlevel import ACTIONS, NONE, Ints, States, by_table
from guinote_env.support.errors import whole_number
from guinote_env.support.stopping import in_parts

MAX_BUDGET = 10**6
_PART = 2048  # worlds or iterations in one call of a kernel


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
        actions = np.array([pimc_v1.obvious_action(views, row) for row in range(len(views))])
        for row in np.flatnonzero(actions == NONE).tolist():
            totals = np.zeros(ACTIONS)
            for part in in_parts(self._budget, _PART):
                actions[row] = pimc_v1.try_worlds(
                    solver, views, row, seeds[row], part.start, part.stop, totals
                )
        return actions


class IsmctsAgent(SearchAgent):
    """Grows one tree of cards over many sampled worlds."""

    name = "ismcts-v1"

    def __init__(self, seed: int | None = None, iterations: int = 2000) -> None:
        super().__init__(seed)
        self._set_budget("iterations", iterations, 2000)

    def _search(self, players: int, deck: int, views: States, seeds: Ints) -> Ints:
        chances, tree = vuelta_chances(players, deck), ismcts_v1.new_tree(self._budget)
        actions = np.array([ismcts_v1.obvious_action(views, row) for row in range(len(views))])
        for row in np.flatnonzero(actions == NONE).tolist():
            for part in in_parts(self._budget, _PART):
                actions[row] = ismcts_v1.grow_tree(
                    chances, views, row, seeds[row], part.start, part.stop, tree
                )
        return actions
