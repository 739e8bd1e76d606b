"""From a line of JSON to a record, with every action checked by the engine."""

import json
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from inspect import getfullargspec
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ArgsKwargs

from guinote_env.game.hand import Game, View
from guinote_env.game.rules import OPTIONS, Rules
from guinote_env.records.contents import Contents
from guinote_env.records.encoding import FORMAT, FORMAT_VERSION, MAX_LINE_LENGTH
from guinote_env.support.errors import GuinoteError, IllegalAction, brief, nearest, whole_number

TOO_LONG = f"it is over the limit of {MAX_LINE_LENGTH:,} characters for a record"
_OTHER_KEYS = ("rules", "players", "seat", "notes", "points", "winner")


class NoRecord(GuinoteError):
    """A JSON object of another kind, whose `fields` a caller may have a use for."""

    def __init__(self, message: str, fields: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.fields = fields or {}


def decode(line: str) -> Contents:
    fields = _object("a record", _parse(line))
    _check_format(fields)
    rules, seat = _rules(fields.pop("rules", None)), fields.pop("seat", None)
    if seat is not None:
        seat = whole_number("seat", seat, 0, rules.players - 1)
    about, is_match = (fields.pop("players", None), fields.pop("notes", None)), "hands" in fields
    games = _read(_hands, fields, rules, seat) if is_match else [_hand(fields, rules, seat)]
    record = Contents(games, is_match, seat, *about)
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


_validator = cache(TypeAdapter)


def _read(reader: Callable[..., Any], fields: dict[str, Any], *context: Any) -> Any:
    """Call it with an object's keys as its keywords. Pydantic checks them by its signature."""
    try:
        return _validator(reader).validate_python(ArgsKwargs(context, fields))
    except ValidationError as error:
        fault = error.errors()[-1]
    if fault["type"] == "missing_keyword_only_argument":
        raise GuinoteError(f"it lacks the key {fault['loc'][0]!r}")
    if fault["type"] == "unexpected_keyword_argument":
        raise _unknown(str(fault["loc"][0]), [*getfullargspec(reader).kwonlyargs, *_OTHER_KEYS])
    where = " ".join(map(str, fault["loc"])) or "a key"
    raise GuinoteError(f"{where} cannot be {brief(fault['input'])}: {fault['msg'].lower()}")


def _unknown(name: str, known: Iterable[str]) -> GuinoteError:
    return GuinoteError(f"the key {brief(name)} does not belong here: {nearest(name, known)}")


def _check_format(fields: dict[str, Any]) -> None:
    """Takes its two keys out of `fields`."""
    if str(fields.get("format")).lower() != FORMAT:
        raise NoRecord(f'it is no game record: those have "format": "{FORMAT}"', fields)
    del fields["format"]
    version = fields.pop("format_version", None)
    if whole_number("format_version", version, 1, 10**6) > FORMAT_VERSION:
        raise GuinoteError(
            f"it has format version {version}, and this release reads up to {FORMAT_VERSION}:"
            " upgrade guinote"
        )


def _rules(value: Any) -> Rules:
    options = _object("rules", value)
    if unknown := options.keys() - OPTIONS:
        raise _unknown(min(unknown), OPTIONS)
    are_plain = all(isinstance(each, int) for each in options.values())
    return (_cached_rules if are_plain else Rules)(**options)


_cached_rules = lru_cache(maxsize=64, typed=True)(Rules)


def _hands(rules: Any, seat: Any, /, *, hands: list[Any], winner: Any = None) -> list[Game]:
    games = []
    for number, hand in enumerate(hands):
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
    moves = {name: each for name, each in fields.items() if name not in ("points", "winner")}
    game = _read(_replayed, moves, rules) if seat is None else _read(_seen, moves, rules, seat)
    _check_result(fields, "points", list(game.points))
    _check_result(fields, "winner", game.winner)
    return game


def _seen(rules: Any, seat: int, /, *, history: list[Any]) -> Game:
    return View(rules, seat, history).sample_world(0)


def _replayed(rules: Any, /, *, leader: Any, deals: list[list[Any]], actions: list[str]) -> Game:
    game = Game(rules, 0, deals=deals, leader=leader)
    for number, action in enumerate(actions):
        try:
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
