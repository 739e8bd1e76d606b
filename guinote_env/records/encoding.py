"""From a record to its line of JSON."""

import json
from functools import cache
from typing import Any

from guinote_env.game.hand import Game
from guinote_env.game.rules import OPTIONS, Rules
from guinote_env.records.contents import Contents
from guinote_env.support.errors import GuinoteError

FORMAT, FORMAT_VERSION = "guinote-record", 1
MAX_LINE_LENGTH = 2**22


def fields_of(record: Contents) -> dict[str, Any]:
    fields: dict[str, Any] = {"format": FORMAT, "format_version": FORMAT_VERSION}
    fields |= {"rules": _rule_fields(record.rules), "players": record.players}
    if record.seat is not None:
        fields["seat"] = record.seat
    if record.notes:
        fields["notes"] = record.notes
    hands = [_hand_fields(game, record.seat) for game in record._games]
    return fields | ({"winner": record.winner, "hands": hands} if record.is_match else hands[0])


def encode(record: Contents) -> str:
    # Half of a surrogate pair, as in a path that is not UTF-8, stays an escape.
    line = json.dumps(fields_of(record), ensure_ascii=False, separators=(",", ":"))
    if len(line) > MAX_LINE_LENGTH:
        raise GuinoteError(
            f"a record has at most {MAX_LINE_LENGTH:,} characters: store its hands singly"
        )
    return line.encode(errors="backslashreplace").decode()


@cache
def _rule_fields(rules: Rules) -> dict[str, Any]:
    changed = [name for name in OPTIONS if getattr(rules, name) != getattr(Rules, name)]
    return {name: getattr(rules, name) for name in ("players", "deck", *changed)}


def _hand_fields(game: Game, seat: int | None) -> dict[str, Any]:
    result = {"winner": game.winner, "points": game.points}
    if seat is None:
        return result | {"leader": game.leader, "deals": game.deals, "actions": game.actions}
    events = game.view(seat).history
    return result | {"history": [[part for part in each if part is not None] for each in events]}
