"""From positions to a policy's choices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels import kernel
from guinote_agents.kernels.network import CHUNK, WORD, Weights, forward, new_layers, pack_inputs
from guinote_env.lowlevel import (
    ACTIONS,
    OBSERVATION_SIZE,
    Floats,
    Ints,
    States,
    count,
    derive,
    fraction,
    has,
    lowest,
    sound_actions,
    write_observation,
)

WINNING = ACTIONS  # the last output


class Network(NamedTuple):
    positions: NDArray[np.uint16]  # by trump, each input's place in the observation
    output_actions: Ints
    weights: Weights


@kernel
def predict(network: Network, states: States, rows: Ints) -> Floats:
    """For each row's mover, from what he sees: the logit of each action, then that of winning."""
    positions, output_actions, weights = network
    observation = np.empty(OBSERVATION_SIZE, np.int8)
    inputs = np.empty((len(rows), -(-positions.shape[1] // WORD)), np.int64)
    for index, row in enumerate(rows):
        write_observation(states[row], states[row].mover, observation)
        pack_inputs(observation, positions[states[row].trump], inputs[index])
    outputs = np.empty((len(rows), ACTIONS + 1), np.float32)
    forward(weights, inputs, new_layers(weights, min(CHUNK, len(rows))), outputs)
    logits = np.empty_like(outputs)
    for index, row in enumerate(rows):
        for output in range(ACTIONS):
            logits[index, output_actions[states[row].trump, output]] = outputs[index, output]
        logits[index, WINNING] = outputs[index, WINNING]
    return logits


@kernel.inline
def sigmoid(logit: float) -> float:
    return 1 / (1 + np.exp(-logit))


@kernel.inline
def best_action(logits: Floats, actions: int) -> int:
    best = lowest(actions)
    while actions:
        if logits[lowest(actions)] > logits[best]:
            best = lowest(actions)
        actions &= actions - 1
    return best


@kernel.inline
def soften(logits: Floats, actions: int) -> None:
    """Turn logits into the probabilities of `actions`, in place."""
    highest, total, rest = logits[best_action(logits, actions)], np.float32(0), actions
    while rest:
        logits[lowest(rest)] = np.exp(logits[lowest(rest)] - highest)
        total += logits[lowest(rest)]
        rest &= rest - 1
    for action in range(ACTIONS):
        logits[action] = logits[action] / total if has(actions, action) else np.float32(0)


@kernel.inline
def draw_action(probabilities: Floats, actions: int, key: int) -> int:
    rest = fraction(derive(key, 0))
    while count(actions) > 1 and rest >= probabilities[lowest(actions)]:
        rest -= probabilities[lowest(actions)]
        actions &= actions - 1
    return lowest(actions)


@kernel
def policy_actions(network: Network, views: States, seeds: Ints, samples: bool) -> Ints:
    chosen, undecided, found = np.empty(len(views), np.int64), np.empty(len(views), np.int64), 0
    for row in range(len(views)):
        chosen[row], undecided[found] = lowest(sound_actions(views[row])), row
        found += count(sound_actions(views[row])) > 1
    logits = predict(network, views, undecided[:found])
    for index, row in enumerate(undecided[:found]):
        actions = sound_actions(views[row])
        if samples:
            soften(logits[index], actions)
            chosen[row] = draw_action(logits[index], actions, seeds[row])
        else:
            chosen[row] = best_action(logits[index], actions)
    return chosen


@kernel
def judge_views(network: Network, views: States) -> Floats:
    """Each view's action probabilities, then its chance of winning."""
    judged = predict(network, views, np.arange(len(views)))
    for row in range(len(views)):
        soften(judged[row], sound_actions(views[row]))
        judged[row, WINNING] = sigmoid(judged[row, WINNING])
    return judged
