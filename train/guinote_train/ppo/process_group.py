"""The processes that train one run together. Each must make the same calls in the same order."""

from collections.abc import Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

Item = TypeVar("Item")


class Peers:
    """One process alone, whose threads take all the places."""

    is_first = True

    def places(self, count: int) -> Sequence[int]:
        """Which of the run's shares of the hands this process plays."""
        return range(count)

    def gather(self, items: list[Item]) -> list[Item]:
        """Every process's items, in order."""
        return items

    def add_up(self, tensors: list[Tensor]) -> list[Tensor]:
        """Each tensor's sum over the processes."""
        return tensors


class ProcessGroup(Peers):
    """The members of torch's process group, with one place each."""

    def __init__(self) -> None:
        self.is_first = distributed.get_rank() == 0

    def places(self, count: int) -> Sequence[int]:
        return [distributed.get_rank()]

    def gather(self, items: list[Item]) -> list[Item]:
        found: list[Any] = [None] * distributed.get_world_size()
        distributed.all_gather_object(found, items)
        return [item for each in found for item in each]

    def add_up(self, tensors: list[Tensor]) -> list[Tensor]:
        flat = torch.cat([each.flatten() for each in tensors])  # one message, not two dozen
        distributed.all_reduce(flat)
        parts = flat.split([each.numel() for each in tensors])
        return [part.view_as(each) for part, each in zip(parts, tensors, strict=True)]
