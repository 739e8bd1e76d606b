"""The rollout buffer, its minibatches, and drawing actions. No shape depends on the data."""

import math
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from guinote_train.networks.interface import Columns, Tensors


def put(rollout: Tensors, turn: int, turns: int, columns: Columns) -> None:
    """Copy one turn into tensors of (turns, hands, ...), which the first turn makes."""
    for name, column in columns.items():
        if name not in rollout:
            rollout[name] = column.new_empty(turns, *column.shape)
        rollout[name][turn] = column


class Minibatch(Mapping[str, Tensor]):
    """Some of a rollout's decisions. Only a column that is asked for is gathered."""

    def __init__(self, columns: Columns, rows: Tensor) -> None:
        self._columns, self._rows, self.size = columns, rows, len(rows)

    def __getitem__(self, name: str) -> Tensor:
        return self._columns[name].index_select(0, self._rows)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def first(self, share: float) -> "Minibatch":
        """At least one row. The rows are shuffled, so it is a uniform sample."""
        return Minibatch(self._columns, self._rows[: math.ceil(share * self.size)])

    def sample(self, share: float, importance: Tensor) -> tuple["Minibatch", Tensor]:
        """That share of the rows, favouring the important ones; and a weight for each.

        A sum with these weights estimates the mean over all rows without bias, and counts none
        whose importance is 0. This is priority sampling (Duffield, Lund and Thorup, 2007).
        """
        count = math.ceil(share * self.size)
        if count == self.size:
            return self, (importance > 0) / self.size
        priorities, places = (importance / (1 - self["noise"])).topk(count + 1)
        drawn = importance[places[:count]]
        weights = torch.where(drawn > 0, (priorities[count] / drawn).clamp(min=1), 0) / self.size
        return Minibatch(self._columns, self._rows[places[:count]]), weights


def sample_actions(policy: Tensor, mask: Tensor, noise: Tensor) -> Tensor:
    """By the inverse of the distribution function. `policy` need not add up to 1.

    No rounding can give an illegal action, nor one without a chance if any has one.
    """
    policy = policy * mask
    cumulative = policy.cumsum(dim=1)
    is_reached = cumulative > noise[:, None] * cumulative[:, -1:]
    return (mask.byte() + (policy > 0) * (1 + is_reached.byte())).argmax(dim=1)
