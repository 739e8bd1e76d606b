"""The rollout buffer, its minibatches, and drawing actions."""

import math
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from guinote_train.networks.interface import Columns, Tensors


class RolloutBuffer(dict[str, Tensor]):
    """By name, a tensor of (turns, hands, ...)."""

    def __init__(self, turns: int) -> None:
        self._turns = turns

    def put(self, turn: int, columns: Columns) -> None:
        for name, column in columns.items():
            if name not in self:
                self[name] = column.new_empty(self._turns, *column.shape)
            self[name][turn] = column


def by_decision(columns: Columns) -> Tensors:
    """From (turns, hands, ...) to a row for each decision."""
    return {name: column.flatten(end_dim=1) for name, column in columns.items()}


class Minibatch(Mapping[str, Tensor]):
    """Some rows of the columns. Only a column that is asked for is gathered."""

    def __init__(self, columns: Columns, rows: Tensor) -> None:
        self._columns, self.rows = columns, rows

    def __getitem__(self, name: str) -> Tensor:
        return self._columns[name].index_select(0, self.rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def where(self, name: str) -> "Minibatch":
        """The rows in which that column is not 0. It waits for the device."""
        return Minibatch(self._columns, self.rows[self[name] != 0])

    def first(self, share: float) -> "Minibatch":
        """At least one row. Of shuffled rows, it is a uniform sample."""
        return Minibatch(self._columns, self.rows[: math.ceil(share * len(self.rows))])


def shuffled(columns: Columns, parts: int, generator: torch.Generator) -> list[Minibatch]:
    first = next(iter(columns.values()))
    order = torch.randperm(len(first), generator=generator, device=first.device)
    return [Minibatch(columns, rows) for rows in order.tensor_split(parts)]


def sample_actions(log_policy: Tensor, mask: Tensor, generator: torch.Generator) -> Tensor:
    """By the inverse of the distribution function. No rounding can make an action illegal."""
    cumulative = log_policy.softmax(dim=1).cumsum(dim=1)
    drawn = torch.rand(len(mask), 1, generator=generator, device=mask.device)
    return (mask * (1 + (cumulative > drawn).byte())).argmax(dim=1)


def chosen(log_policy: Tensor, actions: Tensor) -> Tensor:
    return log_policy.gather(1, actions[:, None])[:, 0]
