"""Cards and actions as people write them: `1O`, `1o`, `as de oros`, `Rey de Copas`."""

import re
import unicodedata

from guinote_env.support.errors import GuinoteError, brief

MAX_TEXT = 2000


def _meanings(spellings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


_SUITS = _meanings(
    {
        "O": "o oro oros coins gold golds",
        "C": "c copa copas cups",
        "E": "e espada espadas swords",
        "B": "b basto bastos clubs batons",
    }
)
_RANKS = {str(number): str(number) for number in range(1, 13)} | _meanings(
    {
        "1": "as uno ace",
        "2": "dos two",
        "3": "tres three",
        "4": "cuatro four",
        "5": "cinco five",
        "6": "seis six",
        "7": "siete seven",
        "8": "ocho eight",
        "9": "nueve nine",
        "10": "sota diez jack knave",
        "11": "caballo once knight horse",
        "12": "rey doce king",
    }
)
_VERBS = _meanings(
    {
        "sing": "sing canto cantar cante",
        "exchange": "exchange cambio cambiar",
        "declare": "declare declaro declarar",
        "ask": "ask pregunto preguntar",
        "pass": "pass paso pasar",
    }
)
_FILLERS = {"de", "of", "el", "la", "the", "y", "and", "en", "in"}


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).lower()
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    return [word for word in re.findall(r"\d+|[^\W\d]+|[^\w\s,;]", plain) if word not in _FILLERS]


def standard_name(text: str) -> str:
    """The engine's name for one action, or "" if the text is none."""
    match _words(text) if len(text) <= MAX_TEXT else []:
        case [rank, suit] if rank in _RANKS and suit in _SUITS:
            return _RANKS[rank] + _SUITS[suit]
        case [verb, suit] if _VERBS.get(verb) == "sing" and suit in _SUITS:
            return f"sing {_SUITS[suit]}"
        case [verb]:
            return _VERBS.get(verb, "")
    return ""


def suit_letter(text: str) -> str | None:
    words = _words(text[:MAX_TEXT])
    return _SUITS.get(words[0]) if len(words) == 1 else None


def read_cards(text: str) -> list[str]:
    """The cards in a text like "1O 3o, as de copas y Rey de Bastos", by their names."""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise GuinoteError(f"cards are text of up to {MAX_TEXT:,} characters, not {brief(text)}")
    words, cards = [word for word in _words(text) if word not in "-.[]'\""], []
    for rank, suit in zip(words[::2], [*words[1::2], ""], strict=False):
        if rank not in _RANKS or suit not in _SUITS:
            raise GuinoteError(_why_no_card(rank, suit))
        cards.append(_RANKS[rank] + _SUITS[suit])
    return cards


def _why_no_card(rank: str, suit: str) -> str:
    if rank.endswith("0") and rank[:-1] in _RANKS and suit not in _SUITS:
        return f"{rank} has no suit: for oros write {rank[:-1]}O, with the letter O and not a zero"
    return (
        f"{brief(f'{rank} {suit}'.strip())} is not a card: write its number and its suit,"
        " like 1O, 12c or sota de espadas"
    )
