"""A ladder's result, as text, JSON, CSV and a plot."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from guinote_agents.arena.charts import (
    new_figure,
    plot_cross_play,
    plot_intervals,
    write_csv,
    write_figure,
)
from guinote_agents.arena.evaluation import Evaluation
from guinote_env.support.errors import printable
from guinote_env.support.files import Where

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure


@dataclass(frozen=True)
class Standing:
    agent: str
    rating: float
    ci95: tuple[float, float]
    ms_mean: float
    ms_p99: float


def rating_columns(standing: Standing) -> str:
    """The agent that the others are measured from has nothing to be unsure of."""
    low, high = standing.ci95
    interval = "by definition" if low == high else f"{low:z5.0f} to {high:z5.0f}"
    return f"{standing.rating:z6.0f}  {interval:>14}"


@dataclass(frozen=True, eq=False)
class Ladder:
    """The result of `ladder`. `print` shows it as a table.

    Attributes:
        standings: One for each agent, the best first. Each has its name as `agent`, its `rating`
            with the interval `ci95`, and the milliseconds that a move takes, as `ms_mean` and
            `ms_p99`.
        pairings: The evaluation of each pair of agents.
    """

    standings: tuple[Standing, ...]  # the best first
    pairings: tuple[Evaluation, ...]

    def to_dict(self) -> dict[str, Any]:
        """The standings, the pairings and their conditions, ready for JSON."""
        pairings = [pairing.to_dict() for pairing in self.pairings]
        shared = {name: pairings[0][name] for name in ("deals", "seed", "rules", "release")}
        return {"standings": list(map(asdict, self.standings)), "pairings": pairings} | shared

    def write_csv(self, path: Where) -> None:
        """Write a row for each agent, with the share of hands that it won against each other one.

        Args:
            path: The file to write.
        """
        names, rates = [each.agent for each in self.standings], self._win_rates()
        rows = [
            self._columns(each)
            | {f"against {name}": rates.get((each.agent, name), "") for name in names}
            for each in self.standings
        ]
        write_csv(path, [rows[0].keys(), *(row.values() for row in rows)])

    def _columns(self, standing: Standing) -> dict[str, object]:
        low, high = standing.ci95
        strength = {"rating": standing.rating, "ci95_low": low, "ci95_high": high}
        cost = {"ms_mean": standing.ms_mean, "ms_p99": standing.ms_p99}
        return {"agent": standing.agent, **strength, **cost}

    def write_plot(self, path: Where) -> None:
        """Plot ratings, times for a move and the cross-play matrix. It needs the extra `analysis`.

        Args:
            path: The file to write, ending in `.png`, `.svg` or `.pdf`.
        """
        names = [each.agent for each in self.standings]
        figure, top = self._above_cross_play(1.2 + 0.4 * len(names), names)
        strength, cost = top.subplots(1, 2, sharey=True, width_ratios=(2, 1))
        rows = [(each.agent, each.rating, each.ci95) for each in self.standings]
        plot_intervals(strength, *zip(*rows, strict=True))
        strength.set(xlabel="rating, with its 95% interval")
        cost.plot([each.ms_mean for each in self.standings], range(len(rows)), "o", color="C1")
        cost.set(xlabel="milliseconds a move", xscale="log")
        cost.grid(alpha=0.3)
        write_figure(path, figure)

    def _above_cross_play(self, height: float, agents: list[str]) -> tuple["Figure", "SubFigure"]:
        """A figure with the cross-play matrix, and an empty part of that height above it."""
        heights = height, 1.6 + 0.25 * len(agents)
        figure = new_figure(max(9, 4 + 0.25 * len(agents)), sum(heights))
        top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=heights)[:, 0]
        plot_cross_play(bottom.subplots(), agents, self._win_rates())
        figure.suptitle(self.pairings[0].conditions, fontsize="medium")
        return figure, top

    def _win_rates(self) -> dict[tuple[str, str], float]:
        rates = {each.agents: each.win_rate for each in self.pairings}
        return rates | {(b, a): 1 - rate for (a, b), rate in rates.items()}

    @property
    def _width(self) -> int:
        return max(len("agent"), *(len(printable(each.agent)) for each in self.standings))

    def __str__(self) -> str:
        width, lines = self._width, [self.pairings[0].conditions, ""]
        lines += [f"{'agent':<{width}}  rating    95% interval   ms a move  99th percentile"]
        lines += [
            f"{printable(each.agent):<{width}}  {rating_columns(each)}"
            f"  {each.ms_mean:10.3f}  {each.ms_p99:15.3f}"
            for each in self.standings
        ]
        return "\n".join([*lines, "", *map(str, self.pairings)])
