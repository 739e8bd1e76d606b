"""Results as CSV files and plots."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from guinote_env.support.errors import printable
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, check_writable, typed_path, write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Interval: TypeAlias = tuple[float, float] | None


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
