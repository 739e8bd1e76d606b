"""`guinote ladder`"""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guinote_cli.options import (
    SPEC,
    AsJson,
    Deals,
    Ray,
    Seed,
    Workers,
    cluster_at,
    with_optional_rules,
)
from guinote_cli.progress import playing

if TYPE_CHECKING:
    from guinote_env import Rules


@with_optional_rules
def ladder(
    rules: "Rules | None",
    agents: Annotated[list[str], typer.Argument(help=f"Two or more; the first is rated 0. {SPEC}")],
    deals: Deals = 2_000,
    seed: Seed = 0,
    as_json: AsJson = False,
    csv: Annotated[Path | None, typer.Option(help="Also write the table, as .csv.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Also draw it, as .png, .svg or .pdf.")] = None,
    over_time: Annotated[
        bool, typer.Option("--over-time", help="Rate every actor that the runs kept.")
    ] = False,
    timed_moves: Annotated[int, typer.Option(help="Moves on which each agent is timed.")] = 300,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Keep results in this folder, and go on from them.")
    ] = None,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Play a round robin, and rate the agents."""
    import guinote_agents
    from guinote_agents.arena.charts import check_csv_path, check_plot_path
    from guinote_agents.arena.kept_actors import count_entrants

    if csv:
        check_csv_path(csv)
    if plot:
        check_plot_path(plot)
    entrants = count_entrants(agents) if over_time else len(agents)
    with (
        playing(deals * math.comb(entrants, 2)) as advance,
        cluster_at(ray, workers) as executor,
    ):
        result = guinote_agents.ladder(
            *(agents, rules, deals, seed),
            over_time=over_time,
            timed_moves=timed_moves,
            workers=workers,
            executor=executor,
            checkpoint=checkpoint,
            progress=advance,
        )
    print(json.dumps(result.to_dict()) if as_json else result)
    if csv:
        result.write_csv(csv)
    if plot:
        result.write_plot(plot)
