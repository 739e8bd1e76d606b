"""`guinote convert`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from guinote_cli.terminal import Language


def convert(
    records: Annotated[Path, typer.Argument(help="A file of game records.")],
    seat: Annotated[int | None, typer.Option(help="Keep only what this seat saw.")] = None,
    language: Language = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines instead.")] = False,
) -> None:
    """Print records as a player writes them, with a line for each trick."""
    from guinote_env import GuinoteError, read_records
    from guinote_env.text.language import language_code, speaking, tr

    with speaking(language):
        code, count = language_code(language), 0
        for count, record in enumerate(read_records(records), 1):
            record = record if seat is None else record.one_seat(seat)
            text = f"{record.to_json()}\n" if as_json else "\n" * (count > 1) + record.to_text(code)
            sys.stdout.buffer.write(text.encode())  # a file's encoding, whatever the terminal's
        if not count:
            raise GuinoteError(tr("{path} has no records", path=records))
