"""Calling code that a user wrote, which may fail in any way."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from guinote_env.support.errors import GuinoteError, printable

_MAX_DETAIL = 500


@contextmanager
def users_code(blame: Callable[[], str]) -> Iterator[None]:
    """Turn any failure into an error that starts with `blame()`, like "Bot failed in act".

    Left alone, a StopIteration would end some loop early, and a SystemExit the whole program.
    """
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        detail = printable(str(error)[:_MAX_DETAIL])
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise GuinoteError(
            f"{blame()} ({type(error).__name__}{detail and ': '}{detail}, at line {frame.lineno}"
            f" of {Path(frame.filename).name}): fix that code. GUINOTE_TRACEBACK=1 makes a command"
            " show the traceback"
        ) from error
