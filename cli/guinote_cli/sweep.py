"""`guinote sweep`"""

import json
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from guinote_cli.options import SPEC, AsJson, Assignments, Deals, Ray, Resume, Workers, cluster_at
from guinote_cli.progress import playing


def sweep(
    recipe: Annotated[str, typer.Argument(help="A shipped name like quick-2p, or a TOML file.")],
    out: Annotated[Path, typer.Option(help="A folder for the runs, the table and the plot.")],
    grid: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Values to try, like ppo.lr=1e-3,2e-3."),
    ] = None,
    seeds: Annotated[int, typer.Option(help="Runs for each combination.")] = 3,
    assignments: Assignments = None,
    against: Annotated[str, typer.Option(help=f"Each policy's opponent. {SPEC}")] = "heuristic",
    deals: Deals = 2_000,
    seed: Annotated[int, typer.Option(help="Decides the deals of the evaluations.")] = 0,
    resume: Resume = False,
    as_json: AsJson = False,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Train a grid of settings from several seeds, and compare them."""
    import guinote_train
    from guinote_train.experiments.sweeping import PLOT_NAME, TABLE_NAME
    from guinote_train.runs.recipe_file import read_grid, read_overrides

    values, settings = read_grid(grid or []), read_overrides(assignments or [])
    runs = seeds * math.prod(map(len, values.values()))
    try:
        with playing(runs, "training") as advance, cluster_at(ray, workers) as executor:
            result = guinote_train.sweep(
                *(recipe, out, values, seeds),
                against=against,
                deals=deals,
                seed=seed,
                settings=settings,
                resume=resume,
                workers=workers,
                executor=executor,
                progress=advance,
            )
    except KeyboardInterrupt:
        print("Stopped. To go on, repeat the command with --resume.", file=sys.stderr)
        raise
    print(json.dumps(result.to_dict()) if as_json else result)
    print(f"Wrote {out / TABLE_NAME} and {out / PLOT_NAME}.", file=sys.stderr)
