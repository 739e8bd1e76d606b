"""Shares of hands, where a deal may have been played more than once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.arena.intervals import interval_from_sums
from guinote_env.lowlevel import Ints, States

Flags = NDArray[np.bool_]


class Repeats(NamedTuple):
    """By hand."""

    deals: Ints  # a number that hands with the same first deal share
    is_new_game: Flags  # no earlier hand had that deal and the same play


class GamesSeen:
    """The hands so far, by their hashes, so that a deal is known wherever it comes again."""

    def __init__(self) -> None:
        self._games: set[int] = set()

    def add(self, hands: States) -> Repeats:
        deals, is_new_game = np.empty(len(hands), np.int64), np.empty(len(hands), np.bool_)
        for row, hand in enumerate(hands):
            deal = hand["deals"][0].tobytes()
            game = hash(deal + hand["log"][: hand["log_length"]].tobytes())
            deals[row], is_new_game[row] = hash(deal), game not in self._games
            self._games.add(game)
        return Repeats(deals, is_new_game)


class Share:
    """A repeated game counts once among the `hands`, and adds nothing to the certainty.

    It keeps its weight in the share, or deals on which players differ would weigh double.
    """

    def __init__(self) -> None:
        self.hands = 0
        self._parts: list[tuple[Ints, Flags, Flags]] = []

    def add(self, repeats: Repeats, counts: Flags, hits: Flags) -> None:
        self.hands += int((counts & repeats.is_new_game).sum())
        self._parts.append((repeats.deals, counts, counts & hits))

    def with_interval(self) -> tuple[float, float, float]:
        """As for the number of independent hands that would vary as little as these deals do."""
        deals, *flags = map(np.concatenate, zip(*self._parts, strict=True))
        numbers = np.unique(deals, return_inverse=True)[1]
        counts, hits = (np.bincount(numbers, each) for each in flags)
        total = counts.sum()
        share = float(hits.sum() / total)
        variance = ((hits - share * counts) ** 2).sum() / total**2
        fewest = total**2 / (counts @ counts)  # if a deal's hands always came out alike
        size = min(self.hands, share * (1 - share) / variance) if variance > 0 else fewest
        return share, *interval_from_sums(size, share * size, share * size)
