"""One hand of self-play, from one real choice to the next. A GPU runs `play_row` too."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.heuristic_v1 import heuristic_action
from guinote_env.lowlevel import (
    NONE,
    OVER,
    Bytes,
    Floats,
    Ints,
    State,
    States,
    allows,
    apply,
    count,
    deal_next,
    derive,
    lowest,
    random_bot_action,
    seat_in_focus,
    write_full_state,
    write_history,
    write_mask,
)
from guinote_train.kernels import kernel

# Who holds a seat. The two bots play in this kernel, and a hand waits for anybody else.
LEARNER, HEURISTIC, RANDOM, FIRST_FROZEN = range(4)
WAIT = -2  # in place of an action: leave this hand and its arrays alone


@kernel.inline
def _automatic_action(state: State, holder: int, seed: int) -> int:
    if count(state.legal) == 1:
        return lowest(state.legal)
    if holder == HEURISTIC:
        return heuristic_action(state)
    return random_bot_action(state, seed) if holder == RANDOM else NONE


@kernel.inline
def play_row(
    row: int,
    autoreset: bool,
    actions: Ints,
    states: States,
    deal_keys: Ints,
    seeds: Ints,
    holders: Bytes,
    rewards: Floats,
    done: NDArray[np.bool_],
    mover: Ints,
    holder: Bytes,
    mask: Bytes,
    full_state: Bytes,
    history: Bytes,
) -> None:
    """Apply the action, if it is not NONE, and play on. Side 0's rewards are added up."""
    state, action = states[row], actions[row]
    if action == WAIT:
        return
    while autoreset or state.phase != OVER:
        if state.phase == OVER:
            deal_next(state, deal_keys, row)
        seeds[row] = derive(seeds[row], 0)
        if not allows(state.legal, action):
            action = _automatic_action(state, holders[row, state.mover], seeds[row])
        if action == NONE:
            break
        lead = state.points[0] - state.points[1]
        apply(state, action)
        action = NONE
        rewards[row, 1] += state.points[0] - state.points[1] - lead
        if state.phase == OVER:
            rewards[row, 0] += 1 - 2 * state.winner
            done[row] = True

    seat = mover[row] = seat_in_focus(state)
    holder[row] = NONE if state.phase == OVER else holders[row, seat]
    write_mask(state, seat, mask[row])
    write_full_state(state, full_state[row])
    if history.shape[1]:
        write_history(state, seat, history[row])


@kernel
def play_rows(autoreset: bool, actions: Ints, *arrays: Any) -> None:
    for row in range(len(actions)):
        play_row(row, autoreset, actions, *arrays)
