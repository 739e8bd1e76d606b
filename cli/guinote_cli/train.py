"""`guinote train`"""

import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guinote_cli.progress import progress_bar

if TYPE_CHECKING:
    from guinote_train import Progress


def train(
    out: Annotated[Path, typer.Option(help="The run's folder.")],
    recipe: Annotated[
        str | None,
        typer.Argument(help="quick-2p, quick-4p or a TOML file. Optional with --resume."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint.")] = False,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, like ppo.lr=1e-3."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Short for --set seed=N.")] = None,
) -> None:
    """Train a policy by self-play PPO."""
    import guinote_train
    from guinote_train.recipe_file import read_overrides

    settings = read_overrides(assignments or []) | ({} if seed is None else {"seed": seed})
    folder = shlex.quote(str(out))
    display = _Display()
    try:
        with display:
            progress = guinote_train.train(
                recipe, out, resume=resume, settings=settings, report=display.show
            )
    except KeyboardInterrupt:
        if display.has_started:
            print(f"Stopped. To go on: guinote train --out {folder} --resume", file=sys.stderr)
        raise
    print(f"Trained for {progress.steps:,} steps in {progress.seconds:.0f} s.")
    print(f"Next: guinote export {folder} --out cpu.safetensors")


class _Display(ExitStack):
    """A bar that appears once the settings are accepted. In a log, a line for each tenth."""

    def __init__(self) -> None:
        super().__init__()
        self._bar = progress_bar(transient=False)
        self._task = self._bar.add_task("training", total=1, note="", start=False)
        self._tenths = 0
        self.has_started = False

    def show(self, progress: "Progress", fraction: float) -> None:
        if not self.has_started:
            self.has_started = True
            self.enter_context(self._bar).start_task(self._task)
        note = f"{progress.steps / 1e6:.1f}M steps"
        if "heuristic" in progress.win_rates:
            note += f", {progress.win_rates['heuristic']:.0%} against heuristic"
        self._bar.update(self._task, completed=fraction, note=note)
        if not self._bar.console.is_terminal and self._tenths < int(10 * fraction) < 10:
            self._tenths = int(10 * fraction)
            print(f"training {fraction:.0%}: {note}", file=sys.stderr, flush=True)
