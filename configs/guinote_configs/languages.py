"""Which language a name or the locale means. `guinote --help` asks without loading the engine."""

import locale
import os
import re

NAMES = {
    "en": ("en", "english", "inglés", "ingles"),
    "es": ("es", "spanish", "español", "espanol", "castellano"),
}
_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


def code_of(name: str) -> str | None:
    """Also for a locale's name: es_ES.UTF-8, or Spanish_Spain on Windows."""
    word = re.split("[-_.@:]", name.strip().lower())[0]
    return next((code for code, names in NAMES.items() if word in names), None)


def users_language() -> str:
    """The locale's, or English if there is no translation into that."""
    name = next(filter(None, map(os.getenv, _LOCALE_VARIABLES)), None)
    return code_of(name or locale.setlocale(locale.LC_CTYPE)) or "en"
