"""Weighing worlds by how likely the policy finds the other seats' plays in them."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import Network, predict, soften
from guinote_agents.search.kernels import kernel
from guinote_agents.search.kernels.sampling import room_for
from guinote_env.lowlevel import (
    DEALT,
    NONE,
    Ints,
    State,
    States,
    apply,
    chosen_action,
    count,
    derive,
    fraction,
    logged_action,
    sound_actions,
    split_entry,
    start_hand,
)

Weights = NDArray[np.float64]

# Others need not play like the policy, so no play makes a world impossible.
_DOUBT = 0.1
_WORTH_KEEPING = 0.5  # of the mean weight


@kernel.inline
def _rewind(world: State, stop: int, earlier: State) -> None:
    """Replay `world` in its copy `earlier`, up to the action at `stop` in the log."""
    start_hand(earlier, world.first_leader)
    while earlier.log_length < stop:
        apply(earlier, logged_action(split_entry(world.log[earlier.log_length])[1]))


@kernel.merged
def _weigh_action(
    network: Network, worlds: States, index: int, earlier: States, weights: Weights
) -> int:
    """Multiply in the chance of the action at `index`. Return how often the network ran."""
    rows, found = np.empty(len(worlds), np.int64), 0
    for row in range(len(worlds)):
        if weights[row] > 0:
            earlier[row] = worlds[row]
            _rewind(worlds[row], index, earlier[row])
            rows[found] = row
            found += count(sound_actions(earlier[row])) > 1
    chances = predict(network, earlier, rows[:found])
    for place, row in enumerate(rows[:found]):
        actions = sound_actions(earlier[row])
        soften(chances[place], actions)
        chance = chances[place, chosen_action(worlds[row], index)]
        weights[row] *= (1 - _DOUBT) * chance + _DOUBT / count(actions)
    return found


@kernel
def _thin_out(weights: Weights, key: int) -> None:
    """Drop light worlds at random and make up for it in the rest, which saves work at no bias."""
    floor = _WORTH_KEEPING * weights.sum() / np.count_nonzero(weights)
    for row in range(len(weights)):
        if 0 < weights[row] < floor:
            weights[row] = floor if fraction(derive(key, row)) * floor < weights[row] else 0


@kernel
def weigh(
    network: Network, worlds: States, seat: int, key: int, effort: int, fewest: float
) -> Weights:
    """Go back through this deal's plays, until the network has run `effort` times.

    It also stops before a play that would leave the weight on under `fewest` worlds.
    """
    weights, earlier = np.ones(len(worlds)), room_for(worlds, len(worlds))
    for index in range(worlds[0].log_length - 1, -1, -1):
        actor, code = split_entry(worlds[0].log[index])
        if code == DEALT or effort <= 0:
            break
        if actor != seat and chosen_action(worlds[0], index) != NONE:
            sharper = weights.copy()
            effort -= _weigh_action(network, worlds, index, earlier, sharper)
            if sharper.sum() ** 2 < fewest * (sharper * sharper).sum():
                break
            weights = sharper
            _thin_out(weights, derive(key, index))
    return weights


@kernel
def choose_rows(weights: Weights, size: int) -> Ints:
    """Rows in proportion to their weights. Golden-ratio steps spread out every prefix evenly."""
    ends = np.cumsum(weights)
    rows = np.empty(size, np.int64)
    for index in range(size):
        point, low, high = (0.5 + index * 0.6180339887498949) % 1 * ends[-1], 0, len(ends) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if ends[middle] <= point else (low, middle)
        rows[index] = low
    return rows
