"""The curves of runs and of sweeps, as a figure."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from guinote_agents.arena.charts import new_figure
from guinote_agents.policy.runs import is_run
from guinote_env import GuinoteError
from guinote_env.support.errors import brief, nearest, printable
from guinote_env.support.files import Where, typed_path
from guinote_train.experiments.sweep_result import label_of
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.curves import EVENT_FILES, read_curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame, Series

_USUAL = ("exploitability", "policy/entropy", "critic/explained_variance", "policy/kl")
_COLUMNS = 2
_COLOURS, _DASHES = 10, ("-", "--", ":", "-.")


def plot_curves(*runs: Where, names: Sequence[str] | None = None) -> "Figure":
    """Plot the learning curves of runs or sweeps. It needs the extras `train` and `analysis`.

    Args:
        *runs: The folders of runs or of sweeps. A sweep gives a line for each setting: the mean
            over its seeds, in a band from the lowest to the highest.
        names: The curves to show, as `read_curves` names its columns. By default the win rates,
            any exploitability, the entropy, the critic's explained variance and the KL divergence.

    Returns:
        A matplotlib figure with a panel for each curve, and in it a line for each run or setting.

    Raises:
        GuinoteError: A folder holds no curves, or no run has a curve of that name.
    """
    lines = [line for run in runs for line in _lines_of(typed_path(run), len(runs) == 1)]
    known = list(dict.fromkeys(name for _, tables in lines for table in tables for name in table))
    if names is None:
        rates = [name for name in known if name.startswith("win_rate/")]
        names = [name for name in rates if name != "win_rate/random"] or rates
        names += [name for name in _USUAL if name in known]
    names = [names] if isinstance(names, str) else names
    if not runs or not names:
        raise GuinoteError("plot_curves takes at least one run's folder, and one curve's name")
    rows = -(-len(names) // _COLUMNS)
    figure = new_figure(9, max(4, 2.6 * rows))
    for place, name in enumerate(names, 1):
        if name not in known:
            raise GuinoteError(f"there is no curve {brief(name)}: {nearest(str(name), known)}")
        axes = figure.add_subplot(rows, min(_COLUMNS, len(names)), place)
        for number, (_, tables) in enumerate(lines):
            if curves := [table[name].dropna() for table in tables if name in table]:
                _plot_mean(axes, curves, number)
        axes.set_title(printable(name), parse_math=False)
        axes.set_xlabel("millions of steps")
        if name == "exploitability":
            axes.set_ylabel("hands that a best response wins")
            axes.yaxis.set_major_formatter("{x:.1%}")
        axes.grid(alpha=0.3)
    has_bands = any(len(tables) > 1 for _, tables in lines)
    if len(lines) > 1 or has_bands:
        _add_legend(figure, [label for label, _ in lines], has_bands)
    return figure


def _lines_of(folder: Path, is_alone: bool) -> list[tuple[str, list["DataFrame"]]]:
    """Each line's label, with a table for each of its seeds."""
    name = folder.absolute().name
    runs = sorted({path.parent for path in folder.glob(f"*/{EVENT_FILES}") if is_run(path.parent)})
    if is_run(folder) or not runs:
        return [(name, [read_curves(folder)])]
    settings = [Checkpoint.read(run).recipe.settings() | {"seed": None} for run in runs]
    varied = [key for key in settings[0] if any(each[key] != settings[0][key] for each in settings)]
    lines: dict[str, list[DataFrame]] = {}
    for run, each in zip(runs, settings, strict=True):
        label = label_of({key: each[key] for key in varied})
        label = label if is_alone and varied else f"{name} {label}".strip()
        lines.setdefault(label, []).append(read_curves(run))
    return list(lines.items())


def _style(number: int) -> dict[str, Any]:
    return {"color": f"C{number}", "linestyle": _DASHES[number // _COLOURS % len(_DASHES)]}


def _plot_mean(axes: "Axes", curves: list["Series[float]"], number: int) -> None:
    """With a budget in minutes the seeds log at different steps. One that ended early drops out."""
    steps = np.unique(np.concatenate([curve.index for curve in curves]))
    seeds = np.array([np.interp(steps, curve.index, curve, np.nan, np.nan) for curve in curves])
    marker = "." if len(steps) < 30 else ""
    (line,) = axes.plot(steps / 1e6, np.nanmean(seeds, axis=0), marker=marker, **_style(number))
    if len(curves) > 1:
        bounds = np.nanmin(seeds, axis=0), np.nanmax(seeds, axis=0)
        axes.fill_between(steps / 1e6, *bounds, color=line.get_color(), alpha=0.2, linewidth=0)


def _add_legend(figure: "Figure", labels: list[str], has_bands: bool) -> None:
    from matplotlib.lines import Line2D

    figure.legend(
        [Line2D([], [], **_style(number)) for number in range(len(labels))],
        [printable(label).replace("$", r"\$") for label in labels],
        loc="outside upper center",
        ncols=max(1, min(4, len(labels), 100 // (max(map(len, labels)) + 8))),
        title="the mean over the seeds, in a band from lowest to highest" if has_bands else None,
    )
