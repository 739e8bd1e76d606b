"""A rollout's line of play to the end of its deal. The solver gives only the ending's value."""

import numpy as np

from guinote_agents.policy.agent import Policy
from guinote_agents.search.kernels.rollouts import advance_rollouts, score_rollouts, start_rollouts
from guinote_agents.search.kernels.solver import Solver
from guinote_env.lowlevel import ACTIONS, Floats, States, bit_indices, new_states, views_from


def play_to_the_end(
    policy: Policy, solver: Solver, worlds: States, action: int, exact_cards: int
) -> States:
    """Each world after that action, played as `roll_out` values it.

    Where that solves the ending, the policy chooses among the perfect actions.
    """
    size, vuelta = len(worlds), int(worlds["vuelta"][0])
    states, views = new_states(size), new_states(size)
    start_rollouts(worlds, 1 << action, states)
    for solved_cards in (exact_cards, 0):
        rows, preferences = np.arange(size), np.empty((0, ACTIONS), np.float32)
        while waiting := advance_rollouts(states, rows, preferences, vuelta, solved_cards, views):
            rows = rows[:waiting]
            preferences = policy.batch_probabilities(views_from(views[:waiting]), greedy=True)
            if not solved_cards:
                values = _values(solver, worlds, states[rows])
                preferences = np.where(
                    values == values.max(1)[:, None], preferences, np.float32(-1)
                )
    return states


def _values(solver: Solver, worlds: States, states: States) -> Floats:
    """Of each legal action, for its mover."""
    values = np.full((len(states), ACTIONS), -np.inf, np.float32)
    signs = np.where((states["mover"] - worlds["mover"][0]) % 2, -1, 1)
    for action in bit_indices(int(np.bitwise_or.reduce(states["legal"]))):
        rows = np.flatnonzero(states["legal"] >> action & 1)
        after, solved = new_states(len(rows)), np.empty((len(rows), 1))
        start_rollouts(states[rows], 1 << action, after)
        score_rollouts(solver, worlds, 1, after, solved)
        values[rows, action] = signs[rows] * solved[:, 0]
    return values
