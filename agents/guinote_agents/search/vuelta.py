"""The measured chances of winning a vuelta, by both scores and the leader."""

from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from guinote_agents.search.kernels.endings import count_vueltas_won
from guinote_env import Rules
from guinote_env.game.rules import blank_states
from guinote_env.lowlevel import LAST_TRICK_POINTS, POINTS, SMALL_DECK, TO_WIN, Floats, Ints

FILE = Path(__file__).with_name("vuelta-v1.safetensors")
DEALS = 10_000
_SEED = 0
# The leading side's points and the other side's: all that a first deal can leave undecided.
SCORES = np.argwhere(np.indices((TO_WIN, TO_WIN)).sum(axis=0) >= POINTS.sum() + LAST_TRICK_POINTS)


def measure(players: int, deck: int, scores: Ints = SCORES) -> Ints:
    return count_vueltas_won(blank_states(Rules(players=players, deck=deck)), scores, DEALS, _SEED)


def table_name(players: int, deck: int) -> str:
    return f"{players}p-{deck}"


@cache
def vuelta_chances(players: int, deck: int) -> Floats:
    """The leading side's, by its points and the other side's."""
    chances = np.full((TO_WIN, TO_WIN), np.nan, np.float32)
    if deck == SMALL_DECK:  # it has no vuelta
        return chances
    wins = safetensors.numpy.load_file(FILE)[table_name(players, deck)]
    # Multiples of 2⁻¹⁶, so that the other side's chance is exact in float32 too.
    chances[tuple(SCORES.T)] = np.rint(wins / DEALS * 2**16) / 2**16
    return chances
