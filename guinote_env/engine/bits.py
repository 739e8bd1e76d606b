"""Sets of up to 63 cards or actions, as the bits of an integer."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from guinote_env.engine.jit import kernel

ROW = 48


def _count(_context: Any, _members: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


def _lowest(_context: Any, _members: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


def _spread(width: int) -> Callable[[Any, int, int], None]:
    """Build `f(out, start, members)`: one vector store of `width` bits as bytes of 0 or 1."""

    def spread(_context: Any, out: Any, _start: Any, _members: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
            array, start, members = arguments
            flags = builder.bitcast(members, ir.VectorType(ir.IntType(1), 64))
            lanes = ir.Constant(ir.VectorType(ir.IntType(32), width), list(range(width)))
            wide = builder.zext(flags, ir.VectorType(ir.IntType(8), 64))
            row = builder.shuffle_vector(wide, wide, lanes)
            target = builder.gep(context.make_array(out)(context, builder, array).data, [start])
            builder.store(row, builder.bitcast(target, row.type.as_pointer()), align=1)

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
    for _ in range(index):
        members &= members - 1
    return lowest(members)


@kernel.inline
def ones(length: int) -> int:
    return (1 << length) - 1


def members_of(members: int) -> list[int]:
    """The members in rising order, for Python callers."""
    found = []
    while members:
        found.append((members & -members).bit_length() - 1)
        members &= members - 1
    return found
