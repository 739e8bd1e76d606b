"""The built-in network: what it reads, and the shapes of its weights.

It has one row for each suit, trumps first, and the rows share their weights. It reads a selection
from the observation, and facts that follow from it. It also puts out a belief about unseen cards.
"""

import math
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.facts import SUIT_FACTS, TABLE_FACTS
from guinote_agents.kernels.inference import Network
from guinote_agents.kernels.matrices import LANES
from guinote_agents.kernels.network import Weights, aligned_zeros
from guinote_env import state_fields
from guinote_env.lowlevel import ACTIONS, CARDS, EXCHANGE, RANKS, SING, SUITS, Floats, Ints

ARCHITECTURE = "suit-residual-v2"
OBSERVATION_VERSION = 1
WIDTH_STEP, MAX_WIDTH, MAX_BLOCKS = LANES, 1024, 32

SUIT_OUTPUTS = RANKS + 1  # its cards, and its cante
TABLE_OUTPUTS = ACTIONS - EXCHANGE + 1  # the actions without a suit, and the chance of winning

# By trump, the suit in each row.
ROW_SUITS = np.array([[trump, *np.delete(np.arange(SUITS), trump)] for trump in range(SUITS)])
# By trump, the action behind each output: 13 for each row, then those without a suit.
OUTPUT_ACTIONS = np.array(
    [
        [
            action
            for suit in suits
            for action in (*range(RANKS * suit, RANKS * (suit + 1)), SING + suit)
        ]
        + list(range(EXCHANGE, ACTIONS))
        for suits in ROW_SUITS
    ]
)

_FIELDS = state_fields(OBSERVATION_VERSION)  # the observation's fields come first in it


class Inputs(NamedTuple):
    """Positions in the observation. Facts come before a suit's inputs, and after the table's."""

    suits: Ints  # by trump, row and input
    table: Ints

    def positions(self) -> NDArray[np.uint16]:
        """By trump, in the kernels' order: each input of all four rows, then the table's."""
        by_input = self.suits.transpose(0, 2, 1).reshape(SUITS, -1)
        return np.hstack([by_input, np.tile(self.table, (SUITS, 1))]).astype(np.uint16)


def select_inputs(
    planes: list[tuple[str, int]], suit_flags: list[tuple[str, int]], players: int
) -> Inputs:
    """Inputs from these (field, place) pairs, and from the scalars that every network reads.

    House rules are left out, so a policy plays alike under all of them.
    """
    by_suit = np.array(
        [
            [
                _FIELDS[field].start + CARDS * place + RANKS * suit + rank
                for field, place in planes
                for rank in range(RANKS)
            ]
            + [_FIELDS[field].start + SUITS * place + suit for field, place in suit_flags]
            for suit in range(SUITS)
        ]
    )
    scalars = {
        **{f"{side}_tens": slice(0, 12) for side in ("our", "their")},
        **{f"{side}_units": slice(None) for side in ("our", "their")},
        "stock": slice(players - 1, None, players),
        "leader": slice(0, players),
        "best_seat": slice(1, players),
        "hidden_20s": slice(0, 3 * players, 3),
        "phase": slice(0, 4),
        "arrastre": slice(None),
        "vuelta": slice(None),
        "deck": slice(None),
    }
    table = [np.r_[_FIELDS[field]][part] for field, part in scalars.items()]
    return Inputs(np.ascontiguousarray(by_suit[ROW_SUITS]), np.concatenate(table))


@cache
def policy_inputs(players: int) -> Inputs:
    planes = [(field, 0) for field in ("hand", "unseen", "face_up", "trick", "winning")]
    # With two players the arrastre hides nothing, so there is nothing to rule out.
    about_others = ("played", "shown") if players == 2 else ("played", "shown", "ruled_out")
    planes += [(field, place) for field in about_others for place in range(1, players)]
    return select_inputs(planes, [("suit_led", 0), ("sung", 0), ("my_hidden_20s", 0)], players)


def suit_outputs_of(players: int) -> int:
    """The belief follows the actions, with the suit's cards for each other place."""
    return SUIT_OUTPUTS + (players - 1) * RANKS


def weight_shapes(
    inputs: Inputs, width: int, blocks: int, suit_outputs: int, table_outputs: int = TABLE_OUTPUTS
) -> dict[str, tuple[int, ...]]:
    """A matrix is (inputs, outputs). docs/policy-format.md gives the computation."""
    return {
        "suit_in": (inputs.suits.shape[-1] + SUIT_FACTS, width),
        "table_in": (len(inputs.table) + TABLE_FACTS, width),
        "in_bias": (2, width),
        "mix": (blocks + 1, 2, width, width),
        "mix_bias": (blocks + 1, width),
        "to_rows": (blocks, width, width),
        "own": (blocks, width, width),
        "row_bias": (blocks, width),
        "suit_out": (width, suit_outputs),
        "suit_out_bias": (suit_outputs,),
        "table_out": (width, table_outputs),
        "table_out_bias": (table_outputs,),
    }


def kernel_array(array: Floats, *, padded: bool = False) -> Floats:
    """An aligned copy. `padded` adds columns of zeros, up to a multiple of `LANES`."""
    columns = array.shape[-1]
    shape = (*array.shape[:-1], columns + padded * (-columns % LANES))
    copy = aligned_zeros(math.prod(shape)).reshape(shape)
    copy[..., :columns] = array
    return copy


def kernel_weights(arrays: Mapping[str, Floats]) -> Weights:
    return Weights(
        **{name: kernel_array(each, padded=name.endswith("_out")) for name, each in arrays.items()}
    )


def policy_network(
    inputs: Inputs, arrays: Mapping[str, Floats], columns: slice = slice(SUIT_OUTPUTS)
) -> Network:
    """It computes only these `columns` of a suit's outputs: by default, the actions'."""
    cut = {name: arrays[name][..., columns] for name in ("suit_out", "suit_out_bias")}
    weights = kernel_weights({**arrays, **cut})
    return Network(inputs.positions(), OUTPUT_ACTIONS, weights)


def has_belief(arrays: Mapping[str, Floats]) -> bool:
    return bool(arrays["suit_out"][:, SUIT_OUTPUTS:].any())
