"""The entry point: it lists the subcommands, and reports errors without a traceback."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from guinote_cli import (
    advise,
    analyze,
    convert,
    evaluate,
    exploit,
    export,
    imitate,
    ladder,
    play,
    reset_password,
    serve,
    sweep,
    train,
)
from guinote_cli.localised import Command, Group

app = typer.Typer(
    cls=Group,
    help="Train and evaluate Guiñote players, play against them, and study their games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("train", cls=Command)(train.train)
app.command("imitate", cls=Command)(imitate.imitate)
app.command("export", cls=Command)(export.export)
app.command("eval", cls=Command)(evaluate.evaluate)
app.command("ladder", cls=Command)(ladder.ladder)
app.command("exploit", cls=Command)(exploit.exploit)
app.command("sweep", cls=Command)(sweep.sweep)
app.command("serve", cls=Command)(serve.serve)
app.command("reset-password", cls=Command)(reset_password.reset_password)
app.command("play", cls=Command)(play.play)
app.command("advise", cls=Command)(advise.advise)
app.command("analyze", cls=Command)(analyze.analyze)
app.command("convert", cls=Command)(convert.convert)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"guinote {version('guinote')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the release.")
    ] = False,
) -> None:
    pass


def main() -> None:
    sys.path.append(str(Path.cwd()))  # for module:Class; last, so that it shadows no library
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal without an ñ
    try:
        try:
            app()
        finally:
            _flush_results()
    except Exception as error:
        if os.environ.get("GUINOTE_TRACEBACK"):
            raise
        from guinote_env.support.errors import printable_lines

        print(f"error: {printable_lines(_explain(error))}", file=sys.stderr)
        sys.exit(1)


def _flush_results() -> None:
    """Else a full disk would show only as Python ends, with a traceback."""
    try:
        print(end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # the reader has all that it wants, like `head`
            raise OSError(f"cannot write the output: {error.strerror}") from error


def _explain(error: Exception) -> str:
    from guinote_env import GuinoteError

    if isinstance(error, GuinoteError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return (
            f"out of memory ({str(error) or 'no size given'}): ask for less, or use fewer --workers"
        )
    return f"{type(error).__name__}: {error} (set GUINOTE_TRACEBACK=1 to see where)"
