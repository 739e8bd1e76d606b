"""What players say of cantes, exchanges and points, in Spanish or English.

Each reader gives the notation that `guinote_agents.Situation` takes.
"""

import re
from typing import NamedTuple

from guinote_env.engine.cards import exchange_card
from guinote_env.engine.state import TO_WIN
from guinote_env.support.errors import GuinoteError, brief
from guinote_env.text.language import tr
from guinote_env.text.names import CARD_NAMES, SUIT_LETTERS, SUIT_NAMES, spoken
from guinote_env.text.spelling import (
    MAX_TEXT,
    QUOTE_MARKS,
    RANK_WORDS,
    SUIT_WORDS,
    TRUMP_WORDS,
    VERB_WORDS,
    cards_in,
    meanings,
    plain,
    suit_named,
    words_in,
)

MALAS = TO_WIN // 2  # the points after these are buenas

PLACE_WORDS = meanings(
    {
        "me": "me i yo my mi",
        "partner": "partner companero companera compa compi pareja",
        "opponent": "opponent rival contrario contraria oponente adversario adversaria",
        "right": "right derecha",
        "left": "left izquierda",
    }
)
WORTH_WORDS = meanings({"20": "20 veinte twenty", "40": "40 cuarenta forty"})
_PLAYERS = meanings({"2": "2 dos two mano", "4": "4 cuatro four parejas pairs"})
_NAMING_TRUMPS = TRUMP_WORDS | {"es", "son", "is", "are"}
_NOTHING = {"no", "none", "nobody", "nada", "nadie", "ninguno", "ninguna"}
_SIDES = meanings(
    {"ours": "ours we us me yo nosotros nosotras", "theirs": "theirs they them ellos ellas rival"}
)
_SIDE = rf"(?:({'|'.join(_SIDES)})[ :]*)?(\d{{1,4}})(?!\d) ?(buena|mala)?s?"
_SCORE = re.compile(rf"(?:vamos )?{_SIDE} ?(?:[-,;:/\N{{EN DASH}}]|to|a|y|contra)? ?{_SIDE}\.?")


class Cante(NamedTuple):
    """As much of it as was said."""

    worth: str | None
    suit: str | None

    def named(self, trump: str) -> str:
        """Its suit's letter, or "20" for one whose suit was not said."""
        if self.suit is None:
            return trump if self.worth == "40" else "20"
        if self.worth and (self.worth == "40") != (self.suit == trump):
            message = "trumps are {trumps}, so there is no {worth} in {suit}: check the cante"
            trumps, suit = (SUIT_NAMES[SUIT_LETTERS.index(each)] for each in (trump, self.suit))
            raise GuinoteError(tr(message, trumps=trumps, worth=self.worth, suit=suit))
        return self.suit


def says_nothing(text: str) -> bool:
    return set(words_in(text)) <= _NOTHING


def read_players(text: str) -> int | None:
    words = set(words_in(text)) - {"a", "de", "por", "somos", "jugadores", "players"}
    counts = {_PLAYERS.get(word) for word in words}
    return int(count) if len(counts) == 1 and (count := counts.pop()) else None


def read_trumps(text: str) -> str:
    """The face-up card's name, or only the letter of its suit."""
    words = [word for word in words_in(text) if word not in _NAMING_TRUMPS]
    is_suit = len(words) == 1 and words[0] in SUIT_WORDS
    found = [SUIT_WORDS[words[0]]] if is_suit else cards_in(words, None)
    if len(found) != 1:
        raise GuinoteError(tr("give the face-up card or its suit, like 5O or oros"))
    return found[0]


def read_own_cante(text: str, trump: str) -> Cante | None:
    """From "canto", "las cuarenta" or "canto veinte en copas". None if the text is no cante."""
    words = words_in(text)
    said = _after_verb("sing", words)
    if words and not said:
        return Cante(None, None)
    cantes = _cantes_in(said, trump)
    return cantes[0] if len(cantes) == 1 and (cantes[0].worth or said != words) else None


def read_cantes(text: str, trump: str) -> list[str]:
    """From "yo veinte en copas, mi compañero las cuarenta"."""
    found = []
    for place, words in _by_place(text):
        said = _after_verb("sing", words)
        if not (cantes := _cantes_in(said, trump)):
            unknown = (
                word for word in said if not (word in WORTH_WORDS or suit_named(word, trump))
            )
            message = "a cante is like me:copas or me:40, with 20 for an unknown suit; not {text}"
            raise GuinoteError(tr(message, text=brief(next(unknown, text))))
        found += [f"{place}:{cante.named(trump)}" for cante in cantes]
    return found


def read_exchange(text: str, trump: str, deck: int) -> str:
    """From "compañero: as de oros" or "yo cambié el siete por el as"."""
    (place, words), *others = _by_place(text)
    if others:
        raise GuinoteError(tr("a deal has only one exchange: name who made it"))
    cards = []
    for part in re.split(r"\b(?:por|for)\b", " ".join(_after_verb("exchange", words))):
        said = part.split()
        cards += cards_in([*said, trump.lower()] if part.strip() in RANK_WORDS else said, trump)
    given = CARD_NAMES[exchange_card(deck, SUIT_LETTERS.index(trump))]
    if len(cards) == 2 and given in cards:
        cards.remove(given)
    if len(cards) > 1:
        message = "an exchange gives the {card} for one card, not {cards}"
        raise GuinoteError(tr(message, card=spoken(given), cards=" / ".join(map(spoken, cards))))
    return f"{place}:{''.join(cards)}"


def _after_verb(verb: str, words: list[str]) -> list[str]:
    """Only the first word may be the verb: a later one may have another subject."""
    return words[1:] if words and VERB_WORDS.get(words[0]) == verb else words


def read_score(text: str) -> tuple[int, int]:
    """Ours and theirs, from "62-30", "12 buenas a 30 malas" or "ellos 30, nosotros 62"."""
    said = " ".join(plain(text).split()).strip(QUOTE_MARKS)
    score = _SCORE.fullmatch(said)
    if score is None or (score[1] and _SIDES[score[1]] == _SIDES.get(score[4])):
        message = "give two numbers, ours first, like 45-30 or 12 buenas a 30 malas, not {text}"
        raise GuinoteError(tr(message, text=brief(text)))
    sides = [(int(score[2]), score[3]), (int(score[5]), score[6])]
    if len({half is None for number, half in sides if number}) > 1:
        raise GuinoteError(tr("say buenas or malas after both numbers, or after neither"))
    if any(half == "mala" and number > MALAS for number, half in sides):
        raise GuinoteError(tr("malas go up to {malas}, and the rest are buenas", malas=MALAS))
    first, second = (number + MALAS * (half == "buena") for number, half in sides)
    is_swapped = _SIDES.get(score[1]) == "theirs" or _SIDES.get(score[4]) == "ours"
    return (second, first) if is_swapped else (first, second)


def _by_place(text: str) -> list[tuple[str, list[str]]]:
    """Each player who is named, with the words that follow."""
    words = words_in(text)
    if len(text) > MAX_TEXT or not words or words[0] not in PLACE_WORDS:
        message = "start with who it was (me, opponent, right, partner, left), not {text}"
        raise GuinoteError(tr(message, text=brief(text)))
    parts: list[tuple[str, list[str]]] = []
    for word, after in zip(words, [*words[1:], ""], strict=True):
        if word in ("my", "mi") and after in PLACE_WORDS:
            continue
        if word not in PLACE_WORDS:
            parts[-1][1].append(word)
        elif PLACE_WORDS[word] in ("right", "left") and parts[-1:] == [("opponent", [])]:
            parts[-1] = (PLACE_WORDS[word], [])  # "el rival de la derecha"
        else:
            parts.append((PLACE_WORDS[word], []))
    return parts


def _cantes_in(words: list[str], trump: str) -> list[Cante]:
    """None at all, if any word is neither a worth nor a suit."""
    cantes: list[Cante] = []
    for word in words:
        if word in WORTH_WORDS and cantes and cantes[-1].worth is None:
            return []  # "copas 20" may be one cante or two
        if word in WORTH_WORDS:
            cantes.append(Cante(WORTH_WORDS[word], None))
        elif (suit := suit_named(word, trump)) is None:
            return []
        elif cantes and cantes[-1].suit is None:
            cantes[-1] = cantes[-1]._replace(suit=suit)
        else:
            cantes.append(Cante(None, suit))
    return cantes
