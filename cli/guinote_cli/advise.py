"""`guinote advise`"""

import json
import re
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from guinote_cli.options import SPEC, with_rules
from guinote_cli.progress import chatter_diverted

if TYPE_CHECKING:
    from guinote_env import Agent, Record, Rules

_QUESTIONS = {
    "trumps": "Trumps (the face-up card, or its suit)",
    "hand": "Your hand",
    "played": "Cards of the finished tricks, in order if you can",
    "trick": "Cards on the table now, in order",
    "cantes": "Cantes, like me:copas, left:40",
    "exchange": "The exchange, like partner:1O",
    "carried": "In a vuelta, the first deal's points: ours and theirs",
    "points": "Points now: ours and theirs",
}


def _fact(name: str, *flags: str) -> Any:
    return typer.Option(*flags, help=f"{_QUESTIONS[name]}.", rich_help_panel="What you know")


@with_rules
def advise(
    rules: "Rules",
    trumps: Annotated[str | None, _fact("trumps", "--trumps", "--trump")] = None,
    hand: Annotated[str | None, _fact("hand")] = None,
    played: Annotated[str | None, _fact("played")] = None,
    trick: Annotated[str | None, _fact("trick")] = None,
    cantes: Annotated[list[str] | None, _fact("cantes", "--cantes", "--cante")] = None,
    exchange: Annotated[str | None, _fact("exchange")] = None,
    carried: Annotated[str | None, _fact("carried")] = None,
    points: Annotated[str | None, _fact("points")] = None,
    agent: Annotated[str, typer.Option(help=f"Who advises. {SPEC}")] = "expert",
    seed: Annotated[int, typer.Option(help="Decides the agent's chances.")] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Answer records from the standard input, line by line.")
    ] = False,
) -> None:
    """Get advice at a real table. Without --trumps and --hand, it asks you."""
    from dataclasses import asdict

    import guinote_agents

    adviser = guinote_agents.load(agent, seed)
    told = {"trumps": trumps, "hand": hand, "played": played, "trick": trick, "points": points}
    told |= {
        "cantes": ",".join(cantes) if cantes else None,
        "exchange": exchange,
        "carried": carried,
    }
    if as_json and not any(told.values()):
        _answer_records(adviser, seed)
        return
    if not (trumps and hand):
        told |= {name: _ask(name) for name in _QUESTIONS if told[name] is None}
    facts = {name: _read_fact(name, text) for name, text in told.items() if text and text.strip()}
    trumps, hand = facts.pop("trumps", ""), facts.pop("hand", "")
    situation = guinote_agents.Situation(rules, trumps=trumps, hand=hand, **facts)
    with chatter_diverted():
        advice = guinote_agents.advise(situation, adviser, seed)
    print(json.dumps(asdict(advice)) if as_json else advice)


def _ask(name: str) -> str:
    print(f"{_QUESTIONS[name]}: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline(10_000)


def _read_fact(name: str, text: str) -> Any:
    from guinote_env import GuinoteError
    from guinote_env.support.errors import brief

    if name == "cantes":
        return [each for each in re.split("[,;]", text) if each.strip()]
    if name not in ("points", "carried"):
        return text.strip()
    if not (pair := re.fullmatch(r"\s*(\d{1,4})\s*(?:[-,;:/ ]|to|a)\s*(\d{1,4})\s*", text)):
        raise GuinoteError(f"{name} is two numbers, ours first, like 45-30, not {brief(text)}")
    return int(pair[1]), int(pair[2])


def _answer_records(agent: "Agent", seed: int) -> None:
    from guinote_env import GuinoteError
    from guinote_env.lowlevel import derive
    from guinote_env.records.storage import read_stream

    for number, record in read_stream(sys.stdin.buffer):
        try:
            if isinstance(record, GuinoteError):
                raise record
            with chatter_diverted():
                answer = _answer(agent, record, derive(seed, number))
        except GuinoteError as error:
            answer = {"error": str(error)}
        print(json.dumps({"line": number} | answer), flush=True)


def _answer(agent: "Agent", record: "Record", key: int) -> dict[str, Any]:
    from guinote_agents.team import choice_of
    from guinote_env import GuinoteError, View
    from guinote_env.batch.episodes import fresh_copy

    hand = record.hands[-1]
    if hand.to_move is None:
        raise GuinoteError("the hand is over: send a record that stops at the seat's turn")
    view = hand if isinstance(hand, View) else hand.view(hand.to_move)
    if view.seat != view.to_move:
        raise GuinoteError(
            f"it is seat {view.to_move}'s turn: send the record at seat {view.seat}'s"
        )
    player = fresh_copy(agent, key)
    answer: dict[str, Any] = {"action": choice_of(player, view), "legal": view.legal_actions}
    if hasattr(player, "probabilities"):
        answer["probabilities"] = {
            name: float(chance) for name, chance in player.probabilities(view).items()
        }
    return answer
