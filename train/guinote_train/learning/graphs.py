"""Recording a function's GPU kernels once, as a CUDA graph, to launch them all in one call."""

import logging
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from guinote_train.networks.interface import Tensors

Work = Callable[..., Tensors]


class Replayed:
    """A function that always gives the same tensors, with new values in them.

    A graph knows only addresses. So an argument that is a tensor is copied into the first call's,
    and any other must stay the object that it was. Python code runs only in the first three calls.
    """

    def __init__(self, function: Work, device: torch.device) -> None:
        self._function, self._device, self._calls = function, device, 0
        self._arguments: list[Any] = []
        self._results: Tensors = {}
        self._replay: Callable[[], None] = self._run
        self._waits = False

    def __call__(self, *arguments: Any) -> Tensors:
        if not self._calls:
            self._arguments = [
                each.clone() if torch.is_tensor(each) else each for each in arguments
            ]
        for kept, given in zip(self._arguments, arguments, strict=True):
            if isinstance(kept, Tensor):
                kept.copy_(given)
        self._calls += 1
        if self._calls <= 2:  # the first compiles, which waits; the second shows the steady state
            self._waits = warm_up(self._run, self._device)
            return self._results
        if self._calls == 3 and self._waits:
            logging.getLogger(__name__).warning(
                "warning: a network or the algorithm waits for the GPU, so it runs without a graph"
            )
        elif self._calls == 3:
            self._replay = record(self._run, self._device)
        self._replay()
        return self._results

    def _run(self) -> None:
        results = self._function(*self._arguments)
        if not self._results:
            self._results = {name: torch.empty_like(each) for name, each in results.items()}
        for name, result in results.items():
            self._results[name].copy_(result)


def warm_up(run: Callable[[], None], device: torch.device) -> bool:
    """Run it on a stream of its own, as recording will. Returns whether it waited for the GPU."""
    torch.cuda.synchronize(device)
    with torch.cuda.stream(torch.cuda.Stream(device)), warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            run()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    torch.cuda.synchronize(device)
    return any("called a synchronizing" in str(each.message) for each in said)


def record(run: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """This runs none of its kernels: the function that it returns does."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.device(device), torch.cuda.graph(graph, stream=torch.cuda.Stream(device)):
        run()
    return graph.replay
