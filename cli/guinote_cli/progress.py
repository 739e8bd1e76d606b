"""Progress bars and chatter go to the error stream, so that results can be piped."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def chatter_diverted() -> Iterator[None]:
    """Send what a user's agent prints, in this process or a worker, to the error stream."""
    sys.stdout.flush()
    results = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)


def progress_bar(*, transient: bool) -> "Progress":
    """A bar whose task has a `note`. A transient one is shown only in a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=console,
        transient=transient,
        disable=transient and not console.is_terminal,
        refresh_per_second=2,
        redirect_stdout=False,
    )
