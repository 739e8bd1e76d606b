"""`guinote eval`"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guinote_cli.progress import chatter_diverted, progress_bar

if TYPE_CHECKING:
    from guinote_agents import Evaluation

_SPEC = "random, heuristic, a policy file or module:Class."
_RULES = "Rules"


def _rule(name: str, meaning: str) -> typer.models.OptionInfo:
    return typer.Option(name, help=meaning, rich_help_panel=_RULES)


def evaluate(
    a: Annotated[str, typer.Argument(help=f"The agent to rate: {_SPEC}")],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    deals: Annotated[int, typer.Option(help="Each is played twice, sides swapped.")] = 10_000,
    seed: Annotated[int, typer.Option(help="Decides the deals and the agents' chances.")] = 0,
    matches: Annotated[int, typer.Option(help="Also play this many matches, each twice.")] = 0,
    per_deal: Annotated[bool, typer.Option("--per-deal", help="List each deal's result.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    workers: Annotated[int | None, typer.Option(help="Cores to use.", show_default="all")] = None,
    players: Annotated[int, _rule("--players", "2 or 4.")] = 4,
    deck: Annotated[int, _rule("--deck", "36, 40 or 48 cards.")] = 40,
    garras: Annotated[int, _rule("--garras", "Hands to a coto.")] = 3,
    cotos: Annotated[int, _rule("--cotos", "Cotos to a match.")] = 2,
    auto_declare: Annotated[bool, _rule("--auto-declare", "101 wins a vuelta at once.")] = False,
    auto_announce: Annotated[bool, _rule("--auto-announce", "Sing and exchange always.")] = False,
    open_cantes: Annotated[bool, _rule("--open-cantes", "Every 20 shows its cards.")] = False,
    many_cantes: Annotated[bool, _rule("--many-cantes", "Several cantes for a trick.")] = False,
    exchange_any: Annotated[bool, _rule("--exchange-any", "Exchange any face-up card.")] = False,
) -> None:
    """Play one agent against another on duplicate deals."""
    import guinote_agents
    from guinote_env import Rules

    rules = Rules(
        players=players,
        deck=deck,
        garras=garras,
        cotos=cotos,
        auto_declare=auto_declare,
        auto_announce=auto_announce,
        open_cantes=open_cantes,
        many_cantes=many_cantes,
        exchange_any=exchange_any,
    )
    sys.path.append(str(Path.cwd()))  # for module:Class; last, so that it shadows no library
    with progress_bar(transient=True) as bar, chatter_diverted():
        task = bar.add_task("playing", total=deals + matches, note="")
        result = guinote_agents.evaluate(
            *(a, b, rules, deals, seed),
            matches=matches,
            workers=workers,
            progress=lambda done: bar.advance(task, done),
        )
    if as_json:
        print(json.dumps(result.to_dict(per_deal=per_deal)))
        return
    if per_deal:
        _print_deals(result)
    _print_summary(result)


def _print_deals(result: "Evaluation") -> None:
    print(f"{'deal':>6}  {'as side 0':>9}  {'as side 1':>9}")
    for deal in result.per_deal():
        hands = zip(deal["won"], deal["point_difference"], strict=True)
        cells = (f"{'won ' if won else 'lost'} {points:+4d}" for won, points in hands)
        print(f"{deal['deal']:>6}", *cells, sep="  ")


def _print_summary(result: "Evaluation") -> None:
    rules = result.rules
    table = [f"{rules.players} players", f"{rules.deck} cards"]
    table += [name for name, value in asdict(rules).items() if value is True]
    print(" against ".join(result.agents))
    print(f"  {', '.join(table)}; {result.deals:,} duplicate deals, seed {result.seed}")
    _print_figure("hands won", result.win_rate, result.ci95, ".1%")
    _print_figure("point difference", result.point_difference, result.point_difference_ci95, "+.1f")
    if result.match_win_rate is not None:
        _print_figure("matches won", result.match_win_rate, result.match_ci95, ".1%")
        print(f"  {result.matches:,} matches of {rules.cotos} cotos, each of {rules.garras} garras")


def _print_figure(name: str, value: float, interval: tuple[float, float] | None, form: str) -> None:
    bounds = f"  (95% interval {interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
    print(f"  {name:<17}{format(value, form):>7}{bounds}")
