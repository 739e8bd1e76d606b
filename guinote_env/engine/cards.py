"""Cards and actions as numbers, and the tables that say what each card is worth."""

import numpy as np

from guinote_env.engine.jit import kernel

SUITS = 4
RANKS = 12
CARDS = SUITS * RANKS
HAND_SIZE = 6  # with a full deck
SMALL_DECK = 8  # of a game that is small enough to solve

# A card is the action that plays it. The first of four `sing` actions follows the last card.
SING = 48
EXCHANGE = 52
DECLARE = 53
ASK = 54
PASS = 55
ACTIONS = 56

ALL_CARDS = (1 << CARDS) - 1
ALL_SINGS = 0b1111 << SING

SOTA, CABALLO, REY = 10, 11, 12
_WEAKEST_FIRST = (2, 4, 5, 6, 7, 8, 9, CABALLO, SOTA, REY, 3, 1)
_WORTH = {1: 11, 3: 10, REY: 4, SOTA: 3, CABALLO: 2}


def _in_every_suit(*numbers: int) -> int:
    return sum(1 << (RANKS * suit + number - 1) for suit in range(SUITS) for number in numbers)


POINTS = np.array([_WORTH.get(card % RANKS + 1, 0) for card in range(CARDS)])
STRENGTH = np.array([_WEAKEST_FIRST.index(card % RANKS + 1) for card in range(CARDS)])
SUIT_OF = np.arange(CARDS) // RANKS
HIGHER_IN_SUIT = np.array(
    [
        sum(1 << int(other) for other in np.flatnonzero((suit == SUIT_OF) & (strength < STRENGTH)))
        for suit, strength in zip(SUIT_OF, STRENGTH, strict=True)
    ]
)
SCORING_CARDS = _in_every_suit(*_WORTH)
_DECK_40 = ALL_CARDS & ~_in_every_suit(8, 9)
_DECK_36 = _DECK_40 & ~_in_every_suit(2)
_DECK_8 = _in_every_suit(1, REY, SOTA, 7) & (1 << 2 * RANKS) - 1


@kernel.inline
def deck_cards(deck: int) -> int:
    if deck == SMALL_DECK:
        return _DECK_8
    return ALL_CARDS if deck == 48 else _DECK_40 if deck == 40 else _DECK_36


@kernel.inline
def hand_size(deck: int) -> int:
    return 2 if deck == SMALL_DECK else HAND_SIZE


@kernel.inline
def suit_cards(suit: int) -> int:
    return 0xFFF << (RANKS * suit)


@kernel.inline
def cante_cards(suit: int) -> int:
    return (1 << (SOTA - 1) | 1 << (REY - 1)) << (RANKS * suit)


@kernel.inline
def exchange_card(deck: int, trump: int) -> int:
    """The trump that may take the face-up card's place."""
    return RANKS * trump + (9 if deck == 48 else 7) - 1


@kernel.inline
def cards_that_beat(card: int, trump: int) -> int:
    """The cards that would take a trick from `card`."""
    return HIGHER_IN_SUIT[card] | (0 if SUIT_OF[card] == trump else suit_cards(trump))
