"""Options as people type them, in specs and after --set: where values end, and what they mean.

A separator counts for nothing inside quotes, brackets, a number or the path of a file that exists.
"""

import json
import os
import re
import tomllib
from contextlib import suppress
from itertools import islice
from typing import Any

from guinote_env import GuinoteError
from guinote_env.support.errors import brief
from guinote_env.support.files import typed_path

MAX_LENGTH, MAX_NESTING = 2**14, 8
_MAX_MARKS_IN_PATH = 64

_KEY = r"\s*[^\W\d]\w*\s*="
_OPTIONS_START = rf":(?={_KEY})"
_MARK = re.compile(rf"[,+@\]]|{_OPTIONS_START}|$")  # where a path may end
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")
_NUMBER = re.compile(
    r"[-+]?((\d{1,3}(_\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?|[-+]?(inf|nan)|0x[\da-fA-F]+"
)


def split_partners(spec: str) -> list[str]:
    return _split(spec, r"\+")


def split_options(spec: str) -> tuple[str, dict[str, str]]:
    """`mine:Bot:depth=2` as "mine:Bot" and the text of each option."""
    target, *rest = _split(spec, _OPTIONS_START, most=1)
    options: dict[str, str] = {}
    for option in _split(rest[0], ",") if rest else ():
        key, equals, value = (part.strip() for part in option.partition("="))
        if not equals or not key.isidentifier() or key in options:
            raise GuinoteError(
                f"options are key=value,key=value with each key once, not {brief(rest[0])}:"
                ' if a comma belongs to a path, check that it exists, or else write key="a,b"'
            )
        options[key] = value
    return _unquoted(target), options


def split_list(text: str) -> list[str]:
    """At commas. What reads `key=value` after a spec's options is one more of them."""
    items: list[list[str]] = []
    has_options = False
    for part in filter(None, _split(text, ",")):
        if has_options and re.match(_KEY, part) and not _starts_with_path(part):
            items[-1].append(part)
        else:
            items.append([part])
            has_options = len(_split(part, _OPTIONS_START, most=1)) > 1 and part[0] != "["
    return [",".join(parts) for parts in items]


def read_value(text: str, *, as_text: bool = False) -> Any:
    """A number, true or false, a [list], or else text. `as_text` keeps `007` a name."""
    if _QUOTED.fullmatch(text):
        return _unquoted(text)
    if text.startswith("[") and text.endswith("]") and not _exists(text):
        return [read_value(item, as_text=as_text) for item in split_list(text[1:-1])]
    if not as_text and _NUMBER.fullmatch(text):
        with suppress(ValueError):
            return int(text, 16 if text.startswith("0x") else 10)
        return float(text)
    return text if as_text else {"true": True, "false": False}.get(text.lower(), text)


def as_value(text: str) -> str:
    """In quotes, if it would not stay whole as an option's value."""
    return text if len(_split(text, "[,+]")) == 1 else json.dumps(text, ensure_ascii=False)


def _unquoted(text: str) -> str:
    if not _QUOTED.fullmatch(text):
        return text
    with suppress(ValueError):
        # Escapes as in TOML, but the backslashes of "C:\runs\new" stay.
        if (escaped := tomllib.loads(f"value = {text}")["value"]).isprintable():
            return escaped
    return text[1:-1]


def _split(text: str, separator: str, most: int = MAX_LENGTH) -> list[str]:
    if len(text) > MAX_LENGTH:
        raise GuinoteError(f"{brief(text)} is over the limit of {MAX_LENGTH:,} characters")
    pattern, parts = re.compile(separator), list[str]()
    start = at = depth = 0
    is_at_value = True
    while at < len(text) and len(parts) < most:
        if is_at_value and (end := _whole_value_end(text, at)) > at:
            at, is_at_value = end, False
            continue
        letter, at = text[at], at + 1
        if not depth and pattern.match(text, at - 1):
            parts.append(text[start : at - 1])
            start = at
        if is_at_value and letter == "[" and "]" in text[at:]:
            depth += 1
        elif letter == "]" and depth:
            depth -= 1
        if depth > MAX_NESTING:
            raise GuinoteError(f"{brief(text)} nests lists deeper than the limit of {MAX_NESTING}")
        is_at_value = letter in ",+=" or (is_at_value and (letter == "[" or letter.isspace()))
    return [part.strip() for part in (*parts, text[start:])]


def _whole_value_end(text: str, start: int) -> int:
    """Of the quotes, the longest existing path or the number that begins here. Else `start`."""
    if quoted := _QUOTED.match(text, start):
        return quoted.end()
    number = _NUMBER.match(text, start)
    return max(_path_end(text, start), number.end() if number else start)


def _path_end(text: str, start: int) -> int:
    ends = [mark.start() for mark in islice(_MARK.finditer(text, start), _MAX_MARKS_IN_PATH)]
    return next((end for end in reversed(ends) if _exists(text[start:end].rstrip())), start)


def _starts_with_path(part: str) -> bool:
    return _path_end(part, 0) > part.index("=")


def _exists(text: str) -> bool:
    return "\0" not in text and os.path.exists(typed_path(text))  # noqa: PTH110 (it never raises)
