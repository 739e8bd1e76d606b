"""A Ray cluster as an executor. Ray is imported only when one is made."""

import logging
import os
import socket
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar
from urllib.parse import urlsplit

import cloudpickle

from guinote_agents.policy.tensor_file import release
from guinote_env import GuinoteError
from guinote_env.support.errors import brief, whole_number
from guinote_env.support.extras import require_extra
from guinote_env.support.threads import MAX_THREADS

Result = TypeVar("Result")
SerialisedJob: TypeAlias = tuple[str, bytes]  # the sender's release, and a job

RETRIES = 10  # after a worker's death
_CONNECT_SECONDS = 5


class Connection(ExitStack):
    """To a running cluster. If the program has called `ray.init` itself, that connection serves."""

    def __init__(self, address: str) -> None:
        super().__init__()
        require_extra("ray", "a cluster", "ray")
        import ray

        if not ray.is_initialized():
            _check_reachable(address)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except Exception as error:
                raise GuinoteError(f"cannot join the Ray cluster at {address}: {error}") from None
            self.callback(ray.shutdown)
        resources = ray.cluster_resources()
        self.cores, self.gpus = (int(resources.get(kind, 0)) for kind in ("CPU", "GPU"))
        if not self.cores:
            self.close()
            raise GuinoteError(f"the Ray cluster at {address} offers no CPU: start a worker node")


def _check_reachable(address: str) -> None:
    """Ray itself would try for minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, None if parts.path else parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise GuinoteError(f"a cluster's address is HOST:PORT or auto, not {brief(address)}")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise GuinoteError(
            f"no Ray cluster answers at {address} ({error}): start one with"
            " `ray start --head --disable-usage-stats`"
        ) from None


class RayExecutor(ThreadPoolExecutor):
    """A Ray cluster as the `executor` of `evaluate`, `ladder` or `sweep`.

    Each job runs as a Ray task on one core, and again if its worker dies. Use it in a `with` block.
    It needs the extra `ray`, and docs/cluster.md tells how to start a cluster.

    Args:
        address: "HOST:PORT", or "auto" for a cluster that runs on this machine. If the program has
            called `ray.init`, that connection is used instead.
        workers: How many jobs run at once. By default as many as the cluster has cores.

    Raises:
        GuinoteError: No cluster answers, or it offers no CPU.
    """

    def __init__(self, address: str = "auto", workers: int | None = None) -> None:
        if workers is not None:
            whole_number("workers", workers, 1, MAX_THREADS)
        self._connection = Connection(address)
        import ray

        self.workers = workers or min(self._connection.cores, MAX_THREADS)
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES)(_run)
        self._running: set[Any] = set()
        super().__init__(self.workers)

    def submit(self, job: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        """Run `job(*args, **kwargs)` on the cluster.

        Args:
            job: A function that cloudpickle can send.
            *args: Its positional arguments.
            **kwargs: Its keyword arguments.

        Returns:
            A future for its result, or for the error that it raised.
        """
        return super().submit(self._wait_for, serialise_job(partial(job, *args, **kwargs)))

    def _wait_for(self, serialised: SerialisedJob) -> Any:
        import ray

        self._running.add(task := self._task.remote(serialised))
        try:
            return ray.get(task)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.WorkerCrashedError:
            raise GuinoteError(
                f"a job's worker died {RETRIES + 1} times: see Ray's logs, and check its memory"
            ) from None
        finally:
            self._running.discard(task)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Take no more jobs. The end of a `with` block calls this.

        Args:
            wait: Wait for the jobs to end, and then close the connection if this executor made it.
            cancel_futures: Cancel the jobs that wait, and stop those that run.
        """
        import ray

        if cancel_futures:
            super().shutdown(wait=False, cancel_futures=True)
            for task in list(self._running):
                ray.cancel(task, force=True)
        super().shutdown(wait)
        if wait:
            self._connection.close()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.shutdown(cancel_futures=kind is not None)


def serialise_job(job: Callable[..., Any]) -> SerialisedJob:
    """Ray's own serialisation would make arrays read-only, which kernels take for other types."""
    return release(), cloudpickle.dumps(job)


def _run(serialised: SerialisedJob) -> Any:
    return deserialise_job(serialised)()


def deserialise_job(serialised: SerialisedJob) -> Callable[..., Any]:
    sender, content = serialised
    if sender != release():
        raise GuinoteError(
            f"{socket.gethostname()} has guinote {release()}, not {sender}: install one release"
        )
    try:
        return cloudpickle.loads(content)
    except ImportError as error:
        raise GuinoteError(
            f"{socket.gethostname()} cannot import {error.name}: install it on every node"
        ) from None


def enter_folder(origin: Path) -> None:
    """In a worker, let specs mean the files and modules that they mean to the caller."""
    if origin.is_dir():
        os.chdir(origin)
        if str(origin) not in sys.path:
            sys.path.append(str(origin))
