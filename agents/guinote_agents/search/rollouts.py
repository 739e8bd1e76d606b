"""Playing worlds out with a policy in every seat."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.policy.agent import Policy
from guinote_agents.search.kernels.rollouts import advance_rollouts, score_rollouts, start_rollouts
from guinote_agents.search.kernels.solver import Solver
from guinote_env.lowlevel import ACTIONS, States, new_states, views_from


def roll_out(
    policy: Policy,
    solver: Solver,
    worlds: States,
    actions: list[int],
    exact_cards: int,
    values: NDArray[np.float64],
) -> int:
    """Write the mover's chance after each action in each world.

    Returns the effort: how many views the policy was asked about.
    """
    size, action_set = len(worlds) * len(actions), sum(1 << action for action in actions)
    states, views, rows = new_states(size), new_states(size), np.arange(size)
    start_rollouts(worlds, action_set, states)
    vuelta, probabilities, effort = int(worlds["vuelta"][0]), np.empty((0, ACTIONS), np.float32), 0
    while waiting := advance_rollouts(states, rows, probabilities, vuelta, exact_cards, views):
        probabilities = policy.batch_probabilities(views_from(views[:waiting]), greedy=True)
        rows, effort = rows[:waiting], effort + waiting
    score_rollouts(solver, worlds, action_set, states, values)
    return effort
