"""`guinote export`"""

from pathlib import Path
from typing import Annotated

import typer


def export(
    run: Annotated[Path, typer.Argument(help="A run's folder, or its checkpoint.")],
    out: Annotated[Path, typer.Option(help="The policy file to write, like cpu.safetensors.")],
    sample: Annotated[
        bool, typer.Option("--sample", help="Draw actions at random, not always the best one.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an existing policy file.")
    ] = False,
) -> None:
    """Write a run's policy as one file that plays without torch."""
    import guinote_train

    path = guinote_train.export(run, out, sample=sample, force=force)
    print(f"Wrote {path} ({path.stat().st_size / 1000:,.0f} kB).")
