"""Rows that threads claim a block at a time, so that a thread which wakes late delays nobody."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from guinote_env.engine.jit import kernel
from guinote_env.engine.state import Ints

BLOCK = 256
_CLAIMED, _FINISHED = 0, 1


def _fetch_and_add(_context: Any, counters: Any, _index: Any, _amount: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, index, amount = arguments
        counter = builder.gep(context.make_array(counters)(context, builder, array).data, [index])
        return builder.atomic_rmw("add", counter, amount, "acq_rel")

    return types.int64(counters, types.int64, types.int64), generate


_advance: Callable[[Ints, int, int], int] = intrinsic(_fetch_and_add)


def new_counters() -> Ints:
    """The rows claimed and the rows finished, which the threads of one call share."""
    return np.zeros(2, np.int64)


@kernel.inline
def claim(counters: Ints, size: int) -> tuple[int, int]:
    """Rows from a start to a stop that no other thread has. None are left if they are equal."""
    start = min(_advance(counters, _CLAIMED, BLOCK), size)
    return start, min(start + BLOCK, size)


@kernel.inline
def finish(counters: Ints, rows: int, size: int, waits: bool) -> None:
    """Report the rows that this thread did. The others have at most a block each to go."""
    _advance(counters, _FINISHED, rows)
    while waits and _advance(counters, _FINISHED, 0) < size:
        pass
