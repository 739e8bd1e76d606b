"""Running a kernel on all cores.

Numba's own `parallel=True` is no option: once it has run, OpenMP kills forked children, and
users' vector environments fork.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from queue import SimpleQueue
from threading import Thread
from typing import Any

from guinote_env.engine.sharing import new_counters
from guinote_env.support.errors import whole_number

MAX_THREADS = 1024
# A smaller share is done before a sleeping thread has woken.
_MIN_ROWS_PER_THREAD = 1024


def thread_count(name: str, wanted: int | None) -> int:
    """None means every core that this process may use, within a container's quota."""
    if wanted is not None:
        return whole_number(name, wanted, 1, MAX_THREADS)
    import loky

    return min(loky.cpu_count(), MAX_THREADS)


class _Helpers:
    """Threads that run what they are given. Futures would cost a tenth of a small step."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._started = 0

    def submit(self, job: Callable[[], None], copies: int) -> None:
        while self._started < copies:
            self._started += 1
            Thread(target=self._serve, name="guinote", daemon=True).start()
        for _ in range(copies):
            self._jobs.put(job)

    def _serve(self) -> None:
        while True:
            self._jobs.get()()


_helpers = cache(_Helpers)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def run_shared(kernel: Callable[..., None], size: int, threads: int, *arguments: Any) -> None:
    """Call `kernel(counters, waits, *arguments)` in each thread. They share `size` rows."""
    counters, others = new_counters(), min(threads, size // _MIN_ROWS_PER_THREAD) - 1
    try:
        # The first call compiles here alone: a fork while a helper compiles would keep a lock held.
        if others > 0 and kernel.signatures:  # type: ignore[attr-defined]
            _helpers().submit(partial(kernel, counters, False, *arguments), others)
    finally:
        kernel(counters, True, *arguments)  # even after Ctrl-C, no helper is left writing
