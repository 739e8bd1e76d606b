"""Threads for slow work, so that the event loop never waits for it."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from guinote_table.refusals import Refusal

Result = TypeVar("Result")


class Workers:
    def __init__(self, threads: int, most_jobs: int | None = None) -> None:
        self._pool = ThreadPoolExecutor(threads, initializer=_give_way)
        self._most_jobs, self._jobs = most_jobs, 0

    async def run(self, job: Callable[[], Result]) -> Result:
        if self._jobs == self._most_jobs:
            raise Refusal("busy", 503)
        self._jobs += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(job))
        finally:
            self._jobs -= 1


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere this would slow the whole process
        os.nice(10)
