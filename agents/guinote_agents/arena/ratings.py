"""Bradley-Terry ratings on the Elo scale, from the hands won in a round robin."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from guinote_agents.arena.intervals import Z, student

Reals = NDArray[np.float64]

_ELO = 400 / np.log(10)


def _signs(pairs: Sequence[tuple[int, int]]) -> Reals:
    """By pair and agent: 1 for the pair's first, and -1 for its second."""
    firsts, seconds = np.eye(max(map(max, pairs)) + 1)[np.transpose(pairs)]
    return firsts - seconds


def fit(pairs: Sequence[tuple[int, int]], wins: Reals, hands: int) -> Reals:
    """From the hands that each pair's first agent won. Agent 0 is rated 0."""
    design = _signs(pairs)[:, 1:]
    # One drawn hand more for each pair keeps a clean sweep's rating finite.
    win_rates = (wins + 0.5) / (hands + 1)
    strengths = np.zeros(design.shape[1])
    for _ in range(100):  # Newton's method
        expected = 1 / (1 + np.exp(-design @ strengths))
        curvature = design.T * (expected * (1 - expected)) @ design
        step = np.linalg.solve(curvature, design.T @ (win_rates - expected))
        strengths += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    return _ELO * np.append(0.0, strengths)


def intervals(pairs: Sequence[tuple[int, int]], wins: Reals) -> Reals:
    """95% intervals for each rating less agent 0's, from wins by pair and deal.

    All pairs played the same deals, so the error is summed over what each deal does to the fit.
    """
    signs, deals = _signs(pairs), wins.shape[1]
    ratings = fit(pairs, wins.sum(axis=1), 2 * deals)
    expected = 1 / (1 + np.exp(-signs @ ratings / _ELO))
    design, spread = signs[:, 1:], expected * (1 - expected)
    # How far each rating moves with each pair's share of the hands.
    slopes = _ELO * np.linalg.solve(design.T * spread @ design, design.T)
    variance = (slopes @ wins).var(axis=1) / (4 * deals)
    # Few deals, or deals that came out alike, must not look certain. So each agent is given about
    # two more, in which it does better or worse than usual against all the others.
    surprises = slopes @ (signs * np.sqrt(spread)[:, None])
    variance += Z**2 / 2 * (surprises**2).sum(axis=1) / deals**2
    # The drawn hand of `fit` is half a hand won, which is all that a clean sweep's rating rests on.
    variance += (slopes**2).sum(axis=1) / 2 / (2 * deals) ** 2
    margins = np.append(0.0, student(deals + Z**2 - 1) * np.sqrt(variance))
    # That hand also pulls the ratings together, so the interval reaches as far as without it.
    pulled = np.append(0.0, slopes @ (wins.mean(axis=1) / 2 - expected))
    lows, highs = ratings + np.minimum(pulled, 0), ratings + np.maximum(pulled, 0)
    return np.stack([lows - margins, highs + margins], axis=1)
