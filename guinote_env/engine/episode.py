"""An episode is one hand or a whole match. Its key decides every deal in it."""

from typing import Any, TypeAlias

import numpy as np

from guinote_env.engine.chance import below, derive, shuffle
from guinote_env.engine.jit import kernel
from guinote_env.engine.play import next_leader, start_hand
from guinote_env.engine.state import NONE, OVER, State

Episode: TypeAlias = Any

EPISODE = np.dtype(
    [
        ("key", "i8"),
        ("margin", "i4"),  # side 0's points less side 1's, over the finished hands
        ("hands", "i4"),  # how many are finished
        ("garras", "i1", 2),
        ("cotos", "i1", 2),
        ("winner", "i1"),
        ("is_match", "?"),
    ],
    align=True,
)


@kernel
def shuffle_hand(state: State, key: int, hand: int) -> None:
    """Set both deals of the episode's hand with this number."""
    for deal in range(2):
        shuffle(state.deals[deal], state.deck, derive(key, 2 * hand + deal))


@kernel.inline
def first_leader(key: int, players: int) -> int:
    return below(derive(key, -1), players)


@kernel
def deal_first_hand(state: State, key: int) -> None:
    shuffle_hand(state, key, 0)
    start_hand(state, first_leader(key, state.players))


@kernel
def start_episode(state: State, episode: Episode, key: int) -> None:
    episode.key = key
    episode.margin = episode.hands = 0
    episode.garras[:] = 0
    episode.cotos[:] = 0
    episode.winner = NONE
    deal_first_hand(state, key)


@kernel
def score_hand(state: State, episode: Episode) -> None:
    """Count a finished hand."""
    side = state.winner
    episode.hands += 1
    episode.margin += state.points[0] - state.points[1]
    episode.garras[side] += 1
    if episode.garras[side] == state.garras:
        episode.garras[:] = 0
        episode.cotos[side] += 1
    if not episode.is_match or episode.cotos[side] == state.cotos:
        episode.winner = side


@kernel.inline
def move_on(state: State, episode: Episode) -> None:
    """If the hand has just ended, count it, and deal the next one of an unfinished match."""
    if state.phase == OVER:
        score_hand(state, episode)
        if episode.winner == NONE:
            shuffle_hand(state, episode.key, episode.hands)
            start_hand(state, next_leader(state))
