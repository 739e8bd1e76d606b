"""A ladder's result, as text, JSON, CSV and a plot."""

import csv
import io
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from guinote_agents.evaluation import Evaluation
from guinote_env import GuinoteError
from guinote_env.extras import require_extra
from guinote_env.files import check_writable, write_atomically

_PLOT_FORMATS = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Standing:
    agent: str
    rating: float
    ci95: tuple[float, float]
    ms_mean: float
    ms_p99: float


@dataclass(frozen=True, eq=False)
class Ladder:
    standings: tuple[Standing, ...]  # the best first
    pairings: tuple[Evaluation, ...]

    def to_dict(self) -> dict[str, Any]:
        pairings = [pairing.to_dict() for pairing in self.pairings]
        shared = {name: pairings[0][name] for name in ("deals", "seed", "rules", "release")}
        return {"standings": list(map(asdict, self.standings)), "pairings": pairings} | shared

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        """A row for each agent, with the share of hands that it won against each other one."""
        check_csv_path(Path(path))
        names, rates = [each.agent for each in self.standings], self._win_rates()
        text = io.StringIO()
        writer = csv.writer(text)
        figures = ["rating", "ci95_low", "ci95_high", "ms_mean", "ms_p99"]
        writer.writerow(["agent", *figures, *(f"against {name}" for name in names)])
        for each in self.standings:
            row = [_as_text(each.agent), each.rating, *each.ci95, each.ms_mean, each.ms_p99]
            writer.writerow([*row, *(rates.get((each.agent, name), "") for name in names)])
        write_atomically(Path(path), text.getvalue().encode())

    def write_plot(self, path: str | os.PathLike[str]) -> None:
        check_plot_path(Path(path))
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 1.4 + 0.4 * len(self.standings)), layout="constrained")
        strength, cost = figure.subplots(1, 2, sharey=True, width_ratios=(2, 1))
        for place, each in enumerate(self.standings):
            strength.plot(each.ci95, [place] * 2, "|-", color="C0")
            strength.plot(each.rating, place, ".", color="C0")
            cost.plot(each.ms_mean, place, "o", color="C1")
        names = [each.agent for each in self.standings]
        strength.set_yticks(range(len(names)), names, parse_math=False)
        strength.set(xlabel="rating, with its 95% interval", ylim=(len(names) - 0.5, -0.5))
        cost.set(xlabel="milliseconds a move", xscale="log")
        for axes in (strength, cost):
            axes.grid(alpha=0.3)
        figure.suptitle(self.pairings[0].conditions, fontsize="medium")
        picture = io.BytesIO()
        figure.savefig(picture, format=Path(path).suffix[1:].lower(), dpi=150)
        write_atomically(Path(path), picture.getvalue())

    def _win_rates(self) -> dict[tuple[str, str], float]:
        rates = {each.agents: each.win_rate for each in self.pairings}
        return rates | {(b, a): 1 - rate for (a, b), rate in rates.items()}

    def __str__(self) -> str:
        width = max(len("agent"), *(len(each.agent) for each in self.standings))
        lines = [self.pairings[0].conditions, ""]
        lines += [f"{'agent':<{width}}  rating    95% interval   ms a move  99th percentile"]
        lines += [
            f"{each.agent:<{width}}  {each.rating:6.0f}  {each.ci95[0]:5.0f} to {each.ci95[1]:5.0f}"
            f"  {each.ms_mean:10.3f}  {each.ms_p99:15.3f}"
            for each in self.standings
        ]
        return "\n".join([*lines, "", *map(str, self.pairings)])


def check_csv_path(path: Path) -> None:
    """The ending keeps a slip of the shell from replacing a policy file."""
    if path.suffix.lower() != ".csv":
        raise GuinoteError(f"cannot write the table to {path}: end its name in .csv")
    check_writable(path)


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in _PLOT_FORMATS:
        raise GuinoteError(f"cannot draw {path}: end its name in {', '.join(_PLOT_FORMATS)}")
    check_writable(path)
    require_extra("analysis", "a plot", "matplotlib")


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
