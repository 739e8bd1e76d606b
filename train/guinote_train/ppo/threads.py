"""Workers side by side in threads, which share the parameters and meet at each step.

Networks this small gain nothing from torch's own threads, but two whole workers run twice as fast.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import wait
from threading import Barrier, BrokenBarrierError
from typing import TypeVar

import torch

from guinote_env.support.stopping import thread_pool
from guinote_train.networks.interface import Tensors
from guinote_train.ppo.optimiser import Optimiser
from guinote_train.ppo.process_group import ProcessGroup
from guinote_train.ppo.schedule import StepSizes
from guinote_train.ppo.worker import Gradients

Result = TypeVar("Result")


class WorkerThreads:
    def __init__(
        self, optimisers: Mapping[str, Optimiser], group: ProcessGroup, workers: int
    ) -> None:
        """`workers` counts those of all the processes."""
        self._optimisers, self._group, self._workers = optimisers, group, workers
        self._count = len(group.ranks(workers))
        self._barrier = Barrier(self._count)
        self._gradients: list[Gradients] = [{}] * self._count

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """One job for each thread. A single one runs in the caller's, as a GPU needs."""
        if len(jobs) == 1:
            return [jobs[0]()]
        self._barrier.reset()
        with thread_pool(len(jobs), lambda: torch.set_num_threads(1)) as pool:
            running = [pool.submit(self._guarded, job) for job in jobs]
            wait(running)
        causes_first = sorted(
            running, key=lambda job: isinstance(job.exception(), BrokenBarrierError)
        )
        return [job.result() for job in causes_first]

    def _guarded(self, job: Callable[[], Result]) -> Result:
        try:
            return job()
        except BaseException:
            self._barrier.abort()  # or the others would wait for it for ever
            raise

    def step(self, thread: int, gradients: Gradients, sizes: Mapping[str, StepSizes]) -> Tensors:
        """Once all have come, follow their mean. Each network is stepped by another thread."""
        self._gradients[thread], norms = gradients, {}
        self._barrier.wait()
        for role in list(gradients)[thread :: self._count]:
            flat = [each[role] for each in self._gradients]
            mean = self._group.all_reduce(sum(flat[1:], start=flat[0])) / self._workers
            norms[f"gradient/{role}"] = self._optimisers[role].step(mean, sizes[role])
        self._barrier.wait()
        return norms
