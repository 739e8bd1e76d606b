"""The errors that bad input raises, and helpers that word them."""

import difflib
import operator
import reprlib
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

Choice = TypeVar("Choice")


class GuinoteError(ValueError):
    """Bad input. The message names the cause and the fix."""

    def __str__(self) -> str:
        """It may quote a file or a name from anybody."""
        return printable_lines(super().__str__())


class IllegalAction(GuinoteError):
    """An action that the rules do not allow now. Nothing has changed."""


class WrongArgument(GuinoteError, TypeError):
    """Of a type or a name for which Python itself would raise a TypeError."""


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 60
brief = _brief.repr


def printable(text: str) -> str:
    """A user's text, with nothing in it that a terminal would obey."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def nearest(word: str, names: Iterable[str]) -> str:
    """A hint for a misspelt name: the nearest valid one, or else all of them."""
    known = {name.lower(): name for name in names}
    close = difflib.get_close_matches(word[:100].lower(), known, n=1, cutoff=0.6)
    if close:
        return f"did you mean {known[close[0]]!r}?"
    return f"choose from {', '.join(known.values())}"


def unknown_keyword(name: str, known: Iterable[str]) -> WrongArgument:
    """Libraries probe for an argument, and know Python's own error by its first words."""
    return WrongArgument(
        f"got an unexpected keyword argument {brief(name)}: there is no option {brief(name)},"
        f" {nearest(name, known)}"
    )


def of_type(name: str, value: Choice, kind: Any, wanted: str) -> Choice:
    if not isinstance(value, kind):
        raise WrongArgument(f"{name} must be {wanted}, not {brief(value)}")
    return value


def as_list(name: str, values: Iterable[Choice], wanted: str) -> list[Choice]:
    try:
        each = iter(values)
    except TypeError:
        raise WrongArgument(f"{name} must be {wanted}, not {brief(values)}") from None
    return list(each)


def callback(name: str, function: Callable[..., None] | None) -> Callable[..., None]:
    """None does nothing."""
    if function is None:
        return lambda *_: None
    return of_type(name, function, Callable, "a function")


def one_of(name: str, value: Choice, choices: Collection[Choice]) -> Choice:
    is_array = getattr(value, "ndim", 0) > 0
    if isinstance(value, bool) or is_array or value not in list(choices):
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


def number_between(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise GuinoteError(f"{name} must be a number from {low} to {high:,}, not {brief(value)}")
    return float(value)
