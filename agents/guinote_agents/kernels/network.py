"""The network's forward pass, for play, search and training. docs/policy-format.md defines it.

A position's four suits are consecutive rows of a matrix, trumps first.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels import kernel
from guinote_agents.kernels.matrices import LANES, add_product, add_row, add_rows, clear, fill_rows
from guinote_env.lowlevel import SUITS, Bytes, Floats, Ints, lowest

CHUNK = 24  # positions at a time: their layers then stay in the fastest caches
WORD = 64


class Weights(NamedTuple):
    """As in a policy file, but the two output matrices have a multiple of `LANES` columns."""

    suit_in: Floats
    table_in: Floats
    in_bias: Floats
    mix: Floats
    mix_bias: Floats
    to_rows: Floats
    own: Floats
    row_bias: Floats
    suit_out: Floats
    suit_out_bias: Floats
    table_out: Floats
    table_out_bias: Floats


class Layers(NamedTuple):
    """What a chunk's forward pass computes, by level. The backward pass reads it."""

    rows: Floats
    pooled: Floats  # the trump row, then the sum of the other three
    mixed: Floats


@kernel
def aligned_zeros(size: int) -> Floats:
    """A vector that straddles two cache lines costs twice as much."""
    buffer = np.zeros(size + LANES, np.float32)
    start = -np.int64(buffer.ctypes.data) // 4 % LANES
    return buffer[start : start + size]


@kernel
def zero_matrix(height: int, width: int) -> Floats:
    return aligned_zeros(height * width).reshape(height, width)


@kernel
def new_layers(weights: Weights, size: int) -> Layers:
    levels, width = weights.mix_bias.shape
    return Layers(
        aligned_zeros(levels * size * SUITS * width).reshape(levels, size * SUITS, width),
        aligned_zeros(levels * size * 2 * width).reshape(levels, size, 2 * width),
        aligned_zeros(levels * size * width).reshape(levels, size, width),
    )


@kernel.inline
def pack_inputs(source: Bytes, positions: NDArray[np.uint16], words: Ints) -> None:
    """Bit `i` is the source's value at `positions[i]`."""
    for word in range(len(words)):
        bits, chosen = 0, positions[WORD * word : WORD * (word + 1)]
        for bit in range(len(chosen)):
            bits |= np.int64(source[chosen[bit]]) << bit  # type: ignore[assignment]
        words[word] = bits


@kernel.inline
def _list_ones(inputs: Ints, position: int, suit_bits: int, ones: Ints, counts: Ints) -> None:
    """Which inputs are 1, and how many: a row for each suit, then one for the table."""
    for row in range(len(counts)):
        counts[row] = 0
    for word in range(inputs.shape[1]):
        bits = inputs[position, word]
        while bits:
            bit = WORD * word + lowest(bits)
            bits &= bits - 1
            row, index = (
                (bit % SUITS, bit // SUITS) if bit < suit_bits else (SUITS, bit - suit_bits)
            )
            ones[row, counts[row]] = index
            counts[row] += 1


@kernel
def _embed(weights: Weights, inputs: Ints, rows: Floats, shared: Floats) -> None:
    """Few inputs are 1, so adding their weights beats a product."""
    suit_in, table_in, in_bias = weights.suit_in, weights.table_in, weights.in_bias
    ones = np.empty((SUITS + 1, max(len(suit_in), len(table_in))), np.int64)
    counts = np.empty(SUITS + 1, np.int64)
    clear(rows)
    clear(shared)
    for position in range(len(inputs)):
        _list_ones(inputs, position, SUITS * len(suit_in), ones, counts)
        for suit in range(SUITS):
            add_rows(rows, SUITS * position + suit, suit_in, ones[suit, : counts[suit]])
        add_rows(shared, position, table_in, ones[SUITS, : counts[SUITS]])
    for row in range(len(rows)):
        add_row(rows, row, in_bias, min(row % SUITS, 1))
        add_row(rows, row, shared, row // SUITS)
    _relu(rows)


@kernel
def _relu(matrix: Floats) -> None:
    numbers = matrix.reshape(-1)
    for index in range(len(numbers)):
        numbers[index] = numbers[index] if numbers[index] > 0 else np.float32(0)


@kernel.inline
def pool_row(row: int) -> int:
    """Where a suit's row is added, among two rows for each position."""
    return 2 * (row // SUITS) + min(row % SUITS, 1)


@kernel
def _mix(weights: Weights, level: int, rows: Floats, pooled: Floats, mixed: Floats) -> None:
    width = rows.shape[1]
    halves = pooled.reshape(-1, width)
    clear(halves)
    for row in range(len(rows)):
        add_row(halves, pool_row(row), rows, row)
    fill_rows(mixed, weights.mix_bias, level)
    add_product(mixed, pooled, weights.mix[level].reshape(-1, width))
    _relu(mixed)


@kernel
def _update_rows(
    weights: Weights, level: int, rows: Floats, mixed: Floats, shared: Floats, out: Floats
) -> None:
    fill_rows(shared, weights.row_bias, level)
    add_product(shared, mixed, weights.to_rows[level])
    clear(out)
    for row in range(len(out)):
        add_row(out, row, shared, row // SUITS)
    add_product(out, rows, weights.own[level])
    before, after = rows.reshape(-1), out.reshape(-1)
    for index in range(len(after)):
        after[index] = before[index] + (after[index] if after[index] > 0 else np.float32(0))


@kernel
def _read_out(weights: Weights, rows: Floats, mixed: Floats, outputs: Floats) -> None:
    suit_bias, table_bias = weights.suit_out_bias, weights.table_out_bias
    by_suit = np.zeros((len(rows), weights.suit_out.shape[1]), np.float32)
    by_table = np.zeros((len(mixed), weights.table_out.shape[1]), np.float32)
    add_product(by_suit, rows, weights.suit_out)
    add_product(by_table, mixed, weights.table_out)
    for position in range(len(mixed)):
        for suit in range(SUITS):
            for column in range(len(suit_bias)):
                value = by_suit[SUITS * position + suit, column] + suit_bias[column]
                outputs[position, suit * len(suit_bias) + column] = value
        for column in range(len(table_bias)):
            value = by_table[position, column] + table_bias[column]
            outputs[position, SUITS * len(suit_bias) + column] = value


@kernel.inline
def layer(layers: Layers, level: int, start: int, stop: int) -> tuple[Floats, Floats, Floats]:
    return (
        layers.rows[level, SUITS * start : SUITS * stop],
        layers.pooled[level, start:stop],
        layers.mixed[level, start:stop],
    )


@kernel
def forward(weights: Weights, inputs: Ints, layers: Layers, outputs: Floats) -> None:
    """Write each suit's outputs, then the table's. `layers` holds one chunk, or all rows."""
    levels, width = weights.mix_bias.shape
    buffer = zero_matrix(min(CHUNK, len(inputs)), width)
    for first in range(0, len(inputs), CHUNK):
        chunk = inputs[first : first + CHUNK]
        start = first if layers.mixed.shape[1] >= len(inputs) else 0
        stop, shared = start + len(chunk), buffer[: len(chunk)]
        rows, pooled, mixed = layer(layers, 0, start, stop)
        _embed(weights, chunk, rows, shared)
        _mix(weights, 0, rows, pooled, mixed)
        for level in range(1, levels):
            earlier_rows, earlier_mixed = rows, mixed
            rows, pooled, mixed = layer(layers, level, start, stop)
            _update_rows(weights, level - 1, earlier_rows, earlier_mixed, shared, rows)
            _mix(weights, level, rows, pooled, mixed)
        _read_out(weights, rows, mixed, outputs[first : first + CHUNK])
