"""One decision's actions, tried in the same likely worlds. The expert and the reviews share it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.policy.agent import Policy
from guinote_agents.search.beliefs import PROPOSALS, believed_candidates, weigh
from guinote_agents.search.kernels.beliefs import resample
from guinote_agents.search.kernels.sampling import copy_with_new_stocks, hides_nothing
from guinote_agents.search.kernels.solver import Solver
from guinote_agents.search.lines import play_to_the_end
from guinote_agents.search.rollouts import roll_out
from guinote_env.lowlevel import ACTIONS, States, derive, new_states
from guinote_env.support.memory import check_memory
from guinote_env.support.stopping import stop_if_asked

# By players. Solving earlier than this would play four hands as if they were all face up.
_EXACT_CARDS = {2: 12, 4: 8}
# For each world that is played out.
_CANDIDATES, _WEIGHING_EFFORT = 3, 16
_FEWEST = 0.1  # the effective sample size that weighing must leave


class Estimate(NamedTuple):
    mean: float
    error: float  # standard


class Trial:
    """`policy` plays and weighs. The worlds come from the belief of `believer`."""

    def __init__(
        self, policy: Policy, believer: Policy, solver: Solver, view: States, key: int, size: int
    ) -> None:
        self._policy, self._solver = policy, solver
        self._exact_cards = _EXACT_CARDS[view["players"].item()]
        self.is_exact = hides_nothing(view[0])
        self.size = 1 if self.is_exact else size
        self.played = self.effort = 0
        each = (_CANDIDATES + 1) * view.itemsize + 8 * (ACTIONS + (3 + 4 * PROPOSALS) * _CANDIDATES)
        check_memory(self.size * each, f"a search of {size:,} worlds", "lower `worlds`")
        self._values = np.empty((self.size, ACTIONS))

        candidates = believed_candidates(believer, view, _CANDIDATES * self.size, derive(key, 0))
        effort = 0 if self.is_exact else _WEIGHING_EFFORT * size
        weights = weigh(
            policy, candidates, view["seat"].item(), derive(key, 1), effort, _FEWEST * size
        )
        self._sources, self._worlds = resample(weights, self.size), new_states(self.size)
        copy_with_new_stocks(candidates.worlds, self._sources, self._worlds, derive(key, 2))

    def play(self, actions: list[int], worlds: int) -> None:
        """Try these actions in so many more worlds. An action that is left out once stays out."""
        stop_if_asked()
        these = slice(self.played, min(self.played + worlds, self.size))
        self.effort += roll_out(
            *(self._policy, self._solver, self._worlds[these]),
            *(actions, self._exact_cards, self._values[these]),
        )
        self.played = these.stop

    def play_to_the_end(self, action: int) -> States:
        """The worlds that were played, at the end of the deal after that action."""
        stop_if_asked()
        worlds = self._worlds[: self.played]
        return play_to_the_end(self._policy, self._solver, worlds, action, self._exact_cards)

    @property
    def distinct(self) -> int:
        """How many candidates the worlds that were played are copies of."""
        return len(np.unique(self._sources[: self.played]))

    def chance(self, action: int) -> Estimate:
        return self.estimate(self._values[: self.played, action])

    def gain(self, action: int, over: int) -> Estimate:
        """World by world, which cancels most of the luck."""
        values = self._values[: self.played]
        return self.estimate(values[:, action] - values[:, over])

    def clear_best(self, actions: list[int], usual: int, caution: float) -> int:
        """`usual`, unless another action beats it by more than `caution` standard errors."""
        gains = {action: self.gain(action, usual) for action in (usual, *actions)}
        return max(gains, key=lambda action: gains[action].mean - caution * gains[action].error)

    def estimate(self, values: NDArray[np.float64]) -> Estimate:
        """Of the mean of a figure that each world has."""
        # Copies of one candidate share the hidden hands, so their deviations add up as one.
        mean = values.sum() / len(values)
        sources = self._sources[: len(values)]
        # A jackknife: how far the mean moves without each candidate.
        others = np.maximum(1, len(values) - np.bincount(sources))
        moves = np.bincount(sources, values - mean) / others
        return Estimate(float(mean), float(np.sqrt(moves @ moves)))
