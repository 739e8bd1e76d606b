"""The language of what the commands say. The library speaks English unless it is told."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from guinote_configs.languages import NAMES, code_of, users_language
from guinote_env.support.errors import GuinoteError, brief

_language = ContextVar("language", default="en")


def language_code(language: str | None) -> str:
    """None means the locale's language, or English if there is no translation into that."""
    code = users_language() if language is None else code_of(str(language))
    if code is None:
        raise GuinoteError(f"the language is {' or '.join(NAMES)}, not {brief(language)}")
    return code


def present_language() -> str:
    return _language.get()


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    token = _language.set(language_code(language))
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
