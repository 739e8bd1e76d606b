"""A policy's network, one view at a time.

No BLAS: its rounding depends on the size of the batch, and a row's choice must not.
"""

from typing import NamedTuple

import numpy as np

from guinote_agents.kernels import kernel
from guinote_env.engine.bits import count, has, lowest
from guinote_env.engine.cards import ACTIONS, SUITS
from guinote_env.engine.chance import derive, fraction
from guinote_env.engine.legal import sound_actions
from guinote_env.engine.observation_v1 import OBSERVATION_SIZE, write_observation
from guinote_env.engine.state import Bytes, Floats, Ints, State, States


class Network(NamedTuple):
    suit_inputs: Ints
    table_inputs: Ints
    output_actions: Ints
    suit_in: Floats
    table_in: Floats
    in_bias: Floats
    blocks: Floats
    block_bias: Floats
    summary: Floats
    summary_bias: Floats
    suit_out: Floats
    suit_out_bias: Floats
    table_out: Floats
    table_out_bias: Floats


@kernel.inline
def _copy(out: Floats, source: Floats) -> None:
    for column in range(len(out)):
        out[column] = source[column]


@kernel
def _add_selected(out: Floats, observation: Bytes, inputs: Ints, matrix: Floats) -> None:
    for index in range(len(inputs)):
        if observation[inputs[index]]:
            for column in range(len(out)):
                out[column] += matrix[index, column]


@kernel
def _add_product(out: Floats, vector: Floats, matrix: Floats) -> None:
    # Four inputs at a time, for a quarter of the stores. The width is a multiple of 4.
    for index in range(0, len(vector), 4):
        a, b, c, d = vector[index], vector[index + 1], vector[index + 2], vector[index + 3]
        for column in range(len(out)):
            first = a * matrix[index, column] + b * matrix[index + 1, column]
            out[column] += first + (c * matrix[index + 2, column] + d * matrix[index + 3, column])


@kernel
def _mix_suits(out: Floats, rows: Floats, plain: Floats, matrices: Floats, bias: Floats) -> None:
    """relu(trump row · matrices[0] + sum of the other rows · matrices[1] + bias)"""
    for column in range(len(out)):
        plain[column] = rows[1, column] + rows[2, column] + rows[3, column]
    _copy(out, bias)
    _add_product(out, rows[0], matrices[0])
    _add_product(out, plain, matrices[1])
    for column in range(len(out)):
        out[column] = max(out[column], np.float32(0))


@kernel
def forward(network: Network, state: State, seat: int, logits: Floats) -> float:
    """Write the actions' logits, and return the logit of the chance that `seat` wins."""
    observation = np.empty(OBSERVATION_SIZE, np.int8)
    write_observation(state, seat, observation)
    width = len(network.summary_bias)
    room = np.zeros((SUITS + 4, width), np.float32)
    rows, (shared, mixed, plain, update) = room[:SUITS], (room[4], room[5], room[6], room[7])

    _add_selected(shared, observation, network.table_inputs, network.table_in)
    for row in range(SUITS):
        _copy(update, network.in_bias[min(row, 1)])
        _add_selected(update, observation, network.suit_inputs[state.trump, row], network.suit_in)
        for column in range(width):
            rows[row, column] = max(update[column] + shared[column], np.float32(0))

    for block in range(len(network.blocks)):
        matrices, biases = network.blocks[block], network.block_bias[block]
        _mix_suits(mixed, rows, plain, matrices, biases[0])
        _copy(shared, biases[1])
        _add_product(shared, mixed, matrices[2])
        for row in range(SUITS):
            _copy(update, shared)
            _add_product(update, rows[row], matrices[3])
            for column in range(width):
                rows[row, column] += max(update[column], np.float32(0))

    outputs = np.empty(ACTIONS + 1, np.float32)
    per_suit = len(network.suit_out_bias)
    for row in range(SUITS):
        suit_outputs = outputs[per_suit * row : per_suit * (row + 1)]
        _copy(suit_outputs, network.suit_out_bias)
        _add_product(suit_outputs, rows[row], network.suit_out)
    _mix_suits(mixed, rows, plain, network.summary, network.summary_bias)
    _copy(outputs[per_suit * SUITS :], network.table_out_bias)
    _add_product(outputs[per_suit * SUITS :], mixed, network.table_out)
    for output in range(ACTIONS):
        logits[network.output_actions[state.trump, output]] = outputs[output]
    return outputs[ACTIONS]


@kernel.inline
def best_action(logits: Floats, actions: int) -> int:
    best = lowest(actions)
    for action in range(best + 1, ACTIONS):
        if has(actions, action) and logits[action] > logits[best]:
            best = action
    return best


@kernel
def soften(logits: Floats, actions: int) -> None:
    """Turn logits into the probabilities of `actions`, in place."""
    highest, total = logits[best_action(logits, actions)], 0.0
    for action in range(ACTIONS):
        logits[action] = np.exp(logits[action] - highest) if has(actions, action) else 0
        total += logits[action]
    for action in range(ACTIONS):
        logits[action] /= total


@kernel
def draw_action(probabilities: Floats, actions: int, key: int) -> int:
    rest = fraction(derive(key, 0))
    while count(actions) > 1 and rest >= probabilities[lowest(actions)]:
        rest -= probabilities[lowest(actions)]
        actions &= actions - 1
    return lowest(actions)


@kernel
def policy_actions(network: Network, views: States, seeds: Ints, samples: bool) -> Ints:
    chosen = np.empty(len(views), np.int64)
    logits = np.zeros(ACTIONS, np.float32)
    for row in range(len(views)):
        actions = sound_actions(views[row])
        if count(actions) > 1:
            forward(network, views[row], views[row].seat, logits)
        if samples and count(actions) > 1:
            soften(logits, actions)
            chosen[row] = draw_action(logits, actions, seeds[row])
        else:
            chosen[row] = best_action(logits, actions)
    return chosen


@kernel
def judge_views(network: Network, views: States) -> tuple[Floats, Floats]:
    """Each view's action probabilities and chance of winning."""
    probabilities = np.empty((len(views), ACTIONS), np.float32)
    chances = np.empty(len(views), np.float32)
    for row in range(len(views)):
        win_logit = forward(network, views[row], views[row].seat, probabilities[row])
        chances[row] = 1 / (1 + np.exp(-win_logit))
        soften(probabilities[row], sound_actions(views[row]))
    return probabilities, chances
