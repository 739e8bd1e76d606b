"""What a run can copy: an agent, or the players of a file of records."""

import os
from collections.abc import Collection, Iterator

from guinote_agents.policy.onnx import is_onnx
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.policy.tensor_file import kind_of
from guinote_agents.search.baselines import SearchAgent
from guinote_agents.specs import plain_path
from guinote_agents.team import choice_of
from guinote_env import Agent, Batch, GuinoteError, Record, Rules, read_records
from guinote_env.batch.asking import fresh_copy
from guinote_env.lowlevel import derive
from guinote_env.support.errors import brief, nearest, printable

_MAX_NAMES = 50  # in a hint
_PROBED_LEADS = 50


def holds_records(source: str) -> bool:
    """Any file that is no policy. Reading it then tells what is wrong with it."""
    if (path := plain_path(source)) is None:
        return False
    if not os.path.isfile(path):  # noqa: PTH113 (this one never raises)
        return path.suffix.lower() == ".jsonl"
    is_named_as_policy = path.suffix.lower() in (".safetensors", ".onnx")
    return not (is_named_as_policy or is_onnx(path) or kind_of(path))


def records_to_copy(
    path: str, players: int | None, decks: Collection[int], name: str | None
) -> Iterator[Record]:
    """Those at such tables in which that player sits. Raises at the end if any is lacking.

    None and no `decks` stand for any.
    """
    names, found = set[str](), set[int]()
    for record in read_records(path):
        if players in (None, record.rules.players) and (not decks or record.rules.deck in decks):
            seats = range(len(record.players)) if record.seat is None else [record.seat]
            names |= (seated := {record.players[seat] for seat in seats})
            if name is None or name in seated:
                found.add(record.rules.deck)
                yield record
    which = "" if players is None else f" of {players} players"
    if name is not None and names and name not in names:
        hint = printable(nearest(name, sorted(names)[:_MAX_NAMES]))
        raise GuinoteError(f"{path} holds no hands{which} played by {brief(name)}: {hint}")
    if lacking := set(decks) - found:
        raise GuinoteError(
            f"{path} holds no hands{which} with {min(lacking)} cards, so a copy could not play"
            " there: drop rules.deck and mix.decks, or change --players"
        )
    if not found:
        raise GuinoteError(f"{path} holds no hands{which}: write some with `guinote eval --record`")


def samples(teacher: Agent, rules: Rules) -> bool:
    """Whether it draws its actions at random. A search aims at the best, so it does not count."""
    if isinstance(teacher, AnyPolicy):
        return teacher.for_players(rules.players).header.plays == "sample"
    if isinstance(teacher, SearchAgent):
        return False
    views = Batch(rules, _PROBED_LEADS, 0).views()
    first, second = (
        [choice_of(fresh_copy(teacher, derive(key, row)), view) for row, view in enumerate(views)]
        for key in (0, 1)
    )
    return first != second
