"""Which decisions the actor learns from. Most teach it little: it was sure, or nothing changed."""

import numpy as np

from guinote_env.lowlevel import Floats

_EVEN_PART = 0.3  # of the chance to be kept, so that no weight is huge


def thinned_weights(
    advantages: Floats, log_probabilities: Floats, share: float, key: int
) -> Floats:
    """0 for a decision left out, else 1 over its chance to be kept: the mean gradient stands."""
    if share == 1:
        return np.ones_like(advantages)
    lessons = np.abs(advantages) * (1 - np.exp(log_probabilities))
    relative = lessons / (lessons.mean() + 1e-12)
    chances = np.minimum(1, share * (_EVEN_PART + (1 - _EVEN_PART) * relative))
    is_kept = np.random.default_rng(key).random(len(chances), np.float32) < chances
    return is_kept / chances
