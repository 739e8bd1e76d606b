"""The result of playing one agent against another."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.arena.intervals import mean_interval, proportion_interval
from guinote_agents.policy.tensor_file import release
from guinote_env import Rules
from guinote_env.lowlevel import Ints


class Outcomes(NamedTuple):
    """A row for each deal or match. Column 0 has A as side 0, and column 1 as side 1."""

    seeds: Ints
    leaders: Ints
    won: NDArray[np.bool_]
    margins: Ints


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Every figure is from A's side."""

    agents: tuple[str, str]
    files: dict[str, str]
    rules: Rules
    seed: int
    _hands: Outcomes = field(repr=False)
    _matches: Outcomes | None = field(repr=False)

    @property
    def deals(self) -> int:
        return len(self._hands.won)

    @property
    def hands(self) -> int:
        return self._hands.won.size

    @property
    def conditions(self) -> str:
        """The rules, the number of deals and the seed, in words."""
        table = [f"{self.rules.players} players", f"{self.rules.deck} cards"]
        table += [name for name, value in asdict(self.rules).items() if value is True]
        return f"{', '.join(table)}; {self.deals:,} duplicate deals, seed {self.seed}"

    @property
    def win_rate(self) -> float:
        return float(self._hands.won.mean())

    @property
    def wins_by_deal(self) -> Ints:
        """How many of each deal's two hands were won."""
        return self._hands.won.sum(axis=1)

    @property
    def ci95(self) -> tuple[float, float]:
        return proportion_interval(self._hands.won.mean(axis=1))

    @property
    def point_difference(self) -> float:
        """The mean for a hand."""
        return float(self._hands.margins.mean())

    @property
    def point_difference_ci95(self) -> tuple[float, float] | None:
        return mean_interval(self._hands.margins.mean(axis=1))

    @property
    def matches(self) -> int:
        """How many were played, both ways round counted."""
        return 0 if self._matches is None else self._matches.won.size

    @property
    def match_win_rate(self) -> float | None:
        return None if self._matches is None else float(self._matches.won.mean())

    @property
    def match_ci95(self) -> tuple[float, float] | None:
        return (
            None if self._matches is None else proportion_interval(self._matches.won.mean(axis=1))
        )

    def per_deal(self) -> list[dict[str, Any]]:
        """Each deal's result. `Game(rules, seed, leader=leader)` deals it again."""
        rows = zip(*(column.tolist() for column in self._hands), strict=True)
        return [
            {"deal": deal, "seed": seed, "leader": leader, "won": won, "point_difference": margins}
            for deal, (seed, leader, won, margins) in enumerate(rows)
        ]

    def to_dict(self, *, per_deal: bool = False) -> dict[str, Any]:
        """The figures, and all that is needed to repeat them."""
        names = ["win_rate", "ci95", "deals", "hands", "point_difference", "point_difference_ci95"]
        names += ["matches", "match_win_rate", "match_ci95"] if self.matches else []
        report = {name: getattr(self, name) for name in (*names, "agents", "files", "seed")}
        report |= {"rules": asdict(self.rules), "release": release()}
        return report | {"per_deal": self.per_deal()} if per_deal else report

    def __str__(self) -> str:
        low, high = self.ci95
        return (
            f"{self.agents[0]} wins {self.win_rate:.1%} of hands against {self.agents[1]}"
            f" (95% interval {low:.1%} to {high:.1%}, {self.deals:,} duplicate deals)"
        )
