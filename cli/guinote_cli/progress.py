"""Progress bars and chatter go to the error stream, so that results can be piped."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich import progress as bars

    from guinote_train import Progress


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


def _progress_bar(*, transient: bool) -> "bars.Progress":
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


class Bar:
    """Call it with how much more is done."""

    def __init__(self, display: "bars.Progress", total: int, doing: str) -> None:
        self._display, self._task = display, display.add_task(doing, total=total, note="")

    def __call__(self, done: int) -> None:
        self._display.advance(self._task, done)

    def print(self, result: str) -> None:
        self._display.stop()
        print(result, flush=True)
        self._display.start()


@contextmanager
def working(total: int, doing: str) -> Iterator[Bar]:
    """Show a bar. Meanwhile `kill` acts like Ctrl-C, so that results are saved and drafts go."""
    from guinote_env.support.signals import interruptible

    with interruptible(), _progress_bar(transient=True) as display:
        yield Bar(display, total, doing)


@contextmanager
def playing(total: int, doing: str = "playing") -> Iterator[Bar]:
    """For work that runs users' agents."""
    with working(total, doing) as bar, chatter_diverted():
        yield bar


class TrainingDisplay(ExitStack):
    """A bar that appears once the settings are accepted. In a log, a line for each tenth."""

    def __init__(self, how_to_go_on: str) -> None:
        super().__init__()
        self._bar = _progress_bar(transient=False)
        self._task = self._bar.add_task("training", total=1, note="", start=False)
        self._how_to_go_on = how_to_go_on
        self._tenths = 0
        self._has_started = False
        self._exploitability: float | None = None

    def show(self, progress: "Progress", fraction: float) -> None:
        from guinote_env.support.errors import printable

        if not self._has_started:
            self._has_started = True
            self.push(self._advise)
            self.enter_context(self._bar).start_task(self._task)
        note = f"{progress.steps / 1e6:.1f}M steps"
        self._exploitability = progress.figures.get("exploitability", self._exploitability)
        if self._exploitability is not None:
            note += f", a best response wins {self._exploitability:.2%}"
        elif progress.win_rates:
            opponent, rate = list(progress.win_rates.items())[-1]
            note += f", {rate:.0%} against {printable(opponent)}"
        self._bar.update(self._task, completed=fraction, note=note)
        if not self._bar.console.is_terminal and self._tenths < int(10 * fraction) < 10:
            self._tenths = int(10 * fraction)
            print(f"training {fraction:.0%}: {note}", file=sys.stderr, flush=True)

    def _advise(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is KeyboardInterrupt:
            print(f"Stopped. To go on: {self._how_to_go_on}", file=sys.stderr)
