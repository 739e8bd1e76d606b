"""Results as CSV files and plots."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from guinote_env.support.errors import printable
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, check_writable, typed_path, write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Interval: TypeAlias = tuple[float, float] | None
_MOST_NUMBERED = 14  # agents in a matrix whose cells have room for a number


def check_csv_path(where: Where) -> Path:
    path = typed_path(where)
    check_writable(path, ".csv")
    return path


def write_csv(where: Where, rows: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    write_atomically(check_csv_path(where), text.getvalue().encode())


def _inert(cell: object) -> object:
    """A spreadsheet would run a text that starts like a formula, and a terminal an escape code."""
    if not isinstance(cell, str):
        return cell
    return printable(f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell)


def check_plot_path(where: Where) -> Path:
    path = typed_path(where)
    check_writable(path, ".png", ".svg", ".pdf")
    require_extra("analysis", "a plot", "matplotlib")
    return path


def new_figure(width: float, height: float) -> "Figure":
    require_extra("analysis", "a plot", "matplotlib")
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def write_figure(where: Where, figure: "Figure") -> None:
    path, picture = check_plot_path(where), io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=150)
    write_atomically(path, picture.getvalue())


def plot_cross_play(
    axes: "Axes", agents: Sequence[str], win_rates: Mapping[tuple[str, str], float]
) -> None:
    """The share of hands that each row's agent won against each column's."""
    rates = np.array([[win_rates.get((a, b), np.nan) for b in agents] for a in agents])
    reach = max(0.01, np.nanmax(rates) - 0.5)
    image = axes.imshow(rates, cmap="RdBu", vmin=0.5 - reach, vmax=0.5 + reach, aspect="auto")
    axes.figure.colorbar(image, ax=axes, format="{x:.1%}")
    if len(agents) <= _MOST_NUMBERED:
        for row, column in np.argwhere(~np.isnan(rates)):
            rate = rates[row, column]
            colour = "white" if abs(rate - 0.5) > 0.6 * reach else "black"
            axes.text(column, row, f"{100 * rate:.1f}", ha="center", va="center", color=colour)
    places = range(len(agents))  # columns go by number, since a spec can be long
    axes.set_xticks(places, [str(place + 1) for place in places])
    labels = [f"{printable(agent)} ({number})" for number, agent in enumerate(agents, 1)]
    axes.set_yticks(places, labels, parse_math=False)
    axes.set_title("hands that the row's agent won against the column's", fontsize="medium")


def plot_intervals(
    axes: "Axes", labels: Sequence[str], values: Sequence[float], intervals: Sequence[Interval]
) -> None:
    """A row for each label, from the top."""
    for place, (value, interval) in enumerate(zip(values, intervals, strict=True)):
        if interval is not None:
            axes.plot(interval, [place] * 2, "|-", color="C0")
        axes.plot(value, place, "o", color="C0", markersize=4)
    axes.set_yticks(range(len(labels)), list(map(printable, labels)), parse_math=False)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(alpha=0.3)
