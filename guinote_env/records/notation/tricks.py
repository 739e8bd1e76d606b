"""A trick's line: its cards, and then what was drawn and announced."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from guinote_env.engine.cards import deck_cards
from guinote_env.records.notation.lines import Line, blaming_line
from guinote_env.support.errors import GuinoteError, brief
from guinote_env.text.language import tr
from guinote_env.text.names import action_number
from guinote_env.text.speech import PLACE_WORDS, WORTH_WORDS, read_cantes, read_exchange
from guinote_env.text.spelling import (
    MAX_TEXT,
    RANK_WORDS,
    SUIT_WORDS,
    TRUMP_WORDS,
    VERB_WORDS,
    cards_in,
    meanings,
    suit_named,
    words_in,
)

PLACES = {2: ("me", "opponent"), 4: ("me", "right", "partner", "left")}  # in order of play
_VERBS = VERB_WORDS | meanings({"draw": "+ draw draws drew robo roba robe"})
_KNOWN = {*_VERBS, *PLACE_WORDS, *WORTH_WORDS, *RANK_WORDS, *SUIT_WORDS, *TRUMP_WORDS}
_NUMBER = re.compile(r"(?:(?:baza|trick)\s*)?(\d{1,3})\s*[ªº]?\s*[.):\-\N{EN DASH}]", re.IGNORECASE)


class Deed(NamedTuple):
    line: int
    place: str  # or "" if it was not said
    verb: str
    detail: str  # a card, a suit's letter, "20" for an unknown suit, or ""


@dataclass
class Trick:
    line: int
    number: int | None
    cards: list[str]
    deeds: list[Deed] = field(default_factory=list)


class Wording(NamedTuple):
    """What the words of one record mean."""

    players: int
    deck: int
    names: dict[tuple[str, ...], str]  # each player's place, by the words of his name

    def words(self, text: str) -> list[str]:
        if len(text) > MAX_TEXT:
            raise GuinoteError(tr("a line has at most {most} characters", most=MAX_TEXT))
        words, found = words_in(re.sub("[()|]", " ", text)), []
        while words:
            named = [name for name in self.names if tuple(words[: len(name)]) == name]
            name = max(named, key=len, default=())
            found.append(self.names.get(name, words[0]))
            del words[: len(name) or 1]
        return found

    def cards(self, words: list[str], trump: str | None = None) -> list[str]:
        cards = cards_in(words, trump)
        for card in cards:
            if not deck_cards(self.deck) >> action_number(card) & 1:
                message = "the {deck}-card deck has no {card}"
                raise GuinoteError(tr(message, deck=self.deck, card=card))
        return cards

    def steps(self, place: str) -> list[int]:
        """How many seats after one's own that place may be."""
        if place == "opponent":
            return list(range(1, self.players, 2))
        if place not in PLACES[self.players]:
            raise GuinoteError(tr("with 2 players there are only me and opponent"))
        return [PLACES[self.players].index(place)]


def places_by_name(names: Sequence[str], me: int) -> dict[tuple[str, ...], str]:
    """Only names that cannot be taken for another player, or for a word of the game."""
    said = [tuple(words_in(name)) for name in (*names[me:], *names[:me])]
    return {
        name: place
        for name, place in zip(said, PLACES[len(names)], strict=True)
        if name and name[0].isalpha() and name[0] not in _KNOWN and said.count(name) == 1
    }


def count_cards(line: Line) -> int:
    """Of a first trick, which tells how many play."""
    with blaming_line(line.number):
        words = Wording(0, 0, {}).words(_without_number(line.text)[1])
        return len(cards_in(_card_words(words, 4), "O"))


def read_tricks(lines: Sequence[Line], wording: Wording, trump: str) -> Iterator[Trick]:
    """A line without cards goes on from the one before."""
    trick = None
    for line in lines:
        number, text = _without_number(line.text)
        goes_on = trick is not None and number is None
        with blaming_line(line.number):
            words = wording.words(text)
            played = _card_words(words, wording.players)
        if trick is None or played or not goes_on:
            if trick is not None:
                yield trick
            with blaming_line(line.number):
                trick = Trick(line.number, number, wording.cards(played, trump))
        with blaming_line(line.number):
            for place, verb, said in _clauses(words[len(played) :]):
                details = _details(verb, said, wording, trump)
                trick.deeds += [Deed(line.number, place, verb, each) for each in details]
    if trick is not None:
        yield trick


def _without_number(text: str) -> tuple[int | None, str]:
    found = _NUMBER.match(text)
    return (int(found[1]), text[found.end() :]) if found else (None, text)


def _card_words(words: list[str], players: int) -> list[str]:
    """Until the trick is full, a 20 or a 40 is more likely a slip for 2O or 4O than a cante."""
    found = list(takewhile(lambda word: word not in _VERBS and word not in PLACE_WORDS, words))
    for at, word in enumerate(found):
        is_full = sum(each in RANK_WORDS for each in found[:at]) >= players
        if word in WORTH_WORDS and (is_full or not word.isdigit()):
            return found[:at]
    return found


def _clauses(words: list[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Who, what, and the words after the verb. A player who is named is also the next one's."""
    place, at = "", 0
    while at < len(words):
        named = list(takewhile(PLACE_WORDS.__contains__, words[at:]))
        at += len(named)
        verb = _VERBS.get(words[at]) if at < len(words) else None
        at += verb is not None
        if verb == "draw":
            if named and PLACE_WORDS[named[-1]] != "me":
                raise GuinoteError(tr("write only your own draws"))
            said = words[at : at + 2]
            yield "me", verb, said
        else:
            place = PLACE_WORDS[named[-1]] if named else place  # the last, for "mi compañero"
            ends = {*_VERBS, *PLACE_WORDS, *(WORTH_WORDS if verb not in (None, "sing") else ())}
            said = words[at : next((n for n in range(at, len(words)) if words[n] in ends), None)]
            yield place, verb or "sing", said
        at += len(said)


def _details(verb: str, said: list[str], wording: Wording, trump: str) -> list[str]:
    text = " ".join(said)
    if verb == "draw":
        if not said:
            raise GuinoteError(tr("name the card that you drew, like: draw 7O"))
        return wording.cards(said, trump)
    unknown = [word for word in said if not (word in WORTH_WORDS or suit_named(word, trump))]
    if verb == "sing" and not said:
        raise GuinoteError(tr("name the cante's suit, like: sing copas"))
    if verb == "sing" and not unknown:
        return [each.removeprefix("me:") for each in read_cantes(f"me {text}", trump)]
    if verb == "exchange" and not set(said) <= TRUMP_WORDS:
        return [read_exchange(f"me {text}", trump, wording.deck).removeprefix("me:")]
    if verb == "ask" and len(said) == 1 and (suit := suit_named(text, trump)):
        return [suit]
    if verb == "exchange" or not said:
        return [""]
    message = (
        "{text} is not understood: after the cards write like `draw 7O, I sing 20 in copas`"
        " or `opponent exchanges`"
    )
    raise GuinoteError(tr(message, text=brief(" ".join(unknown) or text)))
