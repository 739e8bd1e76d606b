"""Ctrl-C and SIGTERM during long work."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """The first one asks to stop after the update. A second one acts at once."""
    stop = threading.Event()

    def request(_number: int, _frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    with handled_by(request, signal.SIGINT, signal.SIGTERM):
        yield stop


def interruptible() -> AbstractContextManager[None]:
    """Around long work that nothing is lost by leaving: the first one acts at once."""
    return handled_by(signal.default_int_handler, signal.SIGINT, signal.SIGTERM)


@contextmanager
def handled_by(handler: Callable[[int, Any], object], *numbers: int) -> Iterator[None]:
    """Outside the main thread it does nothing, since only that one gets signals."""
    is_main = threading.current_thread() is threading.main_thread()
    earlier = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, each in earlier.items():
            signal.signal(number, each)
