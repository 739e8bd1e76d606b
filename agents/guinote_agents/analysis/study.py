"""What many finished hands say about the game, and about those who played them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from guinote_agents.analysis.habits import KINDS, STAGES, kinds_of, stages_of
from guinote_agents.analysis.shares import GamesSeen, Repeats, Share
from guinote_agents.arena.charts import new_figure, plot_intervals
from guinote_agents.bots import HeuristicAgent
from guinote_env import ACTION_NAMES, GuinoteError, View
from guinote_env.lowlevel import MAX_SEATS, NONE, RANKS, STRENGTH, Ints, states_of
from guinote_env.records.frames import Chunk, announcements_of, chunks_of
from guinote_env.records.storage import Source
from guinote_env.support.errors import whole_number
from guinote_env.support.extras import require_extra
from guinote_env.text.names import spoken

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Study:
    """Statistics of many hands: what each advantage is worth, and how the players choose.

    It reads the records once, and needs the extra `analysis`. Records of one deal, as evaluations
    write them, are not taken as independent.

    Args:
        source: A file of records, one record, or any number of them.

    Attributes:
        hands: How many finished hands were counted.

    Raises:
        GuinoteError: A record holds only one seat's cards, or no hand is finished.

    Examples:
        >>> from guinote_agents import Study, self_play
        >>> study = Study(self_play("heuristic", hands=50))
        >>> int(study.worth().loc["leads first", "hands"])
        50
    """

    def __init__(self, source: Source) -> None:
        require_extra("analysis", "a study", "pandas")
        self._vueltas = Share()
        self._results: dict[str, Share] = defaultdict(Share)
        self._choices = np.zeros((len(STAGES), len(KINDS), len(KINDS)), np.int64)
        self._examples: dict[int, tuple[View, str, str]] = {}
        seen = GamesSeen()
        for chunk in chunks_of(source):
            if (chunk.seat != NONE).any():
                raise GuinoteError("a study needs every seat's cards: leave out one-seat records")
            repeats = seen.add(chunk.turns.hands)
            self._count_hands(chunk, repeats)
            self._count_choices(chunk, repeats)
        self.hands = self._vueltas.hands
        if not self.hands:
            raise GuinoteError("a study needs finished hands, and these records have none")

    def _count_hands(self, chunk: Chunk, repeats: Repeats) -> None:
        winners = chunk.turns.hands["winner"]
        is_over = winners != NONE
        self._vueltas.add(repeats, is_over, chunk.turns.hands["vuelta"] == 1)
        for advantage, seats in _advantages(chunk):
            self._results[advantage].add(repeats, is_over & (seats != NONE), seats % 2 == winners)

    def _count_choices(self, chunk: Chunk, repeats: Repeats) -> None:
        chosen = chunk.decisions(forced=False)
        chosen = chosen[repeats.is_new_game[chunk.turns.rows[chosen]]]
        views, played = chunk.turns.views(chosen), chunk.turns.actions[chosen]
        states, advised = (
            states_of(views),
            HeuristicAgent(0).act_batch(views, np.zeros_like(chosen)),
        )
        places = stages_of(states), kinds_of(states, advised), kinds_of(states, played)
        np.add.at(self._choices, places, 1)
        cases = np.ravel_multi_index(places, self._choices.shape)
        for case, row in zip(*np.unique(cases, return_index=True), strict=True):
            if case not in self._examples:
                names = ACTION_NAMES[advised[row]], ACTION_NAMES[played[row]]
                self._examples[case] = views[row], *names

    def worth(self) -> "DataFrame":
        """For each advantage, like leading first: the hands with it, and the share that it won."""
        return _proportions(
            {name: each for name, each in self._results.items() if each.hands}, "won"
        )

    def plot_worth(self) -> "Figure":
        """A matplotlib figure of `worth`, with the 95% intervals."""
        table = self.worth()
        figure = new_figure(7, 1 + 0.3 * len(table))
        axes, bounds = figure.subplots(), 100 * table[["ci95_low", "ci95_high"]].to_numpy()
        plot_intervals(axes, list(table.index), list(100 * table["won"]), bounds.tolist())
        axes.axvline(50, color="grey", linewidth=1)
        axes.set_xlabel("% of hands won by the side that…, with its 95% interval")
        return figure

    def vueltas(self) -> "DataFrame":
        """A table with the share of hands that needed a second deal, and its 95% interval."""
        return _proportions({"vuelta": self._vueltas}, "share")

    def agreement(self) -> "DataFrame":
        """By stage, how often the players chose the kind of action that `heuristic` would."""
        totals, alike = self._choices.sum(axis=(1, 2)), self._choices.trace(axis1=1, axis2=2)
        rows = zip(STAGES, totals, alike, strict=True)
        found = {stage: (total, same / total) for stage, total, same in rows if total}
        return _frame(found, ["decisions", "as advised"])

    def departures(self, count: int = 10) -> "DataFrame":
        """The commonest ways in which the players chose otherwise than `heuristic` would.

        Args:
            count: The most rows to give.

        Returns:
            A table with the `stage` of the hand, the kinds of action `advised` and `played`, the
                number of such `decisions`, and their `share` of the times that this advice applied
                at this stage.
        """
        rows = {}
        for rank, case in enumerate(self._departures()[: whole_number("count", count, 1, 1000)]):
            stage, advised, played = np.unravel_index(case, self._choices.shape)
            counts = self._choices[stage, advised]
            words = STAGES[stage], KINDS[advised], KINDS[played]
            rows[rank] = *words, counts[played], counts[played] / counts.sum()
        return _frame(rows, ["stage", "advised", "played", "decisions", "share"])

    def example(self, departure: int = 0) -> tuple[View, str, str]:
        """A position in which one of the `departures` happened.

        Args:
            departure: Its row in that table, from 0.

        Returns:
            The player's view, the action that was advised, and the one that was played.

        Raises:
            GuinoteError: There is no such row.
        """
        cases = self._departures()
        if not cases:
            raise GuinoteError("these players never departed from the advice")
        return self._examples[cases[whole_number("departure", departure, 0, len(cases) - 1)]]

    def _departures(self) -> list[int]:
        counts = (self._choices * ~np.eye(len(KINDS), dtype=bool)).ravel()
        return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()


def _advantages(chunk: Chunk) -> Iterator[tuple[str, Ints]]:
    """Each one's name, and by hand the seat that had it in the first deal, or NONE."""
    openings = chunk.turns.openings()
    yield "leads first", openings["first_leader"]
    for rank in np.argsort(-STRENGTH[:RANKS]):
        cards = RANKS * openings["trump"].astype(np.int64) + rank
        holders = np.where(openings["hands"] >> cards[:, None] & 1, range(MAX_SEATS), NONE)
        name = spoken(ACTION_NAMES[rank]).split()[0]
        yield f"is dealt the {name} of trumps", holders.max(axis=1)
    made = announcements_of(chunk, openings["trump"])
    yield "exchanges", made["exchanged_by"]
    yield "sings the 40", made["forty_by"]


def _proportions(shares: dict[str, Share], name: str) -> "DataFrame":
    rows = {label: (each.hands, *each.with_interval()) for label, each in shares.items()}
    return _frame(rows, ["hands", name, "ci95_low", "ci95_high"])


def _frame(rows: dict[Any, Any], columns: list[str]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows.values()), list(rows), columns)
