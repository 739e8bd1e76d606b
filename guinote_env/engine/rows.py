"""Kernels over the rows of an array of hands, each of which starts afresh when it ends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote_env.engine.chance import derive, pick
from guinote_env.engine.episode import deal_first_hand
from guinote_env.engine.jit import kernel
from guinote_env.engine.knowledge import erase
from guinote_env.engine.observation_v1 import (
    seat_in_focus,
    write_full_state,
    write_history,
    write_mask,
    write_observation,
)
from guinote_env.engine.play import allows, apply, chosen_action, skip_forced_turns, start_hand
from guinote_env.engine.sharing import claim, finish
from guinote_env.engine.state import NONE, OVER, Bytes, Floats, Ints, State, States


@kernel
def deal_rows(states: States, keys: Ints, rows: Ints) -> None:
    for row in rows:
        deal_next(states[row], keys, row)


@kernel
def first_illegal(legal: Ints, actions: Ints) -> int:
    """The first row whose action is illegal, or NONE. A finished hand ignores its action."""
    for row in range(len(legal)):
        if legal[row] != 0 and not allows(legal[row], actions[row]):
            return row
    return NONE


@kernel.inline
def random_action(legal: Ints, key: int, row: int) -> int:
    return pick(derive(key, row), legal[row]) if legal[row] else NONE


@kernel
def pick_actions(legal: Ints, key: int) -> Ints:
    actions = np.empty(len(legal), np.int64)
    for row in range(len(legal)):
        actions[row] = random_action(legal, key, row)
    return actions


@kernel.inline
def deal_next(state: State, keys: Ints, row: int) -> None:
    keys[row] = derive(keys[row], -2)
    deal_first_hand(state, keys[row])


@kernel.inline
def step_block(
    start: int,
    stop: int,
    moves: bool,
    actions: Ints,
    states: States,
    keys: Ints,
    legal: Ints,
    skip_forced: bool,
    autoreset: bool,
    reward_points: bool,
    observation: Bytes,
    mask: Bytes,
    to_move: Bytes,
    reward: Floats,
    done: NDArray[np.bool_],
    points: NDArray[np.int16],
    full_state: Bytes,
    history: Bytes,
) -> None:
    """Apply checked actions and write the results. NONE and an empty array stand for "none".

    The loop is in here, since Numba counts a reference to each array at every call.
    """
    for row in range(start, stop):
        state = states[row]
        ended = False
        if moves and actions[row] != NONE and state.phase != OVER:
            apply(state, actions[row])
            if skip_forced:
                skip_forced_turns(state)
            ended = state.phase == OVER
        payoff = 0
        if ended:
            payoff = state.points[0] - state.points[1] if reward_points else 1 - 2 * state.winner
        reward[row, 0], reward[row, 1] = payoff, -payoff
        points[row, 0], points[row, 1] = state.points[0], state.points[1]
        done[row] = state.phase == OVER
        if ended and autoreset:
            deal_next(state, keys, row)

        legal[row] = state.legal
        to_move[row] = state.mover
        seat = seat_in_focus(state)
        write_observation(state, seat, observation[row])
        write_mask(state, seat, mask[row])
        if len(full_state):
            write_full_state(state, full_state[row])
        if len(history):
            write_history(state, seat, history[row])


@kernel
def step_rows(counters: Ints, waits: bool, actions: Ints, states: States, *arguments: Any) -> None:
    stepped = 0
    while True:
        start, stop = claim(counters, len(states))
        if start == stop:
            break
        step_block(start, stop, len(actions) > 0, actions, states, *arguments)
        stepped += stop - start
    finish(counters, stepped, len(states), waits)


@kernel
def copy_rows(source: States, source_rows: Ints, target: States, target_rows: Ints) -> None:
    for index in range(len(target_rows)):
        target[target_rows[index]] = source[source_rows[index]]


@kernel
def advance_rows(states: States, actions: Ints) -> None:
    """Apply a legal action to each row, and then all that is forced."""
    for row in range(len(states)):
        apply(states[row], actions[row])
        skip_forced_turns(states[row])


@kernel.linked
def erase_rows(states: States, rows: Ints, views: States) -> None:
    """The mover's view of each row."""
    for index, row in enumerate(rows):
        erase(states, row, seat_in_focus(states[row]), views, index)


@kernel
def observe_views(views: States, observation: Bytes) -> None:
    for row in range(len(views)):
        write_observation(views[row], views[row].seat, observation[row])


@kernel
def mask_views(views: States, mask: Bytes) -> None:
    for row in range(len(views)):
        write_mask(views[row], views[row].seat, mask[row])


@kernel
def write_full_states(states: States, rows: Ints, full_state: Bytes) -> None:
    for index, row in enumerate(rows):
        write_full_state(states[row], full_state[index])


@kernel
def list_histories(views: States, history: Bytes) -> None:
    for row in range(len(views)):
        write_history(views[row], views[row].seat, history[row])


@kernel
def list_actions(states: States, actions: Bytes) -> None:
    """Write each row's actions so far, padded with NONE."""
    actions[:] = NONE
    for row in range(len(states)):
        length = 0
        for index in range(states[row].log_length):
            actions[row, length] = chosen_action(states[row], index)
            length += actions[row, length] != NONE


@kernel
def unfold_rows(states: States, rows: Ints, actions: Ints, turns: States) -> None:
    """Write the state before each action. `rows` rises, and names the hand that each one is of."""
    for index, row in enumerate(rows):
        if index == 0 or rows[index - 1] != row:
            turns[index] = states[row]
            start_hand(turns[index], states[row].first_leader)
        else:
            turns[index] = turns[index - 1]
            apply(turns[index], actions[index - 1])


@kernel
def replay_rows(states: States, leaders: Bytes, actions: Bytes) -> int:
    """Return the first row with an illegal action, or NONE."""
    for row in range(len(states)):
        start_hand(states[row], leaders[row])
        for action in actions[row]:
            if action == NONE:
                break
            if not allows(states[row].legal, action):
                return row
            apply(states[row], action)
    return NONE
