"""The steps of playing worlds out and solving their endings. The policy is asked between them."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import best_action
from guinote_agents.search.kernels import kernel
from guinote_agents.search.kernels.endings import deal_has_ended, value_for
from guinote_agents.search.kernels.solver import Solver, is_solvable, solve
from guinote_env.lowlevel import (
    Floats,
    Ints,
    States,
    apply,
    count,
    erase_rows,
    lowest,
    nth,
    sound_actions,
)


@kernel
def start_rollouts(worlds: States, actions: int, states: States) -> None:
    """Write each world after each of the actions."""
    width = count(actions)
    for row in range(len(states)):
        states[row] = worlds[row // width]
        apply(states[row], nth(actions, row % width))


@kernel
def advance_rollouts(
    states: States, rows: Ints, probabilities: Floats, vuelta: int, exact_cards: int, views: States
) -> int:
    """Play the likeliest action in the rows that have probabilities, then all that is forced.

    Returns how many now wait for a choice. They move to the front of `rows`, and their movers'
    views are written.
    """
    waiting = 0
    for index, row in enumerate(rows):
        state = states[row]
        if index < len(probabilities):
            apply(state, best_action(probabilities[index], sound_actions(state)))
        while not deal_has_ended(state, vuelta) and not is_solvable(state, exact_cards):
            if count(sound_actions(state)) > 1:
                rows[waiting] = row
                waiting += 1
                break
            apply(state, lowest(sound_actions(state)))
    erase_rows(states, rows[:waiting], views)
    return waiting


@kernel
def score_rollouts(
    solver: Solver, worlds: States, actions: int, states: States, values: NDArray[np.float64]
) -> None:
    """Write the first mover's chance of winning, by world and action."""
    seat, vuelta, width = worlds[0].mover, worlds[0].vuelta, count(actions)
    for row in range(len(states)):
        value = value_for(seat, solve(solver, states, row, vuelta))
        values[row // width, nth(actions, row % width)] = value
