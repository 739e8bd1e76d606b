"""All that a run changes as it learns, and the workers that change it."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import torch

from guinote_agents.policy.tensor_file import Arrays
from guinote_env import GuinoteError
from guinote_env.lowlevel import derive
from guinote_train.networks.actor_critic import Networks
from guinote_train.networks.interface import Tensors, arrays_of, load_into, misfit
from guinote_train.ppo.optimiser import Optimiser
from guinote_train.ppo.process_group import ProcessGroup
from guinote_train.ppo.schedule import Schedule, schedule_at
from guinote_train.ppo.threads import WorkerThreads
from guinote_train.ppo.update import update
from guinote_train.ppo.worker import Worker, divergence
from guinote_train.runs.checkpoint import Checkpoint, under, with_prefix
from guinote_train.selfplay.opponents import lineups
from guinote_train.selfplay.past import PastSelves
from guinote_train.selfplay.shards import Shards

Figures = dict[str, float]

_DEALS_STREAM, _PLAY_STREAM = 0, 1


class Learner:
    def __init__(
        self, run: Checkpoint, networks: Networks, threads: int, group: ProcessGroup
    ) -> None:
        """`threads` counts those of all the processes."""
        self.recipe, self.networks, self._group = run.recipe, networks, group
        self.actor = networks["actor"]
        # One thread drives a GPU, and the others only run the engine for it.
        has_one_driver = self.actor.device.type != "cpu" and len(group.ranks(threads)) > 1
        workers, engine_threads = (1, threads) if has_one_driver else (threads, 1)
        self._optimisers = {role: Optimiser(network) for role, network in networks.items()}
        self._threads = WorkerThreads(self._optimisers, group, workers)
        self._past = PastSelves(run.actor_header(), self.actor)
        self._shards = Shards(
            run.recipe,
            lineups(run, self._past),
            self.actor.needs | networks["critic"].needs,
            derive(run.recipe.seed, _DEALS_STREAM),
            group.ranks(workers),
            workers,
            engine_threads,
        )
        self.workers = {
            rank: Worker(
                env,
                **{role: each.replica() if thread else each for role, each in networks.items()},
                step=partial(self._threads.step, thread),
                generator=torch.Generator(self.actor.device),
            )
            for thread, (rank, env) in enumerate(self._shards.envs.items())
        }

    def update(self, number: int, progress: float) -> Figures:
        """Play, then learn. All its randomness comes from the recipe's seed and `number`."""
        key = derive(derive(self.recipe.seed, _PLAY_STREAM), number)
        schedule = schedule_at(progress, self.recipe.ppo)
        if self.recipe.mix.uses_past:
            self._past.prepare(progress, key)
        self._share_buffers()
        torch.manual_seed(derive(key, -1 - min(self.workers)))  # for a network's own, like dropout
        jobs: list[Callable[[], list[Figures]]] = [
            partial(self._run_worker, rank, derive(key, rank), schedule) for rank in self.workers
        ]
        figures = _means(self._group.all_gather(self._threads.run(jobs)))
        lr = schedule.step_sizes["actor"].adam
        return figures | {"schedule/lr": lr, "schedule/entropy": schedule.entropy}

    def _run_worker(self, rank: int, key: int, schedule: Schedule) -> list[Figures]:
        worker = self.workers[rank]
        worker.generator.manual_seed(key)
        worker.env.begin(key)
        steps = self.work(worker, key, schedule)
        table = torch.stack([torch.stack(list(each.values())) for each in steps]).tolist()
        return [dict(zip(steps[0], row, strict=True)) for row in table]

    def work(self, worker: Worker, _key: int, schedule: Schedule) -> list[Tensors]:
        """One worker's part of an update. It returns the figures of each step."""
        return update(worker, self.recipe.ppo, schedule)

    def _share_buffers(self) -> None:
        """Running statistics are the first worker's, as in torch's DistributedDataParallel."""
        for role, network in self.networks.items():
            if names := network.tensors().keys() & dict(network.module.named_buffers()):
                own = {name: network.tensors()[name] for name in names}
                first = self._group.all_gather([arrays_of(own)])[0]
                for worker in self.workers.values():
                    tensors = getattr(worker, role).tensors()
                    load_into({name: tensors[name] for name in names}, first)

    def to_arrays(self) -> Arrays:
        arrays = with_prefix("hands.", self._shards.to_arrays(self._group.all_gather))
        arrays |= with_prefix("past.", self._past.to_arrays())
        for role, network in self.networks.items():
            arrays |= with_prefix(f"model.{role}.", arrays_of(network.tensors()))
            arrays |= with_prefix(f"{role}.", arrays_of(self._optimisers[role].state()))
        return arrays

    def restore(self, arrays: Arrays) -> None:
        for role, network in self.networks.items():
            parts = {
                f"model.{role}.": network.tensors(),
                f"{role}.": self._optimisers[role].state(),
            }
            for prefix, tensors in parts.items():
                if fault := misfit(tensors, under(prefix, arrays)):
                    raise GuinoteError(
                        f"the checkpoint does not fit {network} ({fault}): resume with the network"
                        " as it was, or start a new run"
                    )
                load_into(tensors, under(prefix, arrays))
        self._shards.restore(under("hands.", arrays))
        self._past.restore(under("past.", arrays))


def _means(by_worker: Sequence[Sequence[Figures]]) -> Figures:
    """Over the workers and their steps. Raises for the first figure that is not finite."""
    values = defaultdict(list)
    for step in zip(*by_worker, strict=True):
        named = [each for figures in step for each in figures.items()]
        # A bad loss makes a bad gradient, so it is the cause.
        for name, value in sorted(named, key=lambda each: not each[0].startswith("loss/")):
            if not math.isfinite(value):
                raise divergence(f"{name} is {'NaN' if math.isnan(value) else 'infinite'}")
            values[name].append(value)
    return {name: fmean(each) for name, each in values.items()}
