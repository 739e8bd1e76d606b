"""The processes that train one run together. All must make the same calls, in the same order."""

from collections.abc import Sequence
from typing import Any, TypeVar

from torch import Tensor, distributed

Item = TypeVar("Item")


class ProcessGroup:
    """One process alone, with a thread for each of the run's workers."""

    is_first = True

    def ranks(self, workers: int) -> Sequence[int]:
        """Which of the run's workers this process has."""
        return range(workers)

    def all_gather(self, items: list[Item]) -> list[Item]:
        """Every process's items, in order."""
        return items

    def all_reduce(self, tensor: Tensor) -> Tensor:
        """Its sum over the processes."""
        return tensor


class DistributedGroup(ProcessGroup):
    """The members of torch's process group, with one worker each."""

    def __init__(self) -> None:
        self.is_first = distributed.get_rank() == 0

    def ranks(self, workers: int) -> Sequence[int]:
        return [distributed.get_rank()]

    def all_gather(self, items: list[Item]) -> list[Item]:
        found: list[Any] = [None] * distributed.get_world_size()
        distributed.all_gather_object(found, items)
        return [item for each in found for item in each]

    def all_reduce(self, tensor: Tensor) -> Tensor:
        distributed.all_reduce(tensor)
        return tensor
