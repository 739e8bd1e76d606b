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
        "exchange": "exchange exchanges exchanged cambio cambiar cambia cambie cambiado",
        "declare": "declare declares declaro declara declarar",
        "ask": "ask asks pregunto pregunta preguntar",
        "pass": "pass passes paso pasa pasar",
    }
)
TRUMP_WORDS = {"trump", "trumps", "triunfo", "triunfos", "pinta", "pintan", "pinte"}
_ARTICLES = {"the", "el", "la", "los", "las", "un", "una"}
_PREPOSITIONS = {"of", "in", "de", "del", "en"}
_OWN_VERBS = {"tengo", "llevo", "juego", "echo", "tiro"}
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


def plain(text: str) -> str:
    """In lower case, and without accents."""
    letters = unicodedata.normalize("NFKD", text).lower()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_in(text: str) -> list[str]:
    """Those that carry meaning. Any other sign is a word too, so that it is refused."""
    signs = re.findall(r"\d+|[^\W\d]+|\S", unicodedata.normalize("NFKC", text).lower())
    # Without its accent, "él" would pass for an article.
    words = [each if each == "él" else plain(each) for each in signs if each not in QUOTE_MARKS]
    neighbours = zip(["", *words], words, [*words[1:], ""], strict=False)
    return [word for before, word, after in neighbours if not _only_joins(before, word, after)]


def _only_joins(before: str, word: str, after: str) -> bool:
    """Elsewhere these words stand for a card or a player, or show that one was left out."""
    if word in _ARTICLES:
        return after.isalnum() and after not in _ARTICLES
    if word in _PREPOSITIONS:
        return after.isalnum() and after not in RANK_WORDS
    if word in _OWN_VERBS:
        return before == "no" or (bool(after) and before in ("", "¡", "yo"))
    if word in ("he", "ha"):
        return after in ("cantado", "cambiado")
    if word in ("my", "mi"):
        return after in RANK_WORDS
    return word in ("and", "y") or word in _PUNCTUATION


def suit_named(word: str, trump: str | None) -> str | None:
    """The letter of the suit that a word names. `trump` is that of the trump suit, if known."""
    return trump if word in TRUMP_WORDS else SUIT_WORDS.get(word)


def standard_name(text: str, trump: str | None = None) -> str:
    """The engine's name for one action, or "" if the text is none."""
    match words_in(text) if len(text) <= MAX_TEXT else []:
        case [rank, word] if rank in RANK_WORDS and (suit := suit_named(word, trump)):
            return RANK_WORDS[rank] + suit
        case [verb, word] if VERB_WORDS.get(verb) == "sing" and (suit := suit_named(word, trump)):
            return f"sing {suit}"
        case [verb, word] if VERB_WORDS.get(verb) == "exchange" and word in TRUMP_WORDS:
            return "exchange"
        case [verb]:
            return VERB_WORDS.get(verb, "")
    return ""


def suit_letter(text: str, trump: str | None = None) -> str | None:
    words = words_in(text) if len(text) <= MAX_TEXT else []
    return suit_named(words[0], trump) if len(words) == 1 else None


def read_cards(text: str, trump: str | None = None) -> list[str]:
    """Read cards as people write them, in Spanish or English.

    Args:
        text: Like "1O 3o, as y dos de copas, Rey de Bastos".
        trump: The trump suit, like "O" or "oros". With it, "as de triunfo" can be read too.

    Returns:
        The cards' names, in the order of the text.

    Raises:
        GuinoteError: A word is not understood. The message names it.

    Examples:
        >>> from guinote_env import read_cards
        >>> read_cards("3o, as y dos de copas, Rey de Bastos")
        ['3O', '1C', '2C', '12B']
    """
    letter = suit_letter(trump) if isinstance(trump, str) else None
    if trump is not None and letter is None:
        raise GuinoteError(f"trump is a suit, like 'O' or 'oros', not {brief(trump)}")
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        message = "cards are text of up to {most:,} characters, not {text}"
        raise GuinoteError(tr(message, most=MAX_TEXT, text=brief(text)))
    return cards_in(words_in(text), letter)


def cards_in(words: list[str], trump: str | None) -> list[str]:
    cards: list[str] = []
    ranks: list[str] = []
    for word in words:
        if word in RANK_WORDS:
            ranks.append(word)
        elif (suit := suit_named(word, trump)) is None or not ranks:
            raise GuinoteError(_why_no_card([word] if word.isdigit() else [*ranks[-1:], word]))
        elif len(word) == 1 and len(ranks) > 1:  # "10 3C" is more likely a slip for "1O 3C"
            raise GuinoteError(_why_no_card(ranks[:1]))
        else:
            cards += [RANK_WORDS[rank] + suit for rank in ranks]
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
