"""From the further outputs of `suit-residual-v2` to where the unseen cards are."""

from typing import TypeAlias

import numpy as np

from guinote_agents.kernels.inference import Network, outputs_of
from guinote_agents.policy.architecture import ROW_SUITS, TABLE_OUTPUTS
from guinote_env import ACTION_NAMES, View, observation_fields
from guinote_env.lowlevel import CARDS, RANKS, SUITS, state_of

Holders: TypeAlias = dict[str, dict[int, float]]  # by unseen card, then by seat

_FIELDS = observation_fields(1)


def holders_of(network: Network, view: View) -> Holders:
    """`network` computes the belief's columns. What a card's chances lack of 1 is the stock's."""
    state, players, seen = state_of(view), view.rules.players, view.observation(1)
    rows = outputs_of(network, state, np.arange(1))[0][0, :-TABLE_OUTPUTS].reshape(SUITS, -1, RANKS)
    by_place = rows[ROW_SUITS[state["trump"].item()].argsort()].swapaxes(0, 1).reshape(-1, CARDS)
    logits = np.vstack([np.zeros(CARDS), by_place])  # the stock takes the place of the seat itself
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
