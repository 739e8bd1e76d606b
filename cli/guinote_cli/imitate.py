"""`guinote imitate`"""

from typing import Annotated

import typer

from guinote_cli.options import SPEC, Assignments, Resume, RunFolder
from guinote_cli.progress import TrainingDisplay, chatter_diverted


def imitate(
    source: Annotated[str, typer.Argument(help=f"A file of records, or an agent. {SPEC}")],
    out: RunFolder,
    players: Annotated[
        int | None, typer.Option(help="2 or 4.", show_default="the source's, or 4")
    ] = None,
    player: Annotated[
        str | None, typer.Option(help="Copy only the records' player of this name.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="To train.", show_default="1, or by the records' size")
    ] = None,
    resume: Resume = False,
    assignments: Assignments = None,
) -> None:
    """Train an actor to copy an agent, or the players of some records."""
    import guinote_train
    from guinote_env.support.errors import printable
    from guinote_train.exporting.formats import next_command
    from guinote_train.runs.recipe_file import read_overrides

    settings = read_overrides(assignments or [])
    with TrainingDisplay("repeat the command with --resume") as display, chatter_diverted():
        progress = guinote_train.imitate(
            *(source, out),
            players=players,
            player=player,
            minutes=minutes,
            resume=resume,
            settings=settings,
            report=display.show,
        )
    print(f"Trained for {progress.steps:,} steps in {progress.seconds:.0f} s.")
    if progress.agreement is not None:
        print(f"Agreement on hands that it did not train on: {progress.agreement:.1%}.")
    print(f"Next: {printable(next_command(out))}")
