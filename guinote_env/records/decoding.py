"""From a line of JSON to a record, with every action checked by the engine."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Any, TypeVar

from guinote_env.game.hand import Game, View
from guinote_env.game.rules import OPTIONS, Rules
from guinote_env.records.contents import Contents
from guinote_env.records.encoding import FORMAT, FORMAT_VERSION, MAX_LINE_LENGTH
from guinote_env.support.errors import GuinoteError, IllegalAction, brief, nearest, whole_number

Kind = TypeVar("Kind", bound=Contents)

TOO_LONG = f"it is over the limit of {MAX_LINE_LENGTH:,} characters for a record"
_HEAD = ("format", "format_version", "rules", "players", "seat", "notes")
_FULL_HAND = ("leader", "deals", "actions", "points", "winner")
_ONE_SEAT_HAND = ("history", "points", "winner")


def decode(line: str, kind: type[Kind]) -> Kind:
    fields = _object("a record", _parse(line))
    _check_format(fields)
    rules, seat = _rules(fields.get("rules")), fields.get("seat")
    if seat is not None:
        seat = whole_number("seat", seat, 0, rules.players - 1)
    head = {name: fields.pop(name, None) for name in _HEAD}
    is_match = "hands" in fields
    games = _hands(fields, rules, seat) if is_match else [_hand(fields, rules, seat)]
    record = kind._of(games, is_match, seat, head["players"], head["notes"])
    if is_match:
        _check_result(fields, "winner", record.winner)
    return record


def _parse(line: str) -> Any:
    if not isinstance(line, str):
        raise GuinoteError(f"a record is a line of text, not {brief(line)}")
    if len(line) > MAX_LINE_LENGTH:
        raise GuinoteError(TOO_LONG)
    try:
        return _DECODER.decode(line)
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(line.rstrip()) or error.msg.startswith("Unterminated")
        cause = "it ends too early" if is_cut else f"{error.msg.lower()}, column {error.pos + 1}"
        raise GuinoteError(
            f"it is not JSON ({cause}): each line must hold one whole record"
        ) from None
    except RecursionError:
        raise GuinoteError("it nests too deeply: a record has five levels") from None
    except GuinoteError:
        raise
    except ValueError:
        raise GuinoteError("it holds a number of thousands of digits: drop it") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        repeated = next(name for name, _ in pairs if fields.pop(name, pairs) is pairs)
        raise GuinoteError(f"it has the key {brief(repeated)} twice: keep one")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _object(what: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise GuinoteError(f"{what} must be a JSON object, not {brief(value)}")
    return _without_repeats([(name.strip().lower(), each) for name, each in value.items()])


def _required(fields: dict[str, Any], name: str) -> Any:
    if name not in fields:
        raise GuinoteError(f"it lacks the key {name!r}")
    return fields[name]


def _list(fields: dict[str, Any], name: str) -> list[Any]:
    if not isinstance(_required(fields, name), list):
        raise GuinoteError(f"{name} must be a list, not {brief(fields[name])}")
    return fields[name]


def _check_keys(fields: dict[str, Any], known: Collection[str]) -> None:
    for name in fields:
        if name not in known:
            raise GuinoteError(
                f"the key {brief(name)} does not belong here: {nearest(name, known)}"
            )


def _check_format(fields: dict[str, Any]) -> None:
    if str(fields.get("format")).lower() != FORMAT:
        raise GuinoteError(f'it is no game record: those have "format": "{FORMAT}"')
    version = whole_number("format_version", fields.get("format_version"), 1, 10**6)
    if version > FORMAT_VERSION:
        raise GuinoteError(
            f"it has format version {version}, and this release reads up to {FORMAT_VERSION}:"
            " upgrade guinote"
        )


def _rules(value: Any) -> Rules:
    options = _object("rules", value)
    _check_keys(options, OPTIONS)
    are_plain = all(isinstance(each, int) for each in options.values())
    return (_cached_rules if are_plain else Rules)(**options)


_cached_rules = lru_cache(maxsize=64, typed=True)(Rules)


def _hands(fields: dict[str, Any], rules: Rules, seat: int | None) -> list[Game]:
    _check_keys(fields, (*_HEAD, "hands", "winner"))
    games = []
    for number, hand in enumerate(_list(fields, "hands")):
        try:
            games.append(_hand(_object("it", hand), rules, seat))
        except GuinoteError as error:
            raise GuinoteError(f"hand {number}: {error}") from None
    if not games:
        raise GuinoteError("a match needs at least one hand")
    return games


def _hand(fields: dict[str, Any], rules: Rules, seat: int | None) -> Game:
    if ("history" in fields) != (seat is not None):
        raise GuinoteError(
            "a one-seat record has both 'seat' and 'history', and a full one neither"
        )
    _check_keys(fields, _FULL_HAND if seat is None else _ONE_SEAT_HAND)
    if seat is None:
        game = _replayed(fields, rules)
    else:
        game = View(rules, seat, _list(fields, "history")).sample_world(0)
    _check_result(fields, "points", list(game.points))
    _check_result(fields, "winner", game.winner)
    return game


def _replayed(fields: dict[str, Any], rules: Rules) -> Game:
    deals = _list(fields, "deals")
    if not all(isinstance(deal, list) for deal in deals):
        raise GuinoteError("deals must be [first] or [first, vuelta], each a list of cards")
    game = Game(rules, 0, deals=deals, leader=_required(fields, "leader"))
    for number, action in enumerate(_list(fields, "actions")):
        try:
            if not isinstance(action, str):
                raise IllegalAction("write an action by its name, like '12E'")
            _apply_after_passes(game, action)
        except IllegalAction as error:
            cause = _NO_VUELTA if game.vuelta and len(deals) == 1 else error
            raise GuinoteError(f"action {number} ({brief(action)}): {cause}") from None
    if game.vuelta and len(deals) == 1:
        raise GuinoteError(_NO_VUELTA)
    return game


def _apply_after_passes(game: Game, action: str) -> None:
    """A record may leave its passes out. The action belongs to the first turn that allows it."""
    while True:
        try:
            return game.apply(action)
        except IllegalAction:
            if "pass" not in game.legal_actions():
                raise
        game.apply("pass")


_NO_VUELTA = "the hand reaches a vuelta: add its deal to 'deals'"


def _check_result(fields: dict[str, Any], name: str, replayed: object) -> None:
    if fields.get(name, replayed) != replayed:
        raise GuinoteError(
            f"it states {name} {brief(fields[name])}, but its actions give {replayed}:"
            f" correct them, or drop the key {name!r}"
        )
