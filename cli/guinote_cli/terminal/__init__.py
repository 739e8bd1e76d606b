"""Talking with a person in the terminal, for `guinote play` and `guinote advise`."""

from typing import Annotated

import typer

Language = Annotated[
    str | None, typer.Option(help="Answer in en or es.", show_default="the locale's")
]
