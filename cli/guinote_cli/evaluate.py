"""`guinote eval`"""

import json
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
    from guinote_agents import Evaluation
    from guinote_env import Rules


@with_optional_rules
def evaluate(
    rules: "Rules | None",
    a: Annotated[str, typer.Argument(help=f"The agent to rate. {SPEC} + joins two partners.")],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    deals: Deals = 10_000,
    seed: Seed = 0,
    matches: Annotated[int, typer.Option(help="Also play this many matches, each twice.")] = 0,
    sprt: Annotated[
        str | None,
        typer.Option(
            metavar="LOW,HIGH",
            help="Stop once a test decides between two win rates, like 50,51. --deals is its cap.",
        ),
    ] = None,
    per_deal: Annotated[bool, typer.Option("--per-deal", help="List each deal's result.")] = False,
    as_json: AsJson = False,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Keep results in this file, and go on from them.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(help="Write every game to this file, like games.jsonl.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace earlier records.")] = False,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Play one agent against another on duplicate deals."""
    import guinote_agents

    with playing(deals + matches) as advance, cluster_at(ray, workers) as executor:
        result = guinote_agents.evaluate(
            *(a, b, rules, deals, seed),
            matches=matches,
            sprt=None if sprt is None else _win_rates(sprt),
            workers=workers,
            executor=executor,
            checkpoint=checkpoint,
            record=record,
            force=force,
            progress=advance,
        )
    if as_json:
        _print_json(result, per_deal)
        return
    if per_deal:
        _print_deals(result)
    _print_summary(result)


def _win_rates(text: str) -> tuple[float, float]:
    from guinote_env.support.errors import GuinoteError, brief

    try:
        low, high = map(float, text.replace("%", "").split(","))
    except ValueError:
        raise GuinoteError(f"--sprt takes two win rates, like 50,51, not {brief(text)}") from None
    return low, high


def _print_json(result: "Evaluation", per_deal: bool) -> None:
    """The deals go out one at a time, since all of them may not fit in memory."""
    summary = json.dumps(result.to_dict())
    if not per_deal:
        print(summary)
        return
    print(summary.removesuffix("}"), '"per_deal": [', sep=", ", end="")
    for deal in result.each_deal():
        print(", " if deal["deal"] else "", json.dumps(deal), sep="", end="")
    print("]}")


def _print_deals(result: "Evaluation") -> None:
    print(f"{'deal':>6}  {'as side 0':>9}  {'as side 1':>9}")
    for deal in result.each_deal():
        hands = zip(deal["won"], deal["point_difference"], strict=True)
        cells = (f"{'won ' if won else 'lost'} {points:+4d}" for won, points in hands)
        print(f"{deal['deal']:>6}", *cells, sep="  ")


def _print_summary(result: "Evaluation") -> None:
    from guinote_env.support.errors import printable

    rules = result.rules
    print(printable(" against ".join(result.agents)))
    print(f"  {result.conditions}")
    _print_figure("hands won", result.win_rate, result.ci95, ".1%")
    _print_figure("point difference", result.point_difference, result.point_difference_ci95, "+.1f")
    if result.sprt is not None:
        print(f"  sequential test: {result.sprt}")
        advice = "Stopping early skews these figures: for intervals, play without --sprt."
        print(f"  {advice if result.sprt.decision else 'To decide, raise --deals.'}")
    if result.match_win_rate is not None:
        _print_figure("matches won", result.match_win_rate, result.match_ci95, ".1%")
        print(f"  {result.matches:,} matches of {rules.cotos} cotos, each of {rules.garras} garras")


def _print_figure(name: str, value: float, interval: tuple[float, float] | None, form: str) -> None:
    bounds = f"  (95% interval {interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
    print(f"  {name:<17}{format(value, form):>7}{bounds}")
