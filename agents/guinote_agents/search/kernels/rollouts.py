"""Playing worlds out with a policy in every seat, and solving their endings."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import Network, best_action, predict
from guinote_agents.search.kernels import kernel
from guinote_agents.search.kernels.endings import deal_has_ended, value_for
from guinote_agents.search.kernels.sampling import room_for
from guinote_agents.search.kernels.solver import Solver, is_solvable, solve
from guinote_env.lowlevel import States, apply, count, lowest, nth, sound_actions


@kernel.merged
def _play_out(network: Network, states: States, vuelta: int, exact_cards: int) -> int:
    """Move all the states on to their endings together. Return how often the network ran."""
    rows, waiting, effort = np.arange(len(states)), len(states), 0
    while waiting:
        found = 0
        for row in rows[:waiting]:
            state = states[row]
            while not deal_has_ended(state, vuelta) and not is_solvable(state, exact_cards):
                if count(sound_actions(state)) > 1:
                    rows[found] = row
                    found += 1
                    break
                apply(state, lowest(sound_actions(state)))
        logits = predict(network, states, rows[:found])
        for index, row in enumerate(rows[:found]):
            apply(states[row], best_action(logits[index], sound_actions(states[row])))
        waiting, effort = found, effort + found
    return effort


@kernel
def try_actions(
    network: Network,
    solver: Solver,
    worlds: States,
    actions: int,
    exact_cards: int,
    values: NDArray[np.float64],
) -> int:
    """Write the mover's chance after each action in each world, and return the effort."""
    seat, vuelta, width = worlds[0].mover, worlds[0].vuelta, count(actions)
    states = room_for(worlds, len(worlds) * width)
    for row in range(len(states)):
        states[row] = worlds[row // width]
        apply(states[row], nth(actions, row % width))
    effort = _play_out(network, states, vuelta, exact_cards)
    for row in range(len(states)):
        value = value_for(seat, solve(solver, states, row, vuelta))
        values[row // width, nth(actions, row % width)] = value
    return effort
