"""The work on experience that is not the networks': inputs, sampling and advantages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import draw_action, soften
from guinote_env.engine.cards import ACTIONS, SUITS
from guinote_env.engine.chance import derive
from guinote_env.engine.state import Bytes, Floats, Ints
from guinote_train.kernels import kernel


@kernel
def select(
    source: Bytes, trumps: Ints, positions: NDArray[np.uint16], wanted: Bytes, out: Bytes
) -> None:
    """An input is 1 where the source holds the wanted value at its position."""
    for row in range(len(source)):
        values, places, inputs = source[row], positions[trumps[row]], out[row]
        for index in range(len(inputs)):
            inputs[index] = values[places[index]] == wanted[index]


@kernel
def widen(inputs: Bytes, rows: Ints, one: int, suits: NDArray[Any], table: NDArray[Any]) -> None:
    """Turn rows of bytes into floats of any precision, written as integers whose 1.0 is `one`."""
    size = suits.shape[2]
    for index, row in enumerate(rows):
        for suit in range(SUITS + 1):
            source = inputs[row, suit * size :]
            target = suits[suit, index] if suit < SUITS else table[index]
            for column in range(len(target)):
                target[column] = one if source[column] else 0


@kernel
def sample_actions(
    logits: Floats,
    masks: Bytes,
    output_actions: Ints,
    trumps: Ints,
    key: int,
    legal: NDArray[np.bool_],
    outputs: Ints,
    log_probabilities: Floats,
) -> Ints:
    """Return an action for each row, and note the choice in the order of the network's outputs."""
    actions = np.empty(len(logits), np.int64)
    for row in range(len(logits)):
        choices = 0
        for output in range(ACTIONS):
            legal[row, output] = masks[row, output_actions[trumps[row], output]]
            choices |= legal[row, output] << output
        soften(logits[row], choices)
        outputs[row] = draw_action(logits[row], choices, derive(key, row))
        log_probabilities[row] = np.log(max(logits[row, outputs[row]], 1e-30))
        actions[row] = output_actions[trumps[row], outputs[row]]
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
