"""Perfect-information Monte Carlo. A published baseline: its play never changes."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.heuristic_v1 import heuristic_action
from guinote_agents.search.kernels import kernel
from guinote_agents.search.kernels.endings import deal_has_ended, value_for
from guinote_agents.search.kernels.sampling import draw_world, empty_states, hides_nothing
from guinote_agents.search.kernels.solver import Solver, is_solvable, solve
from guinote_env.lowlevel import (
    ACTIONS,
    CARDS,
    NONE,
    States,
    apply,
    count,
    derive,
    has,
    sound_actions,
)

Totals = NDArray[np.float64]

_ENDING = 12  # cards left, from which a position is solved whole
_EXACT_TRICKS = 2  # at the end of a rollout from any earlier position


@kernel.inline
def play_out(solver: Solver, worlds: States, row: int, vuelta: int, exact_cards: int) -> float:
    """Follow the heuristic until `exact_cards` are left, then solve. It uses the world up."""
    state = worlds[row]
    while not deal_has_ended(state, vuelta) and not is_solvable(state, exact_cards):
        apply(state, heuristic_action(state))
    return solve(solver, worlds, row, vuelta)


@kernel
def obvious_action(views: States, row: int) -> int:
    """NONE where it takes a search."""
    view = views[row]
    usual = heuristic_action(view)
    if count(sound_actions(view)) == 1 or (usual >= CARDS and not hides_nothing(view)):
        return usual
    return NONE


@kernel
def try_worlds(
    solver: Solver, views: States, row: int, key: int, start: int, stop: int, totals: Totals
) -> int:
    """Add each action's values in these worlds to `totals`, and return the best so far."""
    view = views[row]
    actions, best = sound_actions(view), heuristic_action(view)
    exact_cards = _ENDING if is_solvable(view, _ENDING) else _EXACT_TRICKS * view.players
    buffer = empty_states(views, 2)
    for world in range(start, 1 if hides_nothing(view) else stop):
        draw_world(views, row, buffer, 0, derive(key, world))
        for action in range(ACTIONS):
            if has(actions, action):
                buffer[1] = buffer[0]
                apply(buffer[1], action)
                value = play_out(solver, buffer, 1, view.vuelta, exact_cards)
                totals[action] += value_for(view.seat, value)
    for action in range(ACTIONS):
        if has(actions, action) and totals[action] > totals[best]:
            best = action
    return best
