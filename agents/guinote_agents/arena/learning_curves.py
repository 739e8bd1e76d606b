"""A ladder of runs' kept actors: rating against decisions, as text, JSON, CSV and a plot."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from guinote_agents.arena.charts import write_figure
from guinote_agents.arena.kept_actors import KeptActor
from guinote_agents.arena.standings import Ladder, Standing, rating_columns
from guinote_env.support.errors import printable
from guinote_env.support.files import Where

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_DASHES = ("--", ":", "-.")


@dataclass(frozen=True, eq=False)
class LadderOverTime(Ladder):
    actors: dict[str, KeptActor]  # by agent, each run's oldest first

    @property
    def curves(self) -> dict[str, list[tuple[int, Standing]]]:
        """By run, each actor's decisions and standing, oldest first."""
        standings = {each.agent: each for each in self.standings}
        curves: dict[str, list[tuple[int, Standing]]] = {}
        for agent, (run, decisions) in self.actors.items():
            curves.setdefault(run, []).append((decisions, standings[agent]))
        return curves

    @property
    def _baselines(self) -> list[Standing]:
        return [each for each in self.standings if each.agent not in self.actors]

    def _origin(self, agent: str) -> dict[str, Any]:
        actor = self.actors.get(agent)
        return dict.fromkeys(KeptActor._fields) if actor is None else actor._asdict()

    def to_dict(self) -> dict[str, Any]:
        report = super().to_dict()
        standings = [each | self._origin(each["agent"]) for each in report["standings"]]
        return report | {"standings": standings}

    def _columns(self, standing: Standing) -> dict[str, object]:
        return super()._columns(standing) | self._origin(standing.agent)

    def write_plot(self, path: Where) -> None:
        names = [*self.actors, *(each.agent for each in self._baselines)]
        figure, top = self._above_cross_play(5, names)  # first: it explains a missing matplotlib
        from matplotlib.ticker import EngFormatter

        axes, curves, baselines = top.subplots(), self.curves, self._baselines
        lines = [_plot_curve(axes, points) for points in curves.values()]
        for index, each in enumerate(baselines):
            dashes = _DASHES[index % len(_DASHES)]
            lines.append(axes.axhline(each.rating, color="0.3", linestyle=dashes, linewidth=1))
            axes.axhspan(*each.ci95, color="0.3", alpha=0.1, linewidth=0)
        axes.set(xlabel="decisions trained on", ylabel="rating, with its 95% interval")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
        labels = list(map(printable, [*curves, *(each.agent for each in baselines)]))
        for text in axes.legend(lines, labels, loc="best").get_texts():
            text.set_parse_math(False)
        write_figure(path, figure)

    def __str__(self) -> str:
        """Without the pairings, which are too many to read."""
        rows = [(f"{at:,}", each) for points in self.curves.values() for at, each in points]
        rows += [("", each) for each in self._baselines]
        width, lines = self._width, [self.pairings[0].conditions, ""]
        lines += [f"{'agent':<{width}}  {'decisions':>14}  rating    95% interval"]
        lines += [
            f"{printable(each.agent):<{width}}  {decisions:>14}  {rating_columns(each)}"
            for decisions, each in rows
        ]
        return "\n".join(lines)


def _plot_curve(axes: "Axes", points: list[tuple[int, Standing]]) -> "Line2D":
    decisions, ratings = [at for at, _ in points], [each.rating for _, each in points]
    lows, highs = zip(*(each.ci95 for _, each in points), strict=True)
    (line,) = axes.plot(decisions, ratings, "o-", markersize=4)
    axes.fill_between(decisions, lows, highs, color=line.get_color(), alpha=0.2, linewidth=0)
    return line
