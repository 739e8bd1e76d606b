"""Cards and actions as people write them: `1O`, `1o`, `as de oros`, `Sota y Rey de Copas`."""

import re
import unicodedata

from guinote_env.support.errors import GuinoteError, brief
from guinote_env.text.language import tr

MAX_TEXT = 2000


def meanings(spellings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


SUIT_WORDS = meanings(
    {
        "O": "o oro oros coins gold golds",
        "C": "c copa copas cups",
        "E": "e espada espadas swords",
        "B": "b basto bastos clubs batons",
    }
)
RANK_WORDS = {str(number): str(number) for number in range(1, 13)} | meanings(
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
VERB_WORDS = meanings(
    {
        "sing": "sing sings sang canto cantar cante canta cantado",
        "exchange": "exchange exchanged cambio cambiar cambia cambie cambiado",
        "declare": "declare declaro declarar",
        "ask": "ask pregunto preguntar",
        "pass": "pass paso pasar",
    }
)
_FILLERS = {
    *("of", "the", "and", "in", "my"),
    *("de", "del", "el", "la", "los", "las", "un", "una", "y", "en", "mi", "he", "ha"),
    *("tengo", "llevo", "juego", "echo", "tiro"),
}
_TRUMPS = {"trump", "trumps", "triunfo", "triunfos", "pinta", "pintan", "pinte", "es", "son"}
_PUNCTUATION = set(",;:.¿?¡![]-\N{EN DASH}\N{EM DASH}")
# Phones and word processors curl them.
QUOTES = {
    "'": "'",
    '"': '"',
    "“": "”",
    "«": "»",
    "\N{LEFT SINGLE QUOTATION MARK}": "\N{RIGHT SINGLE QUOTATION MARK}",
}
QUOTE_MARKS = "".join([*QUOTES, *QUOTES.values()])
_IGNORED = _FILLERS | _TRUMPS | _PUNCTUATION | set(QUOTE_MARKS)


def plain(text: str) -> str:
    """In lower case, and without accents."""
    letters = unicodedata.normalize("NFKD", text).lower()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_in(text: str) -> list[str]:
    """Those that carry meaning. Any other sign is a word too, so that it is refused."""
    return [word for word in re.findall(r"\d+|[^\W\d]+|\S", plain(text)) if word not in _IGNORED]


def standard_name(text: str) -> str:
    """The engine's name for one action, or "" if the text is none."""
    match words_in(text) if len(text) <= MAX_TEXT else []:
        case [rank, suit] if rank in RANK_WORDS and suit in SUIT_WORDS:
            return RANK_WORDS[rank] + SUIT_WORDS[suit]
        case [verb, suit] if VERB_WORDS.get(verb) == "sing" and suit in SUIT_WORDS:
            return f"sing {SUIT_WORDS[suit]}"
        case [verb]:
            return VERB_WORDS.get(verb, "")
    return ""


def suit_letter(text: str) -> str | None:
    words = words_in(text[:MAX_TEXT])
    return SUIT_WORDS.get(words[0]) if len(words) == 1 else None


def read_cards(text: str) -> list[str]:
    """The cards in a text like "1O 3o, as y dos de copas, Rey de Bastos", by their names."""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        message = "cards are text of up to {most:,} characters, not {text}"
        raise GuinoteError(tr(message, most=MAX_TEXT, text=brief(text)))
    cards: list[str] = []
    ranks: list[str] = []
    for word in words_in(text):
        if word in RANK_WORDS:
            ranks.append(word)
        elif word not in SUIT_WORDS or not ranks:
            raise GuinoteError(_why_no_card([word] if word.isdigit() else [*ranks[-1:], word]))
        elif len(word) == 1 and len(ranks) > 1:  # "10 3C" is more likely a slip for "1O 3C"
            raise GuinoteError(_why_no_card(ranks[:1]))
        else:
            cards += [RANK_WORDS[rank] + SUIT_WORDS[word] for rank in ranks]
            ranks = []
    if ranks:
        raise GuinoteError(_why_no_card(ranks[:1]))
    return cards


def _why_no_card(words: list[str]) -> str:
    if words[-1].endswith("0") and words[-1][:-1] in RANK_WORDS:
        message = "{rank}0 has no suit: for oros write {rank}O, with the letter O and not a zero"
        return tr(message, rank=words[-1][:-1])
    return tr(
        "{text} is not a card: write its number and its suit, like 1O, 12c or sota de espadas",
        text=brief(" ".join(words)),
    )
