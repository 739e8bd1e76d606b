"""`guinote advise`"""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from guinote_cli.options import SPEC, with_rules
from guinote_cli.progress import chatter_diverted
from guinote_cli.terminal import Language

if TYPE_CHECKING:
    from guinote_env import Agent, Record, Rules, View

# A list, since of a plain option that is given twice only the last value would be read.
Texts = list[str] | None


def _keep_stray_words(context: typer.Context, text: Any) -> Any:
    context.allow_extra_args = True  # they may be the rest of a fact in curly quotes
    return text


def _fact(meaning: str, *flags: str) -> Any:
    panel = "What you know"
    return typer.Option(*flags, help=meaning, rich_help_panel=panel, callback=_keep_stray_words)


@with_rules
def advise(
    rules: "Rules",
    context: typer.Context,
    trumps: Annotated[Texts, _fact("The face-up card, or its suit.", "--trumps", "--trump")] = None,
    hand: Annotated[Texts, _fact("Your cards.")] = None,
    played: Annotated[Texts, _fact("The finished tricks, in order if you can.")] = None,
    trick: Annotated[Texts, _fact("The cards on the table, in order.")] = None,
    cantes: Annotated[Texts, _fact("Like me:copas,left:40.", "--cantes", "--cante")] = None,
    exchange: Annotated[Texts, _fact("Who took which card, like partner:1O.")] = None,
    carried: Annotated[Texts, _fact("In a vuelta, the first deal's points.")] = None,
    points: Annotated[Texts, _fact("Ours and theirs, like 45-30.")] = None,
    agent: Annotated[
        str | None,
        typer.Option(help=f"Who advises. {SPEC}", show_default="expert, or policy for a position"),
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides the agent's chances.")] = 0,
    language: Language = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Answer each position or record on the standard input.")
    ] = False,
) -> None:
    """Get advice at a real table. Without --trumps and --hand, it asks you."""
    from dataclasses import asdict

    import guinote_agents
    from guinote_cli.terminal.questions import facts_in, situation_from
    from guinote_env.text.language import speaking

    with speaking(language or ("en" if as_json else None)):
        adviser, told = (
            guinote_agents.load(agent or "expert", seed),
            facts_in(context.params, context.args),
        )
        if as_json and not any(told.values()):
            _answer_lines(adviser, adviser if agent else guinote_agents.load("policy"), seed)
            return
        if (source := context.get_parameter_source("players")) and source.name == "COMMANDLINE":
            told["players"] = str(rules.players)
        situation = situation_from(rules, told)
        with chatter_diverted():
            advice = guinote_agents.advise(situation, adviser, seed)
        print(json.dumps(asdict(advice)) if as_json else advice)


def _answer_lines(for_records: "Agent", for_positions: "Agent", seed: int) -> None:
    from guinote_agents.policy.moves import move_in
    from guinote_agents.positions.position import read_position
    from guinote_env import GuinoteError
    from guinote_env.lowlevel import derive
    from guinote_env.records.decoding import NoRecord
    from guinote_env.records.storage import read_stream

    for number, record in read_stream(sys.stdin.buffer):
        try:
            with chatter_diverted():
                if isinstance(record, NoRecord) and _is_position(record.fields):
                    position = read_position(record.fields)
                    answer = move_in(position, for_positions, derive(seed, number))
                    answer["legal"] = position.legal
                elif isinstance(record, GuinoteError):
                    raise record
                else:
                    answer = _answer(for_records, record, seed, number)
        except GuinoteError as error:
            answer = {"error": str(error)}
        print(json.dumps({"line": number} | answer), flush=True)


def _is_position(fields: dict[str, Any]) -> bool:
    """Or else it is a record with a bad `format`."""
    return "trump" in fields or not fields.keys() & {"format", "rules"}


def _answer(agent: "Agent", record: "Record", seed: int, line: int) -> dict[str, Any]:
    from guinote_agents.analysis.appraisal import CHOOSING, key_for
    from guinote_agents.search.expert import ExpertAgent
    from guinote_agents.team import choice_of
    from guinote_env import GuinoteError, View
    from guinote_env.batch.asking import blaming_agent, fresh_copy
    from guinote_env.lowlevel import derive

    hand = record.hands[-1]
    if hand.to_move is None:
        raise GuinoteError("the hand is over: send a record that stops at the seat's turn")
    view = _after_others_pass(hand) if isinstance(hand, View) else hand.view(hand.to_move)
    if view.seat != view.to_move:
        raise GuinoteError(
            f"it is seat {view.to_move}'s turn: send the record at seat {view.seat}'s"
        )
    # The expert searches as for a review. Another agent's chances vary from line to line.
    key = key_for(view, seed, CHOOSING) if isinstance(agent, ExpertAgent) else derive(seed, line)
    player = fresh_copy(agent, key)
    answer: dict[str, Any] = {"action": choice_of(player, view), "legal": view.legal_actions}
    if hasattr(player, "probabilities"):
        with blaming_agent(player, "probabilities"):
            chances = player.probabilities(view).items()
            answer["probabilities"] = {name: float(chance) for name, chance in chances}
    return answer


def _after_others_pass(view: "View") -> "View":
    """A record may leave out the passes just before its seat's turn, but not a draw."""
    world = view.sample_world(0)
    while world.to_move != view.seat and "pass" in world.legal_actions():
        world.apply("pass")
    return world.view(view.seat) if world.stock == view.stock else view
