"""The network's gradients. Tests hold them equal to autograd's."""

import numpy as np

from guinote_agents.kernels.matrices import add_product, add_row, clear
from guinote_agents.kernels.network import (
    CHUNK,
    WORD,
    Layers,
    Weights,
    layer,
    pool_row,
    zero_matrix,
)
from guinote_env.lowlevel import SUITS, Floats, Ints, lowest
from guinote_train.kernels import kernel


@kernel
def _through_product(
    source: Floats, errors: Floats, transposed: Floats, gradient: Floats, source_errors: Floats
) -> None:
    """For source · matrix: add to the matrix's gradient and to the source's errors."""
    add_product(gradient, source.T, errors)
    add_product(source_errors, errors, transposed)


@kernel
def _through_relu(errors: Floats, results: Floats) -> None:
    flat, passed = errors.reshape(-1), results.reshape(-1)
    for index in range(len(flat)):
        flat[index] = flat[index] if passed[index] > 0 else np.float32(0)


@kernel
def _through_update(errors: Floats, before: Floats, after: Floats, out: Floats) -> None:
    """A row grew exactly where its update's ReLU was active."""
    flat, old, new, kept = (
        errors.reshape(-1),
        before.reshape(-1),
        after.reshape(-1),
        out.reshape(-1),
    )
    for index in range(len(flat)):
        kept[index] = flat[index] * np.float32(new[index] > old[index])


@kernel
def _add_all_rows(out: Floats, row: int, source: Floats) -> None:
    for source_row in range(len(source)):
        add_row(out, row, source, source_row)


@kernel
def _sum_suits(out: Floats, rows: Floats) -> None:
    clear(out)
    for row in range(len(rows)):
        add_row(out, row // SUITS, rows, row)


@kernel
def _split_errors(errors: Floats, gradients: Weights) -> tuple[Floats, Floats]:
    suit_bias, table_bias = gradients.suit_out_bias, gradients.table_out_bias
    by_suit = np.zeros((SUITS * len(errors), gradients.suit_out.shape[1]), np.float32)
    by_table = np.zeros((len(errors), gradients.table_out.shape[1]), np.float32)
    for position in range(len(errors)):
        for suit in range(SUITS):
            for column in range(len(suit_bias)):
                error = errors[position, suit * len(suit_bias) + column]
                by_suit[SUITS * position + suit, column] = error
                suit_bias[column] += error
        for column in range(len(table_bias)):
            error = errors[position, SUITS * len(suit_bias) + column]
            by_table[position, column] = error
            table_bias[column] += error
    return by_suit, by_table


@kernel
def _through_embedding(inputs: Ints, errors: Floats, shared: Floats, gradients: Weights) -> None:
    suit_in, table_in, in_bias = gradients.suit_in, gradients.table_in, gradients.in_bias
    suit_bits = SUITS * len(suit_in)
    _sum_suits(shared, errors)
    for row in range(len(errors)):
        add_row(in_bias, min(row % SUITS, 1), errors, row)
    for position in range(len(inputs)):
        for word in range(inputs.shape[1]):
            bits = inputs[position, word]
            while bits:
                bit = WORD * word + lowest(bits)
                bits &= bits - 1
                if bit < suit_bits:
                    add_row(suit_in, bit // SUITS, errors, SUITS * position + bit % SUITS)
                else:
                    add_row(table_in, bit - suit_bits, shared, position)


@kernel
def backward(
    transposed: Weights, inputs: Ints, layers: Layers, errors: Floats, gradients: Weights
) -> None:
    """Add to `gradients`, given the loss's derivative by each output of the last forward pass."""
    levels, width = gradients.mix_bias.shape
    buffer = zero_matrix(12 * CHUNK, width)
    for start in range(0, len(inputs), CHUNK):
        stop = min(start + CHUNK, len(inputs))
        size = stop - start
        # Each of these holds the derivative by the layer of that name.
        by_rows, by_update = buffer[: 4 * size], buffer[4 * size : 8 * size]
        by_pooled, by_mixed = buffer[8 * size : 10 * size], buffer[10 * size : 11 * size]
        by_shared = buffer[11 * size : 12 * size]
        clear(by_rows)
        clear(by_mixed)

        rows, pooled, mixed = layer(layers, levels - 1, start, stop)
        by_suit, by_table = _split_errors(errors[start:stop], gradients)
        _through_product(rows, by_suit, transposed.suit_out, gradients.suit_out, by_rows)
        _through_product(mixed, by_table, transposed.table_out, gradients.table_out, by_mixed)
        for level in range(levels - 1, -1, -1):
            if level < levels - 1:
                later_rows = rows
                rows, pooled, mixed = layer(layers, level, start, stop)
                _through_update(by_rows, rows, later_rows, by_update)
                own, to_rows = transposed.own[level], transposed.to_rows[level]
                _through_product(rows, by_update, own, gradients.own[level], by_rows)
                _sum_suits(by_shared, by_update)
                _add_all_rows(gradients.row_bias, level, by_shared)
                clear(by_mixed)
                _through_product(mixed, by_shared, to_rows, gradients.to_rows[level], by_mixed)
            _through_relu(by_mixed, mixed)
            _add_all_rows(gradients.mix_bias, level, by_mixed)
            clear(by_pooled)
            gradient, by_pairs = (
                gradients.mix[level].reshape(-1, width),
                by_pooled.reshape(size, -1),
            )
            _through_product(pooled, by_mixed, transposed.mix[level], gradient, by_pairs)
            for row in range(len(by_rows)):
                add_row(by_rows, row, by_pooled, pool_row(row))
        _through_relu(by_rows, rows)
        _through_embedding(inputs[start:stop], by_rows, by_shared, gradients)
