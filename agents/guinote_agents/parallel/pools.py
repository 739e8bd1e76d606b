"""Where pieces of work run: here, in threads, in processes, or on a given executor."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, TypeVar

import cloudpickle

from guinote_agents.parallel.cluster import RayExecutor
from guinote_env import Agent, GuinoteError
from guinote_env.game.agent import agent_name, users_objects
from guinote_env.support.errors import WrongArgument, brief
from guinote_env.support.stopping import thread_pool

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def in_order(
    pool: Executor | None, work: Callable[[Piece], Result], pieces: Iterable[Piece], ahead: int
) -> Generator[Result, None, None]:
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
    agents: list[Agent], workers: int, executor: Executor | None, processes: Executor
) -> Iterator[Executor | None]:
    """`processes` are from `process_pool`, and may serve many calls."""
    check_executor(executor)
    users = {id(agent): agent for agent in agents if users_objects(agent)}
    if _stays_here(workers, executor):
        yield executor
    elif executor is None and not users:
        with thread_pool(workers) as threads:
            yield threads
    else:
        for agent in users.values():
            check_picklable(agent, agent_name(agent), "or play in this process with --workers 1")
        yield executor or processes  # Python agents hold the interpreter's lock


def check_executor(executor: Executor | None) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise WrongArgument(f"executor must be like RayExecutor(), not {brief(executor)}")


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
    """The processes start with the first piece of work, and are killed on leaving."""
    with ExitStack() as ending:
        try:
            yield _Processes(workers, ending)
        except BrokenExecutor as error:
            raise GuinoteError(
                "a worker process died, from a crash, an exit or a lack of memory: try --workers 1"
            ) from error


class _Processes(Executor):
    """Loky needs no `__main__` guard, takes classes from a notebook, and does not fork torch."""

    def __init__(self, workers: int, ending: ExitStack) -> None:
        self._workers, self._ending = workers, ending

    @cached_property
    def _loky(self) -> Any:
        import loky

        workers_end, _ = map(self._ending.enter_context, Pipe(duplex=False))
        processes = loky.ProcessPoolExecutor(
            self._workers,
            initializer=_start_worker,
            initargs=[workers_end],
            # Loky would take the import of torch for a leak, and restart the worker.
            env={"OMP_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"},
        )
        self._ending.callback(processes.shutdown, kill_workers=True)
        with _ctrl_c_held_back():
            processes.submit(int)  # which starts them
        return processes

    def submit(self, work: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        """Its future cannot be cancelled: loky's thread would fail on it as the workers end."""
        outcome: Future[Result] = Future()
        outcome.set_running_or_notify_cancel()

        def pass_on(done: Future[Result]) -> None:
            if (error := done.exception()) is None:
                outcome.set_result(done.result())
            else:
                outcome.set_exception(error)

        self._loky.submit(work, *args, **kwargs).add_done_callback(pass_on)
        return outcome


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A new process inherits this, so Ctrl-C during its imports brings no traceback."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    resource_tracker.ensure_running()  # or loky starts it, which lets the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(pipe: Connection) -> None:
    """The pipe closes when the parent ends, even if that is killed."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            pipe.recv_bytes()
        os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends all
