"""The steps of importance sampling over worlds. The policy is asked between them."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.search.kernels import kernel
from guinote_agents.search.kernels.sampling import draw_world, empty_states
from guinote_env.lowlevel import (
    CARDS,
    DEALT,
    NONE,
    Floats,
    Ints,
    State,
    States,
    apply,
    chosen_action,
    count,
    derive,
    erase_rows,
    fraction,
    logged_action,
    lowest,
    sound_actions,
    split_entry,
    start_hand,
)

Weights = NDArray[np.float64]

# Others need not play like the policy, so no play makes a world impossible.
_UNIFORM_MIX = 0.1
_PRUNING_THRESHOLD = 0.5  # of the mean weight


@kernel
def plays_of_others(worlds: States, seat: int) -> Ints:
    """Where the log has the other seats' choices in this deal, the latest first."""
    world = worlds[0]
    indices, found = np.empty(world.log_length, np.int64), 0
    for index in range(world.log_length - 1, -1, -1):
        actor, code = split_entry(world.log[index])
        if code == DEALT:
            break
        indices[found] = index
        found += actor != seat and chosen_action(world, index) != NONE
    return indices[:found]


@kernel.inline
def _rewind(world: State, stop: int, earlier: State) -> None:
    """Replay `world` in its copy `earlier`, up to the action at `stop` in the log."""
    start_hand(earlier, world.first_leader)
    while earlier.log_length < stop:
        apply(earlier, logged_action(split_entry(world.log[earlier.log_length])[1]))


@kernel.inline
def _draw_rewound(view: States, key: int, stop: int, world: States, earlier: States) -> None:
    """Draw a `world` for `view`, and write into `earlier` how it stood at `stop` in the log."""
    draw_world(view, 0, world, 0, key)
    earlier[0] = world[0]
    _rewind(world[0], stop, earlier[0])


@kernel
def own_card_back(worlds: States, seat: int, cards: int) -> int:
    """Where the log has the seat's card of so many cards ago, or NONE if this deal is younger."""
    world = worlds[0]
    for index in range(world.log_length - 1, -1, -1):
        actor, code = split_entry(world.log[index])
        if code == DEALT:
            break
        cards -= actor == seat and code < CARDS
        if cards == 0:
            return index
    return NONE


@kernel
def view_before(view: States, index: int) -> States:
    """What the mover saw before the action at `index`. That mover is the seat of `view`."""
    world, earlier = empty_states(view, 1), empty_states(view, 1)
    _draw_rewound(view, 0, index, world, earlier)
    erase_rows(earlier, np.zeros(1, np.int64), world)
    return world


@kernel
def belief_scores(view: States, index: int, logits: Weights, key: int, numbers: Ints) -> Weights:
    """For each world of `draw_worlds`, the sum of the logits of who held each card at `index`."""
    world, earlier, scores = empty_states(view, 1), empty_states(view, 1), np.zeros(len(numbers))
    for row, number in enumerate(numbers):
        _draw_rewound(view, derive(key, number), index, world, earlier)
        for place in range(1, len(logits)):
            hand = earlier[0].hands[(view[0].seat + place) % len(logits)]
            while hand:
                scores[row] += logits[place, lowest(hand)]
                hand &= hand - 1
    return scores


@kernel
def views_before(
    worlds: States, weights: Weights, index: int, earlier: States, views: States
) -> Ints:
    """The worlds with weight in which the play at `index` was a choice. Writes its mover's views.

    `earlier` is a buffer as long as `worlds`.
    """
    rows, found = np.empty(len(worlds), np.int64), 0
    for row in range(len(worlds)):
        if weights[row] > 0:
            earlier[row] = worlds[row]
            _rewind(worlds[row], index, earlier[row])
            rows[found] = row
            found += count(sound_actions(earlier[row])) > 1
    erase_rows(earlier, rows[:found], views)
    return rows[:found]


@kernel
def reweighted(
    worlds: States, weights: Weights, index: int, rows: Ints, views: States, probabilities: Floats
) -> Weights:
    """The weights times the likelihood of the play at `index`."""
    updated = weights.copy()
    for place, row in enumerate(rows):
        likelihood = probabilities[place, chosen_action(worlds[row], index)]
        choices = count(sound_actions(views[place]))
        updated[row] *= (1 - _UNIFORM_MIX) * likelihood + _UNIFORM_MIX / choices
    return updated


@kernel
def is_degenerate(weights: Weights, fewest: float) -> bool:
    """Whether the effective sample size is under `fewest`."""
    return weights.sum() ** 2 < fewest * (weights * weights).sum()


@kernel
def prune(weights: Weights, with_weight: int, key: int) -> None:
    """Drop light worlds at random and make up for it in the rest, which saves work at no bias."""
    floor = _PRUNING_THRESHOLD * weights.sum() / with_weight
    for row in range(len(weights)):
        if 0 < weights[row] < floor:
            weights[row] = floor if fraction(derive(key, row)) * floor < weights[row] else 0


@kernel
def resample(weights: Weights, size: int) -> Ints:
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
