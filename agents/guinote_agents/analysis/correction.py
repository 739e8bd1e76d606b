"""Taking the mover's optimism out of a trial."""

import math

from guinote_agents.policy.agent import Policy
from guinote_agents.search.kernels.solver import Solver
from guinote_agents.search.trial import Estimate, Trial
from guinote_env.lowlevel import States

# In log-odds. docs/analysis.md says how it was measured.
_OPTIMISM_PER_TRICK = 0.032


class CorrectedTrial(Trial):
    """Allows for the plays that are too far back to be weighed.

    A lone opponent has kept his best cards trick after trick, so he holds more than the worlds
    give him. All the actions' odds are divided alike, which keeps their order and any certainty.
    """

    def __init__(self, policy: Policy, solver: Solver, view: States, key: int, size: int) -> None:
        super().__init__(policy, solver, view, key, size)
        applies = view["players"].item() == 2 and not self.is_exact
        self._optimism = math.exp(_OPTIMISM_PER_TRICK * view["tricks_done"].item() * applies)

    def chance(self, action: int) -> Estimate:
        mean, error = super().chance(action)
        return Estimate(mean / self._divisor(action), error * self._slope(action, action))

    def gain(self, action: int, over: int) -> Estimate:
        (mean, error), slope = super().gain(action, over), self._slope(action, over)
        return Estimate(mean * slope, error * slope)

    def _divisor(self, action: int) -> float:
        return 1 + (self._optimism - 1) * (1 - super().chance(action).mean)

    def _slope(self, action: int, other: int) -> float:
        """The factor by which the correction stretches the gap between their chances."""
        return self._optimism / (self._divisor(action) * self._divisor(other))
