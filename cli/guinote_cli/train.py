"""`guinote train`"""

import shlex
from typing import Annotated

import typer

from guinote_cli.options import Assignments, Ray, Resume, RunFolder
from guinote_cli.progress import TrainingDisplay


def train(
    out: RunFolder,
    recipe: Annotated[
        str | None,
        typer.Argument(
            help="A shipped name like quick-2p, or a TOML file. Optional with --resume."
        ),
    ] = None,
    resume: Resume = False,
    assignments: Assignments = None,
    seed: Annotated[int | None, typer.Option(help="Short for --set seed=N.")] = None,
    workers: Annotated[int | None, typer.Option(help="Short for --set threads=N.")] = None,
    ray: Ray = None,
) -> None:
    """Train a policy by self-play: with PPO, unless you set another `algorithm`."""
    import guinote_train
    from guinote_env.support.errors import printable
    from guinote_env.support.files import typed_path
    from guinote_train.exporting.formats import next_command
    from guinote_train.runs.recipe_file import read_overrides

    settings = read_overrides(assignments or []) | ({} if seed is None else {"seed": seed})
    settings |= {} if workers is None else {"threads": workers}
    out = typed_path(out)
    folder = printable(shlex.quote(str(out)))
    cluster = "" if ray is None else f" --ray {shlex.quote(ray)}"
    with TrainingDisplay(f"guinote train --out {folder} --resume{cluster}") as display:
        progress = guinote_train.train(
            recipe, out, resume=resume, settings=settings, ray=ray, report=display.show
        )
    print(f"Trained for {progress.steps:,} steps in {progress.seconds:.0f} s.")
    print(f"Next: {printable(next_command(out))}")
