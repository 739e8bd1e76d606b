"""The notation's lines: what each starts with, and which belong to one record."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from guinote_env.records.encoding import MAX_LINE_LENGTH
from guinote_env.support.errors import GuinoteError
from guinote_env.text.language import tr
from guinote_env.text.speech import PLACE_WORDS
from guinote_env.text.spelling import plain

VERSION = 1
LANGUAGES = ("en", "es")
# As they are written in those languages, and then what else is read. Stored texts depend on them.
HEADINGS = {
    "version": ("Guiñote", "Guiñote"),
    "players": ("Players", "Jugadores", "Jugadoras", "Juegan"),
    "seat": ("Seat", "Asiento"),
    "rules": ("Rules", "Reglas"),
    "notes": ("Notes", "Notas"),
    "hand": ("Hand", "Mano"),
    "vuelta": ("Vuelta", "Vuelta", "Vueltas", "De vueltas"),
    "face_up": ("Face up", "Pinta", "Face-up", "Pintan", "Triunfo", "Trumps", "Trump"),
    "me": ("My cards", "Mis cartas", "Cards", "Cartas", "Llevo", "Tengo"),
    "stock": ("Stock", "Mazo"),
    "leader": ("Leader", "Sale", "Lead", "Salgo"),
    "points": ("Points", "Tantos", "Puntos"),
    "unplayed": ("Unplayed vuelta", "Vuelta sin jugar"),
    "arrastre": ("Arrastre", "Arrastre"),
    "end": ("End", "Fin"),
}
OF_RECORD = ("version", "players", "seat", "rules", "notes")
_OF_DEAL = ("face_up", "me", "stock", "leader")
_KEYS = {plain(word): key for key, words in HEADINGS.items() for word in words}
_WORD = re.compile(r"[^\s:=.#\d]+")


class Line(NamedTuple):
    number: int
    key: str  # in HEADINGS, or "" for none
    text: str  # after its heading


class BadLine(GuinoteError):
    def __init__(self, cause: str, number: int = 0) -> None:
        super().__init__(cause)
        self.number = number


@contextmanager
def blaming_line(number: int) -> Iterator[None]:
    try:
        yield
    except BadLine:
        raise
    except GuinoteError as error:
        raise BadLine(str(error), number) from None


def line_from(number: int, text: str) -> Line:
    for word in reversed(list(islice(_WORD.finditer(text[:40]), 3))):
        if key := _KEYS.get(" ".join(plain(text[: word.end()]).split())):
            rest = text[word.end() :].lstrip().lstrip(":=.").strip()
            if key not in ("players", "notes"):  # a name may hold a #
                rest = rest.partition("#")[0].strip()
            if key == "hand" and not rest.rstrip(":.").isdecimal():  # "Mano: 1C 2C…"
                key = "me"
            return Line(number, key, rest)
    return Line(number, "", text.partition("#")[0].strip())


def place_of(line: Line) -> Line:
    """A line like "Rival: 1C 2C…" with that place as its key. Any other stays as it is."""
    who, _, cards = line.text.partition(":")
    place = None if line.key else PLACE_WORDS.get(plain(who[:40]).strip())
    return Line(line.number, place, cards) if place else line


def grouped(
    lines: Iterable[tuple[int, str | None]],
) -> Iterator[tuple[int, str | list[Line] | None]]:
    """The lines of each written record together, and any other by itself, as soon as it comes.

    None stands for a line or a record that is too long.
    """
    block: list[Line] = []
    size, has_play = 0, False
    for number, text in lines:
        if text is not None and text.startswith("#"):
            continue
        line = None if text is None or text.startswith("{") else line_from(number, text)
        if block and (line is None or _ends_record(line, has_play)):
            yield block[0].number, block if size <= MAX_LINE_LENGTH else None
            block, size, has_play = [], 0, False
        if line is None or not (block or line.key):
            yield number, text
        elif line.key not in ("end", "arrastre"):
            if size <= MAX_LINE_LENGTH:
                block.append(line)
            size += len(str(text)) + 1
            is_play = not place_of(line).key
            has_play = (has_play or is_play) and line.key not in ("hand", "vuelta")
    if block:
        yield block[0].number, block if size <= MAX_LINE_LENGTH else None


def _ends_record(line: Line, has_play: bool) -> bool:
    return line.key in ("version", "end") or (has_play and line.key in (*OF_RECORD, *_OF_DEAL))


def stray_line() -> GuinoteError:
    message = (
        "it is not JSON, and does not begin a written hand as `Face up: 5O` does:"
        " put # before a comment"
    )
    return GuinoteError(tr(message))
