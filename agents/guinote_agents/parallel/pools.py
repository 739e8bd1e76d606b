"""Where pieces of work run: here, in threads, in processes, or on a given executor."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from guinote_env import Agent
from guinote_env.game.agent import CompiledAgent

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def in_order(
    pool: Executor | None, work: Callable[[Piece], Result], pieces: Iterable[Piece], ahead: int
) -> Iterator[Result]:
    """Like `pool.map`, but results that wait for their turn cannot fill the memory."""
    if pool is None:
        yield from map(work, pieces)
        return
    waiting: deque[Future[Result]] = deque()
    try:
        for piece in pieces:
            waiting.append(pool.submit(work, piece))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


@contextmanager
def pool_for(
    agents: list[Agent], workers: int, executor: Executor | None
) -> Iterator[Executor | None]:
    if executor is not None or workers == 1:
        yield executor
    elif all(isinstance(agent, CompiledAgent) for agent in agents):
        threads = ThreadPoolExecutor(workers)
        try:
            yield threads
        finally:
            threads.shutdown(cancel_futures=True)
    else:
        with process_pool(workers) as processes:  # Python agents hold the interpreter's lock
            yield processes


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Loky needs no `__main__` guard, takes classes from a notebook, and does not fork torch."""
    import loky

    processes = loky.ProcessPoolExecutor(workers, env={"OMP_NUM_THREADS": "1"})
    try:
        yield processes
    finally:
        processes.shutdown(kill_workers=True)
