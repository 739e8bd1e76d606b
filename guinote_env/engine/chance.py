"""Randomness without a generator: every draw is a pure function of a key and a counter.

That is why results never depend on threads, on batch sizes or on the order of work.
"""

import numpy as np

from guinote_env.engine.bits import count, lowest, nth
from guinote_env.engine.cards import deck_cards
from guinote_env.engine.jit import kernel
from guinote_env.engine.state import NONE, Bytes, Ints


@kernel.inline
def _scramble(word: np.uint64) -> np.uint64:
    # The output function of SplitMix64.
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel.inline
def derive(key: int, counter: int) -> int:
    """A new key of 63 bits, unrelated to that of any other key or counter."""
    step = np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(_scramble(_scramble(np.uint64(key)) + step) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def derive_range(key: int, start: int, stop: int) -> Ints:
    keys = np.empty(stop - start, np.int64)
    for counter in range(start, stop):
        keys[counter - start] = derive(key, counter)
    return keys


@kernel.inline
def below(key: int, limit: int) -> int:
    """A derived key as a whole number under a small `limit`."""
    return ((key >> 15) * limit) >> 48


@kernel.inline
def fraction(key: int) -> float:
    """A derived key as a number from 0 up to, but without, 1."""
    return (key >> 10) / 2.0**53


@kernel.inline
def pick(key: int, members: int) -> int:
    return nth(members, below(key, count(members)))


@kernel
def shuffle(order: Bytes, deck: int, key: int) -> None:
    cards = deck_cards(deck)
    for position in range(deck):
        other = below(derive(key, position), position + 1)
        order[position] = order[other]
        order[other] = lowest(cards)
        cards &= cards - 1
    order[deck:] = NONE
