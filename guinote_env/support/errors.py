"""The errors that bad input raises, and helpers that word them."""

import difflib
import operator
import reprlib
from collections.abc import Collection, Iterable
from typing import Any, TypeVar

Choice = TypeVar("Choice")


class GuinoteError(ValueError):
    """Bad input. The message names the cause and the fix."""


class IllegalAction(GuinoteError):
    """An action that the rules do not allow now. Nothing has changed."""


class UnknownKeyword(GuinoteError, TypeError):
    """Libraries probe for an argument, and know Python's own error by its type and its words."""

    @classmethod
    def among(cls, name: str, known: Iterable[str]) -> "UnknownKeyword":
        return cls(
            f"got an unexpected keyword argument {brief(name)}: there is no option {brief(name)},"
            f" {nearest(name, known)}"
        )


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 60
brief = _brief.repr


def printable(text: str) -> str:
    """A user's text, with nothing in it that a terminal would obey."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def nearest(word: str, names: Iterable[str]) -> str:
    """A hint for a misspelt name: the nearest valid one, or else all of them."""
    known = {name.lower(): name for name in names}
    close = difflib.get_close_matches(word[:100].lower(), known, n=1, cutoff=0.6)
    if close:
        return f"did you mean {known[close[0]]!r}?"
    return f"choose from {', '.join(known.values())}"


def one_of(name: str, value: Choice, choices: Collection[Choice]) -> Choice:
    if isinstance(value, bool) or value not in list(choices):
        listed = ", ".join(map(repr, choices))
        raise GuinoteError(f"{name} must be one of {listed}, not {brief(value)}")
    return value


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool) or not low <= number <= high:
        raise GuinoteError(
            f"{name} must be a whole number from {low} to {high:,}, not {brief(value)}"
        )
    return number
