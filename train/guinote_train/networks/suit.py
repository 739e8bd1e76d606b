"""The network that actor and critic both use, in torch. docs/policy-format.md defines it."""

import math

import torch
from torch import Tensor, nn

from guinote_agents.policy.architecture import Inputs
from guinote_env.lowlevel import SUITS

# Muon trains these; Adam trains the rest.
HIDDEN_MATRICES = ("mix", "to_rows", "own")


class SuitNetwork(nn.Module):
    """It owns the weights. Training runs it through `passes`, which must agree with `forward`."""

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

    def __init__(
        self, inputs: Inputs, shapes: dict[str, tuple[int, ...]], generator: torch.Generator
    ) -> None:
        super().__init__()
        self.inputs = inputs
        for name, shape in shapes.items():
            weights = torch.zeros(shape)
            if not name.endswith("bias"):
                # Small outputs start the policy near uniform and the values near 0.
                gain = 0.01 if name.endswith("out") else 0.6
                weights.normal_(std=gain / math.sqrt(shape[-2]), generator=generator)
            self.register_parameter(name, nn.Parameter(weights))

    def forward(self, suits: Tensor, table: Tensor) -> Tensor:
        """From inputs of (batch, 4, n) and (batch, m) to each suit's outputs, then the table's."""
        bias = self.in_bias[[0] + [1] * (SUITS - 1)]
        rows = (suits @ self.suit_in + (table @ self.table_in)[:, None] + bias).relu()
        for level in range(len(self.own)):
            shared = self._mixed(level, rows) @ self.to_rows[level] + self.row_bias[level]
            rows = rows + (rows @ self.own[level] + shared[:, None]).relu()
        by_suit = rows @ self.suit_out + self.suit_out_bias
        by_table = self._mixed(-1, rows) @ self.table_out + self.table_out_bias
        return torch.cat([by_suit.flatten(1), by_table], dim=1)

    def _mixed(self, level: int, rows: Tensor) -> Tensor:
        from_trump, from_plain = self.mix[level]
        trump, plain = rows[:, 0], rows[:, 1:].sum(dim=1)
        return (trump @ from_trump + plain @ from_plain + self.mix_bias[level]).relu()
