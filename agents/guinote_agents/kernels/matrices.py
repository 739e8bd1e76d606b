"""Products and sums of small float32 matrices, whose rows are a multiple of `LANES` long.

No BLAS: its rounding depends on the size of the batch, and a view's result must not. Here each
number is summed in one fixed order.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from guinote_agents.kernels import kernel
from guinote_env.lowlevel import Floats, Ints

LANES = 16
# A tile's sums must all fit in the processor's vector registers.
_HAS_AVX512 = llvmlite.binding.get_host_cpu_features().get("avx512f", False)
_TILE_HEIGHT, _TILE_WIDTH = (8, 2 * LANES) if _HAS_AVX512 else (4, LANES)
_MATRIX = types.float32[:, ::1]


def _cells(context: Any, builder: Any, kind: Any, value: Any, width: int) -> Callable[..., Any]:
    """A function from a row and a column to a pointer to `width` numbers of this matrix."""
    matrix = context.make_array(kind)(context, builder, value)

    def pointer(row: Any, column: Any) -> Any:
        first = cgutils.get_item_pointer(context, builder, kind, matrix, [row, column])
        return builder.bitcast(first, ir.VectorType(ir.FloatType(), width).as_pointer())

    return pointer


def _tile(height: int, width: int) -> Callable[[Floats, Floats, Floats, int, int], None]:
    """Build `f(out, left, right, top, column)`, which adds one tile of the product to `out`."""
    vector = ir.VectorType(ir.FloatType(), width)
    all_first = ir.Constant(ir.VectorType(ir.IntType(32), width), [0] * width)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, left, right = (
            _cells(context, builder, *each)
            for each in zip(signature.args[:3], arguments[:3], (width, 1, width), strict=True)
        )
        top, column = arguments[3:]
        depth = context.make_array(_MATRIX)(context, builder, arguments[2]).shape
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{width}f32"
        )
        rows = [builder.add(top, top.type(offset)) for offset in range(height)]
        sums = [
            cgutils.alloca_once_value(builder, builder.load(out(row, column), align=4))
            for row in rows
        ]
        with cgutils.for_range(builder, builder.extract_value(depth, 0)) as loop:
            weights = builder.load(right(loop.index, column), align=4)
            for row, total in zip(rows, sums, strict=True):
                factor = builder.load(left(row, loop.index), align=4)
                factors = builder.shuffle_vector(factor, factor, all_first)
                builder.store(builder.call(fused, [factors, weights, builder.load(total)]), total)
        for row, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), out(row, column), align=4)

    def tile(_context: Any, _out: Any, left: Any, _right: Any, _top: Any, _column: Any) -> Any:
        return types.void(_MATRIX, left, _MATRIX, types.int64, types.int64), generate

    return intrinsic(tile)


def _add_row(_context: Any, _out: Any, _row: Any, _source: Any, _source_row: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        out, source = (_cells(context, builder, _MATRIX, each, LANES) for each in arguments[::2])
        row, source_row = arguments[1::2]
        shape = context.make_array(_MATRIX)(context, builder, arguments[0]).shape
        columns = row.type(0), builder.extract_value(shape, 1), row.type(LANES)
        with cgutils.for_range_slice(builder, *columns) as (column, _):
            terms = out(row, column), source(source_row, column)
            total = builder.fadd(*(builder.load(term, align=4) for term in terms))
            builder.store(total, terms[0], align=4)

    return types.void(_MATRIX, types.int64, _MATRIX, types.int64), generate


def _row_sum(width: int) -> Callable[[Floats, int, Floats, Ints, int], None]:
    """Build `f(out, row, source, source_rows, column)`, which keeps its sum in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, source = (_cells(context, builder, _MATRIX, each, width) for each in arguments[:3:2])
        row, column = arguments[1], arguments[4]
        chosen = context.make_array(signature.args[3])(context, builder, arguments[3])
        total = cgutils.alloca_once_value(builder, builder.load(out(row, column), align=4))
        with cgutils.for_range(builder, chosen.nitems) as loop:
            source_row = builder.load(builder.gep(chosen.data, [loop.index]))
            term = builder.load(source(source_row, column), align=4)
            builder.store(builder.fadd(builder.load(total), term), total)
        builder.store(builder.load(total), out(row, column), align=4)

    def row_sum(_context: Any, _out: Any, _row: Any, _source: Any, _rows: Any, _column: Any) -> Any:
        return types.void(_MATRIX, types.int64, _MATRIX, types.int64[::1], types.int64), generate

    return intrinsic(row_sum)


add_row: Callable[[Floats, int, Floats, int], None] = intrinsic(_add_row)
_wide_tile, _wide_strip = _tile(_TILE_HEIGHT, _TILE_WIDTH), _tile(1, _TILE_WIDTH)
_narrow_tile, _narrow_strip = _tile(_TILE_HEIGHT, LANES), _tile(1, LANES)
_wide_row_sum, _narrow_row_sum = _row_sum(2 * LANES), _row_sum(LANES)


@kernel
def add_product(out: Floats, left: Floats, right: Floats) -> None:
    """out += left · right"""
    height, width = out.shape
    tiled_rows, wide_columns = height - height % _TILE_HEIGHT, width - width % _TILE_WIDTH
    for column in range(0, wide_columns, _TILE_WIDTH):
        for row in range(0, tiled_rows, _TILE_HEIGHT):
            _wide_tile(out, left, right, row, column)
        for row in range(tiled_rows, height):
            _wide_strip(out, left, right, row, column)
    if wide_columns < width:
        for row in range(0, tiled_rows, _TILE_HEIGHT):
            _narrow_tile(out, left, right, row, wide_columns)
        for row in range(tiled_rows, height):
            _narrow_strip(out, left, right, row, wide_columns)


@kernel.inline
def add_rows(out: Floats, row: int, source: Floats, source_rows: Ints) -> None:
    """`add_row` for each of `source_rows`, in their order."""
    wide_columns = out.shape[1] - out.shape[1] % (2 * LANES)
    for column in range(0, wide_columns, 2 * LANES):
        _wide_row_sum(out, row, source, source_rows, column)
    if wide_columns < out.shape[1]:
        _narrow_row_sum(out, row, source, source_rows, wide_columns)


@kernel
def clear(matrix: Floats) -> None:
    numbers = matrix.reshape(-1)
    for index in range(len(numbers)):
        numbers[index] = 0


@kernel
def fill_rows(out: Floats, source: Floats, source_row: int) -> None:
    clear(out)
    for row in range(len(out)):
        add_row(out, row, source, source_row)
