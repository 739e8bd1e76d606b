"""From the batch's arrays to the networks' tensors."""

import numpy as np
import torch
from torch import Tensor

from guinote_agents.architecture import TRUMP_START, Inputs, policy_inputs, select_inputs
from guinote_env.engine.cards import RANKS, SUITS
from guinote_env.engine.state import Bytes, Ints
from guinote_train.kernels.experience import select, widen


class Encoder:
    """Keeps a network's inputs as bytes, and widens them a minibatch at a time."""

    def __init__(self, inputs: Inputs, leading_values: list[int]) -> None:
        """A suit's first inputs look for `leading_values`. All the others look for 1."""
        self.inputs = inputs
        table = np.tile(inputs.table, (SUITS, 1))
        self._positions = np.hstack([inputs.suits.reshape(SUITS, -1), table]).astype(np.uint16)
        self.size = self._positions.shape[1]
        self._wanted = np.ones(self.size, np.int8)
        for start in range(0, inputs.suits[0].size, inputs.suits.shape[-1]):
            self._wanted[start : start + len(leading_values)] = leading_values

    def encode(self, source: Bytes, trumps: Ints, out: Bytes) -> None:
        select(source, trumps, self._positions, self._wanted, out)

    def tensors(self, encoded: Bytes, rows: Ints, precision: torch.dtype) -> tuple[Tensor, Tensor]:
        bits, one = (np.int16, 0x3F80) if precision is torch.bfloat16 else (np.int32, 0x3F800000)
        suits = np.empty((SUITS, len(rows), self.inputs.suits.shape[-1]), bits)
        table = np.empty((len(rows), len(self.inputs.table)), bits)
        widen(encoded, rows, one, suits, table)
        return torch.from_numpy(suits).view(precision), torch.from_numpy(table).view(precision)


def actor_encoder(players: int) -> Encoder:
    return Encoder(policy_inputs(players), [])


def critic_encoder(players: int, draws: int) -> Encoder:
    """All the hands, and the next `draws` cards of the stock."""
    planes = [("draw_order", 0)] * draws + [("hands", place) for place in range(players)]
    planes += [(field, 0) for field in ("unseen", "face_up", "trick", "winning")]
    flags = [("suit_led", 0), ("sung", 0), *(("hidden_suits", place) for place in range(players))]
    turns = [turn for turn in range(1, draws + 1) for _ in range(RANKS)]
    return Encoder(select_inputs(planes, flags, players), turns)


def trumps_in(observations: Bytes) -> Ints:
    return observations[:, TRUMP_START : TRUMP_START + SUITS].argmax(axis=1)
