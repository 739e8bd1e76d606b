"""The network that actor and critic both use. `guinote_agents.architecture` names its parts."""

import math

import torch
from torch import Tensor, nn

from guinote_agents.architecture import TABLE_OUTPUTS, Inputs, weight_shapes
from guinote_env.engine.cards import SUITS

# Muon trains these; Adam trains the rest.
HIDDEN_MATRICES = ("blocks", "summary")


class SuitNetwork(nn.Module):
    suit_in: Tensor
    table_in: Tensor
    in_bias: Tensor
    blocks: Tensor
    block_bias: Tensor
    summary: Tensor
    summary_bias: Tensor
    suit_out: Tensor
    suit_out_bias: Tensor
    table_out: Tensor
    table_out_bias: Tensor

    def __init__(
        self,
        inputs: Inputs,
        width: int,
        blocks: int,
        generator: torch.Generator,
        table_outputs: int = TABLE_OUTPUTS,
    ) -> None:
        super().__init__()
        for name, shape in weight_shapes(inputs, width, blocks, table_outputs).items():
            weights = torch.zeros(shape)
            if not name.endswith("bias"):
                # Small outputs start the policy near uniform and the values near 0.
                gain = 0.01 if name.endswith("out") else 0.6
                weights.normal_(std=gain / math.sqrt(shape[-2]), generator=generator)
            self.register_parameter(name, nn.Parameter(weights))

    def rows(self, suits: Tensor, table: Tensor) -> Tensor:
        """From inputs of (4, batch, n) and (batch, m) to a row for each suit, (4, batch, width)."""
        kind = suits.dtype
        shared = table @ self.table_in.to(kind)
        bias = self.in_bias.to(kind)[[0] + [1] * (SUITS - 1), None]
        rows = (suits @ self.suit_in.to(kind)).add_(shared + bias).relu_()
        for matrices, biases in zip(self.blocks.to(kind), self.block_bias.to(kind), strict=True):
            from_trump, from_plain, to_rows, own = matrices
            mix_bias, row_bias = biases
            shared = torch.addmm(
                row_bias, _mix_suits(rows, from_trump, from_plain, mix_bias), to_rows
            )
            rows = rows + (rows @ own).add_(shared).relu_()
        return rows

    def table_outputs(self, rows: Tensor) -> Tensor:
        from_trump, from_plain = self.summary.to(rows.dtype)
        summary = _mix_suits(rows, from_trump, from_plain, self.summary_bias.to(rows.dtype))
        return torch.addmm(self.table_out_bias, summary.float(), self.table_out)

    def forward(self, suits: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        """The actions' logits, in the order of the outputs, and the logit of winning."""
        rows = self.rows(suits, table)
        by_suit = (rows @ self.suit_out.to(rows.dtype)).transpose(0, 1) + self.suit_out_bias
        others = self.table_outputs(rows)
        return torch.cat([by_suit.flatten(1), others[:, :-1]], dim=1), others[:, -1]


def _mix_suits(rows: Tensor, from_trump: Tensor, from_plain: Tensor, bias: Tensor) -> Tensor:
    trump, first, second, third = rows
    return torch.addmm(bias, trump, from_trump).addmm_(first + second + third, from_plain).relu_()
