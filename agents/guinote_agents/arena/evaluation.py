"""The result of playing one agent against another."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from guinote_agents.arena.intervals import interval_from_sums, mean_interval
from guinote_agents.arena.sequential import Sprt
from guinote_agents.policy.tensor_file import release
from guinote_env import Rules
from guinote_env.lowlevel import Ints
from guinote_env.support.errors import printable
from guinote_env.support.memory import check_memory
from guinote_env.support.stopping import in_parts

BYTES_PER_DEAL = 20  # in `Outcomes`, and while its figures are worked out
_BYTES_PER_DICT = 500
_USUAL_DIFFERENCE = 30  # points a hand, on a deal that two agents play differently
_DEAL_KEYS = ("deal", "seed", "leader", "won", "point_difference")


class Outcomes(NamedTuple):
    """A row for each deal or match. Column 0 has A as side 0, and column 1 as side 1."""

    seeds: Ints
    leaders: NDArray[np.int8]
    won: NDArray[np.bool_]
    margins: NDArray[np.signedinteger]

    @classmethod
    def empty(cls, size: int, *, matches: bool) -> Self:
        margins = np.empty((size, 2), np.int32 if matches else np.int16)
        return cls(
            np.empty(size, np.int64), np.empty(size, np.int8), np.empty((size, 2), bool), margins
        )

    def columns(self) -> tuple[NDArray[Any], ...]:
        """To loop over: mypy finds no steady common type for the fields themselves."""
        return self

    def first(self, count: int) -> Self:
        return type(self)(*(column[:count] for column in self.columns()))

    def interval(self) -> tuple[float, float]:
        """Of the share that A won. A row is worth 0, a half or 1."""
        wins, doubles = (np.count_nonzero(each) for each in (self.won, self.won.all(axis=1)))
        return interval_from_sums(len(self.won), wins / 2, (wins + 2 * doubles) / 4)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of `evaluate`. Every figure is from A's side, and `print` gives a summary.

    Attributes:
        agents: The names of A and B.
        files: The SHA-256 of each file that decided their play.
        rules: The rules that they played by.
        seed: The seed of the deals.
        sprt: The sequential test, if there was one. Its `decision` is `"H0"`, `"H1"` or None, and
            `llr` is its log-likelihood ratio.
    """

    agents: tuple[str, str]
    files: dict[str, str]
    rules: Rules
    seed: int
    _hands: Outcomes = field(repr=False)
    _matches: Outcomes | None = field(repr=False)
    sprt: Sprt | None = None

    @property
    def deals(self) -> int:
        """How many deals were played, each twice."""
        return len(self._hands.won)

    @property
    def hands(self) -> int:
        """How many hands were played: two for each deal."""
        return self._hands.won.size

    @property
    def conditions(self) -> str:
        """The rules, the number of deals and the seed, in words."""
        table = [f"{self.rules.players} players", f"{self.rules.deck} cards"]
        table += [name for name, value in asdict(self.rules).items() if value is True]
        return f"{', '.join(table)}; {self.deals:,} duplicate deals, seed {self.seed}"

    @property
    def win_rate(self) -> float:
        """The share of hands that A won, from 0 to 1."""
        return float(self._hands.won.mean())

    @property
    def wins_by_deal(self) -> Ints:
        """How many of each deal's two hands were won."""
        return self._hands.won.sum(axis=1)

    @property
    def ci95(self) -> tuple[float, float]:
        """The 95% interval of `win_rate`. A deal's two hands count as one sample."""
        return self._hands.interval()

    @property
    def point_difference(self) -> float:
        """A's points less B's, on average over the hands."""
        return float(self._hands.margins.mean())

    @property
    def point_difference_ci95(self) -> tuple[float, float] | None:
        """The 95% interval of `point_difference`, or None if only one deal was played."""
        of_pairs = mean_interval(np.add(*self._hands.margins.T), 2 * _USUAL_DIFFERENCE)
        return of_pairs and (of_pairs[0] / 2, of_pairs[1] / 2)

    @property
    def matches(self) -> int:
        """How many matches were played, counting both ways round."""
        return 0 if self._matches is None else self._matches.won.size

    @property
    def match_win_rate(self) -> float | None:
        """The share of matches that A won, or None if none were played."""
        return None if self._matches is None else float(self._matches.won.mean())

    @property
    def match_ci95(self) -> tuple[float, float] | None:
        """The 95% interval of `match_win_rate`, or None if no matches were played."""
        return None if self._matches is None else self._matches.interval()

    def per_deal(self) -> list[dict[str, Any]]:
        """List each deal's result.

        Returns:
            A dict for each deal, with `deal`, `seed`, `leader`, `won` and `point_difference`. The
                last two are pairs: with A as side 0, and as side 1. `Game(rules, seed,
                leader=leader)` deals it again.

        Raises:
            GuinoteError: The list would not fit in free memory. Use `each_deal`.
        """
        check_memory(
            self.deals * _BYTES_PER_DICT, f"a list of {self.deals:,} deals", "use each_deal()"
        )
        return list(self.each_deal())

    def each_deal(self) -> Iterator[dict[str, Any]]:
        """The dicts of `per_deal`, one at a time."""
        for part in in_parts(self.deals, 4096):
            columns = (column[part].tolist() for column in self._hands.columns())
            for row in zip(range(part.start, part.stop), *columns, strict=True):
                yield dict(zip(_DEAL_KEYS, row, strict=True))

    def to_dict(self, *, per_deal: bool = False) -> dict[str, Any]:
        """The figures, and all that is needed to repeat them, ready for JSON.

        Args:
            per_deal: Also include each deal's result.
        """
        names = ["win_rate", "ci95", "deals", "hands", "point_difference", "point_difference_ci95"]
        names += ["matches", "match_win_rate", "match_ci95"] if self.matches else []
        report = {name: getattr(self, name) for name in (*names, "agents", "files", "seed")}
        report |= {"rules": asdict(self.rules), "release": release()}
        return report | {"per_deal": self.per_deal()} if per_deal else report

    def __str__(self) -> str:
        low, high = self.ci95
        return printable(
            f"{self.agents[0]} wins {self.win_rate:.1%} of hands against {self.agents[1]}"
            f" (95% interval {low:.1%} to {high:.1%}, {self.deals:,} duplicate deals)"
        )


@dataclass(frozen=True, eq=False)
class SequentialEvaluation(Evaluation):
    """The results decided when it stopped, so intervals for a fixed number of deals do not hold."""

    sprt: Sprt

    @property
    def ci95(self) -> None:  # type: ignore[override]
        return None

    @property
    def point_difference_ci95(self) -> None:
        return None

    def to_dict(self, *, per_deal: bool = False) -> dict[str, Any]:
        return {"sprt": self.sprt.to_dict()} | super().to_dict(per_deal=per_deal)

    def __str__(self) -> str:
        pairing = " against ".join(self.agents)
        return printable(f"{pairing}, after {self.deals:,} duplicate deals: {self.sprt}")
