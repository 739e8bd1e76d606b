"""Options as people type them, in specs and after --set: where values end, and what they mean.

A separator counts for nothing inside quotes, brackets, a number or the name of a sweep's run.
The text alone decides: nothing here looks at the disk.
"""

import json
import re
import tomllib
from contextlib import suppress
from itertools import pairwise
from typing import Any

from guinote_env import GuinoteError
from guinote_env.support.errors import brief

MAX_LENGTH, MAX_NESTING = 2**14, 8

_KEY = r"\s*[^\W\d]\w*\s*="
_OPTIONS_START = rf":(?={_KEY})"
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")
_NUMBER = re.compile(
    r"[-+]?((\d{1,3}(_\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?|[-+]?(inf|nan)|0x[\da-fA-F]+"
)
_SWEPT_RUN = r"(?<=[/\\])[\w.]+=[\w.,=-]*,seed=\d"
_WHOLE = re.compile(rf"(^|(?<=[,+=\[]))\s*({_QUOTED.pattern}|{_NUMBER.pattern})|{_SWEPT_RUN}")
_INNERMOST_LIST = re.compile(r"\[[^\[\]]*\]")


def split_partners(spec: str) -> list[str]:
    return _split(spec, r"\+")


def split_target(spec: str) -> list[str]:
    """What it names, and the text of its options if it has any."""
    return _split(spec, _OPTIONS_START, most=1)


def split_options(spec: str) -> tuple[str, dict[str, str]]:
    """`mine:Bot:depth=2` as "mine:Bot" and the text of each option."""
    target, *rest = split_target(spec)
    options: dict[str, str] = {}
    for option in _split(rest[0], ",") if rest else ():
        key, equals, value = (part.strip() for part in option.partition("="))
        if not equals or not key.isidentifier() or key in options:
            raise GuinoteError(
                f"options are key=value,key=value with each key once, not {brief(rest[0])}:"
                ' if a comma belongs to a value, write key="a,b"'
            )
        options[key] = value
    return _unquoted(target), options


def split_list(text: str) -> list[str]:
    """At commas. What reads `key=value` after a spec's options is one more of them."""
    items: list[list[str]] = []
    has_options = False
    for part in filter(None, _split(text, ",")):
        if has_options and re.match(_KEY, part):
            items[-1].append(part)
        else:
            items.append([part])
            has_options = len(split_target(part)) > 1 and part[0] != "["
    return [",".join(parts) for parts in items]


def read_value(text: str, *, as_text: bool = False) -> Any:
    """A number, true or false, a [list], or else text. `as_text` keeps `007` a name."""
    if _QUOTED.fullmatch(text):
        return _unquoted(text)
    if text.startswith("[") and text.endswith("]"):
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
    masked = _WHOLE.sub(_blank, text)
    for _ in range(MAX_NESTING):
        masked = _INNERMOST_LIST.sub(_blank, masked)
    if _INNERMOST_LIST.search(masked):
        raise GuinoteError(f"{brief(text)} nests lists deeper than the limit of {MAX_NESTING}")
    cuts = [-1, *[each.start() for each in re.finditer(separator, masked)][:most], len(text)]
    return [text[start + 1 : end].strip() for start, end in pairwise(cuts)]


def _blank(match: re.Match[str]) -> str:
    return "-" * len(match[0])
