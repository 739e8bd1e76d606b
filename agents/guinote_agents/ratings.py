"""Bradley-Terry ratings on the Elo scale, from the hands won in a round robin."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

_ELO = 400 / np.log(10)
_RESAMPLES = 1000


def fit(pairs: Sequence[tuple[int, int]], wins: Reals, hands: int) -> Reals:
    """From the hands that each pair's first agent won. Agent 0 is rated 0."""
    agents = max(map(max, pairs)) + 1
    design = np.array([np.eye(agents)[a] - np.eye(agents)[b] for a, b in pairs])[:, 1:]
    # One drawn hand more for each pair keeps a clean sweep's rating finite.
    shares = (wins + 0.5) / (hands + 1)
    strengths = np.zeros(agents - 1)
    for _ in range(100):  # Newton's method
        expected = 1 / (1 + np.exp(-design @ strengths))
        curvature = design.T * (expected * (1 - expected)) @ design
        step = np.linalg.solve(curvature, design.T @ (shares - expected))
        strengths += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    return _ELO * np.append(0.0, strengths)


def intervals(pairs: Sequence[tuple[int, int]], wins: Reals, seed: int) -> Reals:
    """95% intervals from wins by pair and deal. All pairs played the same deals: redraw those."""
    deals, generator = wins.shape[1], np.random.default_rng(seed)
    ratings = [
        fit(
            pairs,
            wins @ np.bincount(generator.integers(deals, size=deals), minlength=deals),
            2 * deals,
        )
        for _ in range(_RESAMPLES)
    ]
    return np.quantile(ratings, [0.025, 0.975], axis=0).T
