"""From the further outputs of `suit-residual-v2` to where the unseen cards are."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import Network, outputs_of
from guinote_agents.policy.architecture import ROW_SUITS, TABLE_OUTPUTS
from guinote_env import ACTION_NAMES, View, observation_fields
from guinote_env.lowlevel import CARDS, RANKS, SUITS, States

Holders: TypeAlias = dict[str, dict[int, float]]  # by unseen card, then by seat

_FIELDS = observation_fields(1)


def holder_logits(network: Network, view: States) -> NDArray[np.float64]:
    """By place after the mover, and card. The stock takes the place of the mover himself.

    `network` computes the belief's columns.
    """
    rows = outputs_of(network, view, np.arange(1))[0][0, :-TABLE_OUTPUTS].reshape(SUITS, -1, RANKS)
    by_place = rows[ROW_SUITS[view["trump"].item()].argsort()].swapaxes(0, 1).reshape(-1, CARDS)
    return np.vstack([np.zeros(CARDS), by_place])


def holders_of(logits: NDArray[np.float64], view: View) -> Holders:
    """What a card's chances lack of 1 is the stock's."""
    players, seen = view.rules.players, view.observation(1)
    is_excluded = seen[_FIELDS["ruled_out"]].reshape(-1, CARDS)[:players] == 1
    is_excluded[0] = view.stock == 0
    unseen = np.flatnonzero(seen[_FIELDS["unseen"]])
    logits = np.where(is_excluded, -np.inf, logits)[:, unseen]
    chances = np.exp(logits - np.logaddexp.reduce(logits))
    return {
        ACTION_NAMES[card]: {
            (view.seat + place) % players: each[place] for place in range(1, players)
        }
        for card, each in zip(unseen, chances.T.tolist(), strict=True)
    }
