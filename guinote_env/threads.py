"""Running a kernel on all cores.

Numba's own `parallel=True` is no option: once it has run, OpenMP kills forked children, and
users' vector environments fork.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

from guinote_env.errors import whole_number

MAX_THREADS = 1024
# A smaller share is done before a sleeping thread has woken.
_MIN_ROWS_PER_THREAD = 1024


def thread_count(name: str, wanted: int | None) -> int:
    """None means every core that this process may use."""
    if wanted is not None:
        return whole_number(name, wanted, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="guinote")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run_in_shares(kernel: Callable[..., None], size: int, threads: int, *arguments: Any) -> None:
    """Call `kernel(start, stop, *arguments)` on shares of `size` rows, one for each thread."""
    shares = max(1, min(threads, size // _MIN_ROWS_PER_THREAD))
    others = [
        _pool().submit(kernel, size * share // shares, size * (share + 1) // shares, *arguments)
        for share in range(1, shares)
    ]
    try:
        kernel(0, size // shares, *arguments)
    finally:
        if others:
            wait(others)
    for other in others:
        other.result()
