"""`guinote play`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guinote_cli.options import SPEC, with_rules
from guinote_cli.terminal import Language

if TYPE_CHECKING:
    from guinote_env import Rules


@with_rules
def play(
    rules: "Rules",
    against: Annotated[
        str | None, typer.Argument(help=f"The other side. {SPEC}", show_default="expert")
    ] = None,
    partner: Annotated[
        str | None, typer.Option(help="With four players.", show_default="as the other side")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option("--save", "--record", help="Keep the match's record here, after each action."),
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(help="Go on with the match in this file, under its rules.")
    ] = None,
    hints: Annotated[str, typer.Option(help="The agent that gives hints.")] = "expert",
    seed: Annotated[int | None, typer.Option(help="Decides the deals.")] = None,
    language: Language = None,
) -> None:
    """Play a whole match in the terminal."""
    from guinote_cli.terminal.seating import new_setup, resumed_setup
    from guinote_cli.terminal.session import Session
    from guinote_env.text.language import speaking

    with speaking(language):
        if resume is None:
            setup = new_setup(rules, against, partner, seed)
        else:
            setup = resumed_setup(resume, rules, against, partner, seed)
        Session(setup, hints, save).run()
