"""A sweep's result, as text, JSON, CSV and a plot."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from guinote_agents import Evaluation
from guinote_agents.arena.charts import (
    Interval,
    new_figure,
    plot_intervals,
    write_csv,
    write_figure,
)
from guinote_agents.arena.intervals import mean_interval
from guinote_env.support.errors import printable
from guinote_env.support.files import Where

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def label_of(settings: dict[str, Any]) -> str:
    return printable(" ".join(f"{name}={value}" for name, value in settings.items()))


@dataclass(frozen=True, eq=False)
class Point:
    """One combination of the grid's values, with an evaluation for each seed that ended well."""

    settings: dict[str, Any]
    evaluations: dict[int, Evaluation]
    diverged: dict[int, str] = field(default_factory=dict)  # by seed, the error

    @property
    def label(self) -> str:
        return label_of(self.settings) or "the recipe"

    @property
    def win_rates(self) -> list[float]:
        return [each.win_rate for each in self.evaluations.values()]

    @property
    def win_rate(self) -> float | None:
        """None if every seed diverged."""
        return fmean(self.win_rates) if self.evaluations else None

    @property
    def seeds(self) -> list[int]:
        return sorted([*self.evaluations, *self.diverged])

    def by_seed(self, form: Callable[[float], object] = float) -> list[object]:
        """Each seed's win rate in that form, or the word for one that diverged."""
        found = self.evaluations
        return [form(found[seed].win_rate) if seed in found else "diverged" for seed in self.seeds]

    @property
    def ci95(self) -> Interval:
        """Student's interval over the seeds. None if they show no spread, as a single one."""
        bounds = mean_interval(np.array(self.win_rates)) if len(set(self.win_rates)) > 1 else None
        return bounds and (max(0.0, bounds[0]), min(1.0, bounds[1]))


@dataclass(frozen=True, eq=False)
class Sweep:
    """The result of `sweep`. `print` shows it as a table.

    Attributes:
        points: One for each combination, in the order of the grid. Each has its `settings`, its
            mean `win_rate` with the interval `ci95`, and by seed its `evaluations` and the errors
            of the runs that `diverged`.
    """

    points: tuple[Point, ...]  # in the order of the grid

    @property
    def conditions(self) -> str:
        """The opponent, the rules, the number of deals and the seed, in words."""
        played = [each for point in self.points for each in point.evaluations.values()]
        if not played:
            return "Every run diverged"
        tables = " or ".join(dict.fromkeys(each.conditions for each in played))
        return f"Hands won against {printable(played[0].agents[1])}: {tables}"

    def to_dict(self) -> dict[str, Any]:
        """Each combination's settings, figures and evaluations, ready for JSON."""
        points = [
            {"settings": point.settings, "win_rate": point.win_rate, "ci95": point.ci95}
            | {"evaluations": {seed: each.to_dict() for seed, each in point.evaluations.items()}}
            | {"diverged": point.diverged}
            for point in self.points
        ]
        return {"points": points}

    def write_csv(self, path: Where) -> None:
        """Write a row for each combination, with its mean, its interval and each seed's win rate.

        Args:
            path: The file to write.
        """
        first = self.points[0]
        seeds = (f"seed {seed}" for seed in first.seeds)
        rows = [
            [*each.settings.values(), each.win_rate, *(each.ci95 or ("", "")), *each.by_seed()]
            for each in self.points
        ]
        write_csv(path, [[*first.settings, "win_rate", "ci95_low", "ci95_high", *seeds], *rows])

    def plot(self) -> "Figure":
        """A matplotlib figure of each combination's mean, its 95% interval and its seeds."""
        figure = new_figure(9, 1.4 + 0.4 * len(self.points))
        axes = figure.subplots()
        for place, each in enumerate(self.points):
            axes.plot(each.win_rates, [place + 0.2] * len(each.win_rates), ".", color="grey")
        rows = [
            (
                each.label + (f" ({len(each.diverged)} diverged)" if each.diverged else ""),
                np.nan if each.win_rate is None else each.win_rate,
                each.ci95,
            )
            for each in self.points
        ]
        plot_intervals(axes, *zip(*rows, strict=True))
        axes.set_xlabel("the mean, with its 95% interval over the seeds; each seed in grey")
        axes.xaxis.set_major_formatter("{x:.1%}")
        figure.suptitle(self.conditions, fontsize="medium", parse_math=False, wrap=True)
        return figure

    def write_plot(self, path: Where) -> None:
        """Write the figure of `plot` to a file.

        Args:
            path: It ends in `.png`, `.svg` or `.pdf`.
        """
        write_figure(path, self.plot())

    def __str__(self) -> str:
        width = max(len("settings"), *(len(each.label) for each in self.points))
        lines = [self.conditions, "", f"{'settings':<{width}}    mean      95% interval  by seed"]
        for each in self.points:
            bounds = "{:.1%} to {:.1%}".format(*each.ci95) if each.ci95 else "(no spread)"
            mean = "none" if each.win_rate is None else f"{each.win_rate:.1%}"
            rates = " ".join(map(str, each.by_seed("{:.1%}".format)))
            lines.append(f"{each.label:<{width}}  {mean:>6}  {bounds:>16}  {rates}")
        if any(each.diverged for each in self.points):
            lines += ["", "A mean leaves out the runs that diverged."]
        return "\n".join(lines)
