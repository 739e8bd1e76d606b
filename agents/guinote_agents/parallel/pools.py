"""Where pieces of work run: here, in threads, in processes, or on a given executor."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Thread
from typing import TypeVar

import cloudpickle

from guinote_agents.parallel.cluster import RayExecutor
from guinote_env import Agent, GuinoteError
from guinote_env.game.agent import CompiledAgent, agent_name
from guinote_env.support.errors import WrongArgument, brief
from guinote_env.support.stopping import thread_pool

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def in_order(
    pool: Executor | None, work: Callable[[Piece], Result], pieces: Iterable[Piece], ahead: int
) -> Iterator[Result]:
    """Like `pool.map`, but results that wait for their turn cannot fill the memory."""
    if pool is None:
        for piece in pieces:  # `map` would take a StopIteration from the work for its own end
            yield work(piece)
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
    if executor is not None and not hasattr(executor, "submit"):
        raise WrongArgument(f"executor must be like RayExecutor(), not {brief(executor)}")
    users = {id(agent): agent for agent in agents if not isinstance(agent, CompiledAgent)}
    if _stays_here(workers, executor):
        yield executor
    elif executor is None and not users:
        with thread_pool(workers) as threads:
            yield threads
    else:
        for agent in users.values():
            check_picklable(agent, agent_name(agent), "or play in this process with --workers 1")
        # Python agents hold the interpreter's lock.
        with process_pool(workers) if executor is None else nullcontext(executor) as pool:
            yield pool


def _stays_here(workers: int, executor: Executor | None) -> bool:
    if executor is None:
        return workers == 1
    return isinstance(executor, ThreadPoolExecutor) and not isinstance(executor, RayExecutor)


def check_picklable(value: object, name: str, alternative: str) -> None:
    try:
        cloudpickle.loads(cloudpickle.dumps(value))
    except (Exception, SystemExit) as error:
        raise GuinoteError(
            f"{name} cannot be pickled for other processes ({type(error).__name__}: {error}): give"
            f" it a __getstate__ that leaves that part out, {alternative}"
        ) from error


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Loky needs no `__main__` guard, takes classes from a notebook, and does not fork torch."""
    import loky

    workers_end, own_end = Pipe(duplex=False)
    with workers_end, own_end:
        processes = loky.ProcessPoolExecutor(
            workers, initializer=_start_worker, initargs=[workers_end], env={"OMP_NUM_THREADS": "1"}
        )
        try:
            yield processes
        except BrokenExecutor as error:
            raise GuinoteError(
                "a worker process died, from a crash, an exit or a lack of memory: try --workers 1"
            ) from error
        finally:
            processes.shutdown(kill_workers=True)


def _start_worker(pipe: Connection) -> None:
    """The pipe closes when the parent ends, even if that is killed."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            pipe.recv_bytes()
        os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends all
