"""Sets of up to 63 cards or actions, as the bits of an integer."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from guinote_env.engine.jit import kernel

ROW = 48
_USUAL_STEPS = 5


def _count(_context: Any, _members: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


def _lowest(_context: Any, _members: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


def _vector(bits: int, values: list[int]) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(bits), len(values)), values)


def _spread(width: int) -> Callable[[Any, int, int], None]:
    """Build `f(out, start, members)`: one vector store of `width` bits as bytes of 0 or 1."""

    def spread(_context: Any, out: Any, _start: Any, _members: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
            array, start, members = arguments
            # Give each lane the byte that holds its bit, then test that bit. A cast to a
            # vector of bits says the same, but is fast only with AVX-512.
            octets = builder.bitcast(members, ir.VectorType(ir.IntType(8), 8))
            places = _vector(32, [lane // 8 for lane in range(width)])
            bits = _vector(8, [1 << lane % 8 for lane in range(width)])
            chosen = builder.and_(builder.shuffle_vector(octets, octets, places), bits)
            row = builder.zext(builder.icmp_unsigned("==", chosen, bits), bits.type)
            target = builder.gep(context.make_array(out)(context, builder, array).data, [start])
            # A GPU stores byte by byte unless it knows that rows start at multiples of 4.
            align = 4 if builder.module.triple.startswith("nvptx") else 1
            builder.store(row, builder.bitcast(target, row.type.as_pointer()), align=align)

        if out != types.int8[::1]:
            return None
        return types.void(out, types.int64, types.int64), generate

    return intrinsic(spread)


count: Callable[[int], int] = intrinsic(_count)
lowest: Callable[[int], int] = intrinsic(_lowest)
spread_row = _spread(ROW)
spread_actions = _spread(56)


@kernel.inline
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 == 1


@kernel.inline
def nth(members: int, index: int) -> int:
    """The member that has `index` smaller ones."""
    # A hand's worth of steps without a branch, which a random index would mispredict.
    for step in range(_USUAL_STEPS):
        members &= members - (step < index)
    for _ in range(_USUAL_STEPS, index):
        members &= members - 1
    return lowest(members)


@kernel.inline
def ones(length: int) -> int:
    return (1 << length) - 1


def bit_indices(members: int) -> list[int]:
    """The members in rising order, for Python callers."""
    found = []
    while members:
        found.append((members & -members).bit_length() - 1)
        members &= members - 1
    return found
