"""Saying on the terminal that kernels are being compiled, which would look like a hang."""

import math
import multiprocessing
import sys
import time
from typing import Any

from numba.core import event

from guinote_env.engine.jit import Kernel
from guinote_env.text.language import tr

_QUIET_SECONDS = 10  # kernels that follow each other this closely share one notice


class CompilingNotice(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._last_end = -math.inf

    def on_start(self, compilation: Any) -> None:
        kernel = compilation.data["dispatcher"]
        is_new = isinstance(kernel, Kernel) and time.monotonic() - self._last_end > _QUIET_SECONDS
        if is_new and sys.stderr and sys.stderr.isatty() and _speaks_for_its_pool():
            print(_notice(is_kept=kernel.is_cached), file=sys.stderr, flush=True)

    def on_end(self, compilation: Any) -> None:
        if isinstance(compilation.data["dispatcher"], Kernel):
            self._last_end = time.monotonic()


def _speaks_for_its_pool() -> bool:
    """Workers all compile the same kernels, and their names end in their numbers."""
    _, _, number = multiprocessing.current_process().name.partition("-")
    return number in ("", "1")


def _notice(*, is_kept: bool) -> str:
    if is_kept:
        return tr("guinote: compiling for this machine, which is done only once...")
    return tr("guinote: compiling. To do that only once, set NUMBA_CACHE_DIR to a writable folder.")


def announce_compiling() -> None:
    event.register("numba:compile", CompilingNotice())
