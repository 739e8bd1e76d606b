"""Progress bars, on the error stream so that results can be piped."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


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
