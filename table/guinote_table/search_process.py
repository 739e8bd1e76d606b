"""One process for all searches, in which they share the time as threads.

In the server's own process a search would keep taking the interpreter's lock from the event loop.
A pool of processes would cost each search that runs at once a copy of all that is loaded here.
"""

import itertools
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any, TypeVar

from guinote_table.refusals import Refusal

Result = TypeVar("Result")

# Ctrl-C reaches the server too, which ends this process. A low priority alone still lets searches
# on every core delay the server's turn, so they leave one to it.
_START = f"""import os, signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
if hasattr(os, "nice"):
    os.nice(10)
if hasattr(os, "sched_setaffinity") and len(cores := sorted(os.sched_getaffinity(0))) > 1:
    os.sched_setaffinity(0, cores[1:])
import {__name__} as searches
searches.serve_jobs()"""


class SearchProcess:
    """It starts with the first job, and again if it has died. It ends when the server does."""

    def __init__(self) -> None:
        self._child: _Child | None = None
        self._lock = threading.Lock()

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        with self._lock:
            if self._child is None or self._child.has_ended:
                self._child = _Child(self._lock)
            return self._child.send(job)

    def close(self) -> None:
        if self._child is not None:
            self._child.kill()


class _Child:
    def __init__(self, lock: threading.Lock) -> None:
        line, pipe = [sys.executable, "-P", "-c", _START], subprocess.PIPE
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._process: Any = subprocess.Popen(line, stdin=pipe, stdout=pipe, env=environment)
        self._answers: dict[int, Future[Any]] = {}
        self._numbers, self._lock, self.has_ended = itertools.count(), lock, False
        self._reader = threading.Thread(target=self._read_answers, daemon=True)
        self._reader.start()

    def send(self, job: Callable[[], Result]) -> Future[Result]:
        answer = self._answers[number := next(self._numbers)] = Future()
        with suppress(OSError):  # it has died, which the reader will notice
            _write(self._process.stdin, (number, job))
        return answer

    def kill(self) -> None:
        self._process.kill()
        self._reader.join()

    def _read_answers(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, result, error = pickle.load(self._process.stdout)
                answer = self._answers.pop(number)
                if error is None:
                    answer.set_result(result)
                else:
                    answer.set_exception(RuntimeError(f"a search failed: {error}"))
        with self._lock, suppress(OSError), self._process:
            self.has_ended = True
            self._process.kill()
        for answer in self._answers.values():
            answer.set_exception(Refusal("busy", 503))


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve_jobs() -> None:
    """In the child. Its input closes when the server ends, even if that is killed."""
    answers, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # so that nothing which a library prints is taken for an answer

    def work(number: int, job: Callable[[], object]) -> None:
        try:
            answer: tuple[int, object, str | None] = number, job(), None
        except Exception as error:
            answer = number, None, repr(error)
        with lock, suppress(OSError):
            _write(answers, answer)

    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            threading.Thread(target=work, args=pickle.load(sys.stdin.buffer)).start()
    os._exit(0)
