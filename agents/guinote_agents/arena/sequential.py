"""A generalised sequential probability ratio test between two win rates (Li, Liu and Ying, 2014).

A deal is won twice, once or not at all. Each hypothesis is the likeliest distribution of those
three that has its win rate, so no variance is assumed, and deals that all come out alike count too.
"""

import math
from dataclasses import asdict, dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from guinote_env import GuinoteError
from guinote_env.lowlevel import Ints
from guinote_env.support.errors import brief

ERROR_RATE = 0.05  # of each kind
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)


@dataclass(frozen=True)
class Sprt:
    h0: float
    h1: float
    counts: tuple[int, ...] = (0, 0, 0)  # of the deals with 0, 1 and 2 hands won
    llr: float = 0.0

    @classmethod
    def between(cls, rates: Any) -> Self:
        """From two win rates, as shares or as percentages."""
        pair: Any = rates if isinstance(rates, list | tuple) and len(rates) == 2 else [None]
        if all(isinstance(each, Real) for each in pair):
            h0, h1 = (float(each) / (100 if pair[0] >= 1 else 1) for each in pair)
            if 0 < h0 < h1 < 1:
                return cls(h0, h1)
        raise GuinoteError(
            "sprt takes two win rates between 0 and 100%, the lower one first, like 50,51;"
            f" not {brief(rates)}"
        )

    @property
    def decision(self) -> str | None:
        return "H1" if self.llr >= BOUND else "H0" if self.llr <= -BOUND else None

    @property
    def deals(self) -> int:
        return sum(self.counts)

    def after(self, wins: Ints) -> Self:
        """With more deals, each as its hands won. Those after the deciding one are left out."""
        if self.decision or not len(wins):
            return self
        counts = np.cumsum(wins[:, None] == np.arange(3), axis=0) + self.counts
        ratios = _log_likelihood(counts, self.h1) - _log_likelihood(counts, self.h0)
        is_decisive = np.abs(ratios) >= BOUND
        last = is_decisive.argmax() if is_decisive.any() else -1
        return replace(self, counts=tuple(counts[last].tolist()), llr=float(ratios[last]))

    def to_dict(self) -> dict[str, Any]:
        test = {"bounds": (-BOUND, BOUND), "alpha": ERROR_RATE, "beta": ERROR_RATE}
        return {"decision": self.decision} | asdict(self) | test

    def __str__(self) -> str:
        low, high = (f"{100 * rate:g}%" for rate in (self.h0, self.h1))
        verdict = {
            "H0": f"H0, {low} rather than {high}",
            "H1": f"H1, {high} rather than {low}",
            None: f"undecided between {low} and {high}",
        }[self.decision]
        return f"{verdict} (log-likelihood ratio {self.llr:+.2f}, which decides at ±{BOUND:.2f})"


def _log_likelihood(counts: Ints, rate: float) -> NDArray[np.float64]:
    """For each row of counts, the highest that a distribution with this win rate reaches."""
    (none, one, both), total = counts.T, counts.sum(axis=1)
    # With a chance t of winning both hands, the others are t + gap and 2 (rate - t). Setting the
    # derivative to 0 leaves a quadratic in t.
    gap = 1 - 2 * rate
    slope = none * rate - one * gap + both * (rate - gap)
    root = np.sqrt(np.maximum(0, slope**2 + 4.0 * total * both * gap * rate))
    t = (slope + root) / (2 * total)
    chances = np.stack([t + gap, 2 * (rate - t), t], axis=1)
    return (counts * np.log(np.where(counts > 0, chances, 1))).sum(axis=1)
