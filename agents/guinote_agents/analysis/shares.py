"""Shares of hands, where a deal may have been played more than once."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from guinote_agents.arena.intervals import interval_from_sums
from guinote_env.lowlevel import Ints, States

Flags = NDArray[np.bool_]


class Repeats(NamedTuple):
    """By hand."""

    deals: Ints  # a number that hands with the same first deal share
    is_new_game: Flags  # no earlier hand had that deal and the same play

    @classmethod
    def among(cls, hands: States) -> Self:
        numbers, games = dict[bytes, int](), dict[tuple[int, bytes], int]()
        deals, is_new_game = np.empty(len(hands), np.int64), np.empty(len(hands), np.bool_)
        for row, hand in enumerate(hands):
            deals[row] = deal = numbers.setdefault(hand["deals"][0].tobytes(), len(numbers))
            play = hand["log"][: hand["log_length"]].tobytes()
            is_new_game[row] = games.setdefault((deal, play), row) == row
        return cls(deals, is_new_game)


class Share:
    """A repeated game counts once among the `hands`, and adds nothing to the certainty.

    It keeps its weight in the `value`, or deals on which players differ would weigh double.
    """

    def __init__(self) -> None:
        self.hands = 0
        # Of each deal's hands that count, and of the hits among them: their sums and products.
        self._sums, self._products = np.zeros(2), np.zeros((2, 2))

    def add(self, repeats: Repeats, counts: Flags, hits: Flags) -> None:
        self.hands += int((counts & repeats.is_new_game).sum())
        by_deal = np.stack([np.bincount(repeats.deals, each) for each in (counts, counts & hits)])
        self._sums += by_deal.sum(axis=1)
        self._products += by_deal @ by_deal.T

    @property
    def value(self) -> float:
        return float(self._sums[1] / self._sums[0])

    def interval(self) -> tuple[float, float]:
        """As for the number of independent hands that would vary as little as these deals do."""
        share, total = self.value, self._sums[0]
        deviation = np.array([-share, 1])
        variance = deviation @ self._products @ deviation / total**2
        fewest = total**2 / self._products[0, 0]  # if a deal's hands always came out alike
        size = min(self.hands, share * (1 - share) / variance) if variance > 0 else fewest
        return interval_from_sums(size, share * size, share * size)
