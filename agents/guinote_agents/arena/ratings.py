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
    firsts, seconds = np.eye(agents)[np.transpose(pairs)]
    design = (firsts - seconds)[:, 1:]
    # One drawn hand more for each pair keeps a clean sweep's rating finite.
    win_rates = (wins + 0.5) / (hands + 1)
    strengths = np.zeros(agents - 1)
    for _ in range(100):  # Newton's method
        expected = 1 / (1 + np.exp(-design @ strengths))
        curvature = design.T * (expected * (1 - expected)) @ design
        step = np.linalg.solve(curvature, design.T @ (win_rates - expected))
        strengths += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    return _ELO * np.append(0.0, strengths)


def intervals(pairs: Sequence[tuple[int, int]], wins: Reals, seed: int) -> Reals:
    """95% intervals from wins by pair and deal."""
    generator = np.random.default_rng(seed)
    # Two deals won and two lost, so that few or lopsided results do not look certain.
    padded = np.hstack([wins, np.tile([0.0, 0.0, 2.0, 2.0], (len(wins), 1))])
    # They pull both ends towards 0, so the interval also spans that of the real deals alone.
    ends = [_resampled_ends(pairs, each, generator) for each in (padded, wins)]
    spanned = np.vstack([*ends, fit(pairs, wins.sum(axis=1), 2 * wins.shape[1])])
    return np.stack([spanned.min(axis=0), spanned.max(axis=0)], axis=1)


def _resampled_ends(
    pairs: Sequence[tuple[int, int]], wins: Reals, generator: np.random.Generator
) -> Reals:
    """All pairs played the same deals, so those are what is redrawn."""
    deals = wins.shape[1]
    redraws = (generator.integers(deals, size=deals) for _ in range(_RESAMPLES))
    ratings = [fit(pairs, wins[:, redraw].sum(axis=1), 2 * deals) for redraw in redraws]
    return np.quantile(ratings, [0.025, 0.975], axis=0)
