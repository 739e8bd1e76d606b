"""`--help` in the locale's language."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperGroup

from guinote_cli.options import SPEC
from guinote_configs.languages import users_language

# Typer's own words, which it keeps as settings of its module.
_TYPERS_WORDS = (
    "ARGUMENTS_PANEL_TITLE",
    "OPTIONS_PANEL_TITLE",
    "COMMANDS_PANEL_TITLE",
    "DEFAULT_STRING",
    "REQUIRED_LONG_STRING",
)


@cache
def help_texts(code: str) -> dict[str, str]:
    """By their English texts."""
    return tomllib.loads(Path(__file__).with_name(f"help.{code}.toml").read_text("utf-8"))


def _translated(english: str) -> str:
    texts = help_texts(users_language())
    parts = (part.strip() for part in english.partition(SPEC))
    return " ".join(texts.get(part, part) for part in parts if part)


def _translate(holder: object, *names: str) -> None:
    for name in names:
        if isinstance(text := getattr(holder, name, None), str):
            setattr(holder, name, _translated(text))


class _LocalHelp:
    def format_help(self: Any, context: Any, formatter: Any) -> None:
        if users_language() != "en":
            from typer import rich_utils

            _translate(rich_utils, *_TYPERS_WORDS)
            for command in (self, *getattr(self, "commands", {}).values()):
                _translate(command, "help", "options_metavar", "subcommand_metavar")
            for parameter in self.get_params(context):
                _translate(parameter, "help", "show_default", "rich_help_panel")
            usage = self.get_usage(context).replace("Usage:", _translated("Usage:"), 1)
            self.get_usage = lambda _: usage
        super().format_help(context, formatter)  # type: ignore[misc]


class Command(_LocalHelp, TyperCommand):
    pass


class Group(_LocalHelp, TyperGroup):
    pass
