"""From positions to a policy's choices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels import kernel
from guinote_agents.kernels.facts import SUIT_FACT_WORDS, TABLE_FACTS, put_facts
from guinote_agents.kernels.network import CHUNK, WORD, Weights, forward, new_layers, pack_inputs
from guinote_env.lowlevel import (
    ACTIONS,
    NONE,
    OBSERVATION_SIZE,
    SUITS,
    Bytes,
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


@kernel.inline
def input_words(positions: int) -> int:
    return SUIT_FACT_WORDS - (-(positions + TABLE_FACTS) // WORD)


@kernel.inline
def write_inputs(source: Bytes, trump: int, positions: NDArray[np.uint16], words: Ints) -> None:
    """As bits: the suits' facts, the values at `positions`, and the table's facts."""
    words[:SUIT_FACT_WORDS] = 0
    pack_inputs(source, positions, words[SUIT_FACT_WORDS:])
    put_facts(source, trump, words, WORD * SUIT_FACT_WORDS + len(positions))


@kernel.inline
def _are_equal(first: Ints, second: Ints) -> bool:
    differences = 0
    for word in range(len(first)):
        differences |= first[word] ^ second[word]
    return differences == 0


@kernel
def deduplicate(inputs: Ints) -> tuple[int, Ints]:
    """Move the distinct rows to the front. Returns their number, and where each row now is."""
    places, distinct = np.empty(len(inputs), np.int64), 0
    table = np.full(2 * len(inputs), NONE, np.int64)  # a hash table, with linear probing
    for row in range(len(inputs)):
        key = 0
        for word in range(inputs.shape[1]):
            inputs[distinct, word] = inputs[row, word]
            key = derive(key, inputs[row, word])
        slot = key % len(table)
        while table[slot] != NONE and not _are_equal(inputs[table[slot]], inputs[distinct]):
            slot = (slot + 1) % len(table)
        if table[slot] == NONE:
            table[slot] = distinct
            distinct += 1
        places[row] = table[slot]
    return distinct, places


@kernel.linked
def outputs_of(network: Network, states: States, rows: Ints) -> tuple[Floats, Ints]:
    """The outputs for what the rows' movers see, and which of them belongs to each row."""
    positions, _, weights = network
    observation = np.empty(OBSERVATION_SIZE, np.int8)
    inputs = np.empty((len(rows), input_words(positions.shape[1])), np.int64)
    for index, row in enumerate(rows):
        trump = states[row].trump
        write_observation(states[row], states[row].mover, observation)
        write_inputs(observation, trump, positions[trump], inputs[index])
    # In search, many worlds look the same to their mover.
    distinct, places = deduplicate(inputs)
    size = SUITS * len(weights.suit_out_bias) + len(weights.table_out_bias)
    outputs = np.empty((distinct, size), np.float32)
    forward(weights, inputs[:distinct], new_layers(weights, min(CHUNK, distinct)), outputs)
    return outputs, places


@kernel
def predict(network: Network, states: States, rows: Ints) -> Floats:
    """For each row's mover, from what he sees: the logit of each action, then that of winning."""
    output_actions = network.output_actions
    outputs, places = outputs_of(network, states, rows)
    logits = np.empty((len(rows), ACTIONS + 1), np.float32)
    for index, row in enumerate(rows):
        place = places[index]
        for output in range(ACTIONS):
            logits[index, output_actions[states[row].trump, output]] = outputs[place, output]
        logits[index, WINNING] = outputs[place, WINNING]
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
def softmax(logits: Floats, actions: int) -> None:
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
def rows_with_a_choice(views: States) -> Ints:
    rows, found = np.empty(len(views), np.int64), 0
    for row in range(len(views)):
        rows[found] = row
        found += count(sound_actions(views[row])) > 1
    return rows[:found]


@kernel
def actions_from(logits: Floats, rows: Ints, views: States, seeds: Ints, samples: bool) -> Ints:
    """An action for every view. `logits` are for the `rows` with a choice, and get overwritten."""
    chosen = np.empty(len(views), np.int64)
    for row in range(len(views)):
        chosen[row] = lowest(sound_actions(views[row]))
    for index, row in enumerate(rows):
        actions = sound_actions(views[row])
        if samples:
            softmax(logits[index], actions)
            chosen[row] = draw_action(logits[index], actions, seeds[row])
        else:
            chosen[row] = best_action(logits[index], actions)
    return chosen


@kernel.inline
def _are_finite_for(logits: Floats, actions: int) -> bool:
    while actions:
        if not np.isfinite(logits[lowest(actions)]):
            return False
        actions &= actions - 1
    return True


@kernel
def policy_actions(
    network: Network, views: States, seeds: Ints, samples: bool
) -> tuple[Ints, bool]:
    """An action for every view, and whether the logits behind them were finite."""
    rows = rows_with_a_choice(views)
    logits, were_finite = predict(network, views, rows), True
    for index, row in enumerate(rows):
        were_finite &= _are_finite_for(logits[index], sound_actions(views[row]))
    return actions_from(logits, rows, views, seeds, samples), were_finite


@kernel
def are_finite(logits: Floats, views: States) -> bool:
    """Only the actions that a policy may take count, so a network may mask the others."""
    so_far = True
    for row in range(len(views)):
        so_far &= _are_finite_for(logits[row], sound_actions(views[row]))
    return so_far


@kernel
def probabilities_from(logits: Floats, views: States, greedy: bool) -> Floats:
    probabilities = np.zeros((len(views), ACTIONS), np.float32)
    for row in range(len(views)):
        actions = sound_actions(views[row])
        if greedy:
            probabilities[row, best_action(logits[row], actions)] = 1
        else:
            for action in range(ACTIONS):
                probabilities[row, action] = logits[row, action]
            softmax(probabilities[row], actions)
    return probabilities
