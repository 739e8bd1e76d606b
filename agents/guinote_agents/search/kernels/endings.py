"""What the end of a deal is worth. A value is side 0's chance of winning the hand."""

import numpy as np

from guinote_agents.kernels.heuristic_v1 import heuristic_action
from guinote_agents.search.kernels import kernel
from guinote_env.lowlevel import (
    OVER,
    TO_WIN,
    Floats,
    Ints,
    State,
    States,
    apply,
    derive,
    shuffle_hand,
    side_of,
    start_hand,
)


@kernel.inline
def deal_has_ended(state: State, vuelta: int) -> bool:
    """`vuelta` says which deal the search began in."""
    return state.phase == OVER or state.vuelta != vuelta


@kernel.inline
def vuelta_value(chances: Floats, points: int, other_points: int, leading_side: int) -> float:
    """`chances` are the leading side's, by its points and the other side's."""
    if leading_side == 0:
        return chances[points, other_points]
    return np.float32(1) - chances[other_points, points]


@kernel.inline
def final_value(state: State, chances: Floats) -> float:
    if state.phase == OVER:
        return np.float32(1 - state.winner)  # type: ignore[return-value]
    return vuelta_value(chances, state.points[0], state.points[1], side_of(state.leader))


@kernel.inline
def value_for(seat: int, value: float) -> float:
    return 1 - value if side_of(seat) else value


@kernel
def count_vueltas_won(blank: States, scores: Ints, deals: int, key: int) -> Ints:
    """How often the leading side wins from each pair of scores, with the heuristic in every seat.

    All scores get the same deals, so that more points never measure as worse.
    """
    fresh, played, wins = blank.copy(), blank.copy(), np.zeros(len(scores), np.int64)
    for deal in range(deals):
        shuffle_hand(fresh[0], derive(key, deal), 0)
        fresh[0].deals[1] = fresh[0].deals[0]
        start_hand(fresh[0], 0)
        fresh[0].vuelta = 1
        for index in range(len(scores)):
            played[0] = fresh[0]
            state = played[0]
            state.points[0], state.points[1] = scores[index, 0], scores[index, 1]
            while state.phase != OVER:
                apply(state, heuristic_action(state))
            wins[index] += state.winner == 0
    return wins


@kernel.inline
def best_case(chances: Floats, points: int, other_points: int, vuelta: int) -> float:
    """No side that ends the deal with at most `points`, against at least those, does better."""
    if points >= TO_WIN:
        return 1.0
    if vuelta or other_points >= TO_WIN:
        return 0.0
    leading, following = chances[points, other_points], chances[other_points, points]
    return max(leading, np.float32(1) - following)
