"""The built-in network, as plain torch modules. docs/policy-format.md defines it."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from guinote_agents.kernels.facts import SUIT_FACTS
from guinote_agents.policy.architecture import (
    OUTPUT_ACTIONS,
    ROW_SUITS,
    SUIT_OUTPUTS,
    TABLE_OUTPUTS,
    Inputs,
    policy_inputs,
    select_inputs,
    suit_outputs_of,
    weight_shapes,
)
from guinote_env import state_fields
from guinote_env.lowlevel import CARDS, MAX_SEATS, RANKS, STATE_SIZE, SUITS
from guinote_train.networks.facts import Facts
from guinote_train.networks.interface import LINEUP_SIZE

_FIELDS = state_fields(1)
TRUMP = _FIELDS["trump"]
_BELIEF_WEIGHT = 0.003  # for each unseen card
_IMPOSSIBLE = -30.0
# Announcing is nearly always right, so the untrained actor already leans to it.
_ANNOUNCEMENT_BIAS = 3.0
_VALUES = 2  # for the mover's side: the outcome, and the point difference still to come


class SuitNetwork(nn.Module):
    """Four rows that share their weights, one for each suit. `compiled` must agree with it."""

    suit_in: Tensor
    table_in: Tensor
    in_bias: Tensor
    mix: Tensor
    mix_bias: Tensor
    to_rows: Tensor
    own: Tensor
    row_bias: Tensor
    suit_out: Tensor
    suit_out_bias: Tensor
    table_out: Tensor
    table_out_bias: Tensor
    row_suits: Tensor
    suit_rows: Tensor
    suit_positions: Tensor
    table_positions: Tensor

    def __init__(
        self, inputs: Inputs, width: int, blocks: int, suit_outputs: int, table_outputs: int
    ) -> None:
        super().__init__()
        self.inputs = inputs
        for name, shape in weight_shapes(
            inputs, width, blocks, suit_outputs, table_outputs
        ).items():
            weights = torch.zeros(shape)
            if not name.endswith("bias"):
                # Small outputs start the policy near uniform and the values near 0.
                gain = 0.01 if name.endswith("out") else 0.6
                weights.normal_(std=gain / math.sqrt(shape[-2]))
            self.register_parameter(name, nn.Parameter(weights))
        # Facts start silent, so that a rare pattern adds no noise before it is learnt.
        self.facts, self.suit_in.data[:SUIT_FACTS] = Facts(), 0
        self.register_buffer("row_suits", torch.tensor(ROW_SUITS), False)
        self.register_buffer("suit_rows", self.row_suits.argsort(), False)
        self.register_buffer("suit_positions", torch.tensor(inputs.suits).flatten(1), False)
        self.register_buffer("table_positions", torch.tensor(inputs.table), False)

    def hidden_matrices(self) -> list[Tensor]:
        return [self.mix, self.to_rows, self.own]

    def input_matrices(self) -> list[Tensor]:
        return [self.suit_in, self.table_in]

    def run(self, source: Tensor) -> dict[str, Tensor]:
        """`source` starts with the observation."""
        trumps = source[:, TRUMP].argmax(dim=1)
        suits = source.gather(1, self.suit_positions[trumps]).unflatten(1, (SUITS, -1))
        table = source.index_select(1, self.table_positions)
        facts = self.facts(source)
        by_suit = facts[:, : SUITS * SUIT_FACTS].unflatten(1, (SUITS, -1))
        order = self.row_suits[trumps][..., None].expand(-1, -1, SUIT_FACTS)
        suits = torch.cat([by_suit.gather(1, order), suits], dim=2)
        table = torch.cat([table, facts[:, SUITS * SUIT_FACTS :]], dim=1)
        bias = torch.cat([self.in_bias[:1], self.in_bias[1:].expand(SUITS - 1, -1)])
        rows = (suits @ self.suit_in + (table @ self.table_in)[:, None] + bias).relu()
        for level in range(len(self.own)):
            shared = self._mixed(level, rows) @ self.to_rows[level] + self.row_bias[level]
            rows = rows + (rows @ self.own[level] + shared[:, None]).relu()
        by_suit = rows @ self.suit_out + self.suit_out_bias
        by_table = self._mixed(-1, rows) @ self.table_out + self.table_out_bias
        return self.named(torch.cat([by_suit.flatten(1), by_table], dim=1), trumps)

    def named(self, outputs: Tensor, trumps: Tensor) -> dict[str, Tensor]:
        """From each row's outputs, trumps first, and then the table's."""
        raise NotImplementedError

    def _mixed(self, level: int, rows: Tensor) -> Tensor:
        from_trump, from_plain = self.mix[level]
        trump, plain = rows[:, 0], rows[:, 1:].sum(dim=1)
        return (trump @ from_trump + plain @ from_plain + self.mix_bias[level]).relu()


class SuitActor(SuitNetwork):
    """It plays, and learns where the unseen cards are."""

    action_outputs: Tensor

    def __init__(self, players: int, width: int, blocks: int) -> None:
        by_suit = suit_outputs_of(players)
        super().__init__(policy_inputs(players), width, blocks, by_suit, TABLE_OUTPUTS)
        # By trump, each action's output. A row's further outputs lie between them.
        outputs = np.argsort(OUTPUT_ACTIONS)
        outputs += outputs // SUIT_OUTPUTS * (by_suit - SUIT_OUTPUTS)
        self.register_buffer("action_outputs", torch.tensor(outputs), False)
        with torch.no_grad():
            self.suit_out_bias[RANKS] = _ANNOUNCEMENT_BIAS
            self.table_out_bias[0] = _ANNOUNCEMENT_BIAS  # the exchange

    def forward(self, observation: Tensor) -> dict[str, Tensor]:
        return self.run(observation)

    def named(self, outputs: Tensor, trumps: Tensor) -> dict[str, Tensor]:
        logits = outputs.gather(1, self.action_outputs.index_select(0, trumps))
        rows = outputs[:, :-TABLE_OUTPUTS].unflatten(1, (SUITS, -1))
        # By row, place and rank. Play needs no more work on them.
        holders = rows[..., SUIT_OUTPUTS:].unflatten(2, (-1, RANKS))
        return {"logits": logits, "win_logit": outputs[:, -1], "holders": holders}

    def loss(self, outputs: dict[str, Tensor], state: Tensor) -> dict[str, Tensor]:
        """Cross-entropy of where each unseen card is: in the stock, or at one of the places."""
        trumps, places = state[:, TRUMP].argmax(dim=1), outputs["holders"].shape[2]
        suit_rows = self.suit_rows[trumps][..., None, None].expand_as(outputs["holders"])
        logits = outputs["holders"].gather(1, suit_rows).transpose(1, 2).flatten(2)
        held, ruled_out = (
            state[:, _FIELDS[name]].reshape(-1, MAX_SEATS, CARDS)[:, 1 : 1 + places]
            for name in ("hands", "ruled_out")
        )
        stock = state[:, _FIELDS["arrastre"], None].expand(-1, 1, CARDS)
        choices = torch.cat([_IMPOSSIBLE * stock, logits + _IMPOSSIBLE * ruled_out], dim=1)
        truth = torch.cat([1 - held.sum(1, True), held], dim=1)
        errors = -(truth * choices.log_softmax(dim=1)).sum(1) * state[:, _FIELDS["unseen"]]
        return {"belief": _BELIEF_WEIGHT * errors.sum(1)}


class SuitCritic(SuitNetwork):
    """It sees all the hands, and who is playing them."""

    def __init__(self, players: int, width: int, blocks: int) -> None:
        planes = [("hands", place) for place in range(players)]
        planes += [(field, 0) for field in ("unseen", "face_up", "trick", "winning")]
        flags = [("suit_led", 0), ("sung", 0)]
        flags += [("hidden_suits", place) for place in range(players)]
        suits, table = select_inputs(planes, flags, players)
        table = np.append(table, STATE_SIZE + np.arange(LINEUP_SIZE))
        super().__init__(Inputs(suits, table), width, blocks, 0, _VALUES)

    def forward(self, state: Tensor, lineup: Tensor) -> dict[str, Tensor]:
        return self.run(torch.cat([state, lineup], dim=1))

    def named(self, outputs: Tensor, trumps: Tensor) -> dict[str, Tensor]:
        return {"values": outputs}
