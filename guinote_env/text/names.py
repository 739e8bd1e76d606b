"""The names of cards and actions."""

import operator
from collections.abc import Sequence
from functools import cache

from guinote_env.engine.bits import bit_indices
from guinote_env.engine.cards import CARDS, EXCHANGE, RANKS, SING, deck_cards
from guinote_env.support.errors import GuinoteError, IllegalAction, brief
from guinote_env.text.language import tr
from guinote_env.text.spelling import standard_name

SUIT_LETTERS = "OCEB"
SUIT_NAMES = ("oros", "copas", "espadas", "bastos")
CARD_NAMES = tuple(f"{number}{suit}" for suit in SUIT_LETTERS for number in range(1, RANKS + 1))
ACTION_NAMES = (
    *CARD_NAMES,
    *(f"sing {suit}" for suit in SUIT_LETTERS),
    *("exchange", "declare", "ask", "pass"),
)
"""The names of the 56 actions, by their numbers.

The 48 cards come first, from "1O" to "12B", with the suits in the order O, C, E, B. Then come
"sing O" to "sing B", "exchange", "declare", "ask" and "pass".
"""
_NUMBERS = {name: number for number, name in enumerate(ACTION_NAMES)}
_FIGURES = {1: "As", 3: "Tres", 10: "Sota", 11: "Caballo", 12: "Rey"}


def spoken(action: str) -> str:
    """As a player says it: "Rey de copas" for 12C, and "sing copas" for `sing C`."""
    number = action_number(action)
    if number < CARDS:
        suit, rank = divmod(number, RANKS)
        return f"{_FIGURES.get(rank + 1, rank + 1)} de {SUIT_NAMES[suit]}"
    if number < EXCHANGE:
        return tr("sing {suit}", suit=SUIT_NAMES[number - SING])
    return tr(ACTION_NAMES[number])


def _number_of(name: str) -> int | None:
    number = _NUMBERS.get(name)
    return _NUMBERS.get(standard_name(name)) if number is None else number


def action_number(action: str | int) -> int:
    """The number of an action given by name, in any usual spelling, or by number."""
    if isinstance(action, str):
        number = _number_of(action)
    else:
        try:
            number = None if isinstance(action, bool) else operator.index(action)
        except TypeError:
            number = None
    if number is None or not 0 <= number < len(ACTION_NAMES):
        raise IllegalAction(
            f"{brief(action)} is not an action (write a name like '12E' or 'sing C',"
            f" or a number from 0 to {len(ACTION_NAMES) - 1})"
        )
    return number


def names_in(members: int) -> list[str]:
    return [ACTION_NAMES[member] for member in bit_indices(int(members))]


@cache
def cards_in_deck(deck: int) -> bytes:
    """Their numbers, in order."""
    return bytes(bit_indices(deck_cards(deck)))


def read_deal(deal: Sequence[str], deck: int) -> list[int]:
    """The cards of a deal, which must hold each card of the deck once."""
    if isinstance(deal, str) or not hasattr(deal, "__len__"):
        raise GuinoteError(f"a deal is a list of cards like ['1O', '12E', ...], not {brief(deal)}")
    if len(deal) != deck:
        raise GuinoteError(f"a deal must list all {deck} cards of the deck, not {len(deal)}")
    missing = set(cards_in_deck(deck))
    cards: list[int] = []
    for name in deal:
        card = _number_of(name) if isinstance(name, str) else None
        if card is None or card not in missing:
            if card in cards:
                raise GuinoteError(f"{name} is twice in the deal: list each card once")
            raise GuinoteError(f"{brief(name)} is not a card of the {deck}-card deck, like '12E'")
        missing.remove(card)
        cards.append(card)
    return cards
