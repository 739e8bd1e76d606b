"""The work on experience that is not the networks': inputs, sampling and advantages."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import draw_action, softmax
from guinote_agents.kernels.network import pack_inputs
from guinote_env.lowlevel import (
    ACTIONS,
    MAX_SEATS,
    STATE_SIZE,
    Floats,
    Ints,
    States,
    derive,
    has,
    seat_after,
    write_full_state,
)
from guinote_train.kernels import kernel

MAX_GUESTS = 8
# After the full state the critic reads which places hold a guest, and which guest that is.
COMPANY_SIZE = MAX_SEATS + MAX_GUESTS


@kernel
def encode(
    states: States,
    guest: int,
    guest_seats: int,
    actor_positions: NDArray[np.uint16],
    critic_positions: NDArray[np.uint16],
    actor_inputs: Ints,
    critic_inputs: Ints,
) -> None:
    source = np.zeros(STATE_SIZE + COMPANY_SIZE, np.int8)
    source[STATE_SIZE + MAX_SEATS + guest] = guest_seats != 0
    for row in range(len(states)):
        state = states[row]
        write_full_state(state, source)
        for place in range(state.players):
            source[STATE_SIZE + place] = has(guest_seats, seat_after(state, state.mover, place))
        pack_inputs(source, actor_positions[state.trump], actor_inputs[row])
        pack_inputs(source, critic_positions[state.trump], critic_inputs[row])


@kernel
def sample_actions(
    states: States,
    logits: Floats,
    output_actions: Ints,
    key: int,
    legal: NDArray[np.bool_],
    outputs: Ints,
    log_probabilities: Floats,
) -> Ints:
    """Return an action for each row, and note the choice in the order of the network's outputs."""
    actions = np.empty(len(states), np.int64)
    for row in range(len(states)):
        allowed, trump, choices = states[row].legal, states[row].trump, 0
        for output in range(ACTIONS):
            is_legal = has(allowed, output_actions[trump, output])
            legal[row, output] = is_legal
            choices |= is_legal << output
        softmax(logits[row], choices)
        outputs[row] = draw_action(logits[row], choices, derive(key, row))
        log_probabilities[row] = np.log(max(logits[row, outputs[row]], 1e-30))
        actions[row] = output_actions[trump, outputs[row]]
    return actions


@kernel
def lambda_returns(
    rewards: Floats, values: Floats, signs: Floats, done: NDArray[np.bool_], lam: float
) -> Floats:
    """Returns along the table's turns, by turn and hand.

    Rewards are side 0's. Values and returns are the mover's, whose sign is -1 for side 1.
    """
    returns = np.empty_like(rewards)
    later = values[-1] * signs[-1]
    for turn in range(len(rewards) - 1, -1, -1):
        for hand in range(len(later)):
            bootstrap = values[turn + 1, hand] * signs[turn + 1, hand]
            future = 0 if done[turn, hand] else lam * later[hand] + (1 - lam) * bootstrap
            later[hand] = rewards[turn, hand] + future
            returns[turn, hand] = later[hand] * signs[turn, hand]
    return returns
