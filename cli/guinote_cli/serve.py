"""`guinote serve`"""

import sys
from pathlib import Path
from typing import Annotated

import typer


def serve(
    port: Annotated[int, typer.Option(help="0 takes any free one.")] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    data: Annotated[Path, typer.Option(help="The folder for the database.")] = Path("~/.guinote"),
    policy: Annotated[
        str | None, typer.Option(help="A policy file, an ONNX model or a run, as one more level.")
    ] = None,
    origin: Annotated[
        list[str] | None,
        typer.Option(help="The URL of a proxy in front, like https://example.org."),
    ] = None,
) -> None:
    """Open a table for browsers, against the CPU and against other people."""
    import guinote_table

    def announce(url: str) -> None:
        print(f"The table is open at {url}", flush=True)

    if sys.stderr.isatty():
        print("Starting. The first time takes two minutes, to compile.", file=sys.stderr)
    guinote_table.serve(
        data, host=host, port=port, policy=policy, origins=origin or (), on_ready=announce
    )
