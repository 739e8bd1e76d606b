"""`guinote export`"""

from pathlib import Path
from typing import Annotated

import typer


def export(
    run: Annotated[
        str, typer.Argument(help="A run, a policy file, `policy`, or a torch module:Class.")
    ],
    out: Annotated[Path, typer.Option(help="The file to write, like cpu.safetensors.")],
    format: Annotated[
        str | None, typer.Option(help="safetensors or onnx.", show_default="by --out")
    ] = None,
    inputs: Annotated[
        str | None,
        typer.Option(help="Of an ONNX model: observation or position.", show_default="observation"),
    ] = None,
    players: Annotated[
        int | None, typer.Option(help="For `policy` or a module: 2 or 4.", show_default="4")
    ] = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="Draw actions at random, not always the best one.")
    ] = False,
    level: Annotated[
        int | None, typer.Option(help="Of the shipped `policy`: 1 to 5.", show_default="5")
    ] = None,
    temperature: Annotated[
        float | None, typer.Option(help="Draw actions at this temperature: more plays worse.")
    ] = None,
    beginner: Annotated[
        bool, typer.Option("--beginner", help="Always sing, and throw away no as or tres.")
    ] = False,
    float16: Annotated[bool, typer.Option("--float16", help="Halve a policy file's size.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier export.")] = False,
) -> None:
    """Write a policy as one file that plays without torch."""
    import guinote_train

    path = guinote_train.export(
        run,
        out,
        format=format,
        inputs=inputs,
        players=players,
        sample=sample,
        temperature=temperature,
        beginner=beginner,
        level=level,
        float16=float16,
        force=force,
    )
    print(f"Wrote {path} ({path.stat().st_size / 1000:,.0f} kB).")
