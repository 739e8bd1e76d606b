"""The language of what `play` and `advise` say. The library speaks English unless it is told."""

import locale
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from guinote_env.support.errors import GuinoteError, brief

_NAMES = {
    "en": ("en", "english", "inglés", "ingles"),
    "es": ("es", "spanish", "español", "espanol", "castellano"),
}
_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_language = ContextVar("language", default="en")


def _code_of(name: str) -> str | None:
    """Also for a locale's name: es_ES.UTF-8, or Spanish_Spain on Windows."""
    word = re.split("[-_.@:]", name.strip().lower())[0]
    return next((code for code, names in _NAMES.items() if word in names), None)


def _users_locale() -> str:
    return next(filter(None, map(os.getenv, _LOCALE_VARIABLES)), None) or locale.setlocale(
        locale.LC_CTYPE
    )


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """None means the locale's language, or English if there is no translation into that."""
    code = (_code_of(_users_locale()) or "en") if language is None else _code_of(language)
    if code is None:
        raise GuinoteError(f"the language is {' or '.join(_NAMES)}, not {brief(language)}")
    token = _language.set(code)
    try:
        yield
    finally:
        _language.reset(token)


@cache
def translations(code: str) -> dict[str, str]:
    """By their English texts."""
    return tomllib.loads(Path(__file__).with_name(f"{code}.toml").read_text("utf-8"))


def tr(english: str, /, **values: object) -> str:
    """The text in the present language, with its {fields} filled."""
    code = _language.get()
    text = english if code == "en" else translations(code).get(english, english)
    return text.format(**values)
