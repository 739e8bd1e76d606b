"""Stopping work in threads, which Ctrl-C never reaches.

A kernel cannot be interrupted either, so long work calls one for a small part at a time.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


@contextmanager
def thread_pool(
    workers: int, prepare: Callable[[], object] = lambda: None
) -> Iterator[ThreadPoolExecutor]:
    """On leaving, whatever still runs ends at its next `stop_if_asked`."""
    stop = Event()

    def start_thread() -> None:
        _stop.set(stop)
        prepare()

    pool = ThreadPoolExecutor(workers, initializer=start_thread)
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def stop_if_asked() -> None:
    if (stop := _stop.get()) is not None and stop.is_set():
        raise CancelledError


def in_parts(total: int, size: int) -> Iterator[slice]:
    """Slices that cover `range(total)`, with a chance to stop before each."""
    for start in range(0, total, size):
        stop_if_asked()
        yield slice(start, min(start + size, total))
