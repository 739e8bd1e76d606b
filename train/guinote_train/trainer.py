"""The one loop, for any algorithm on a CPU, a GPU or a cluster: collect, learn, report, save.

Each worker has some of the hands, and computes their gradients. A worker is a thread on the CPU, a
process under Ray, or the one thread that drives a GPU. They meet only to average the gradients.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor

from guinote_agents import exploitability
from guinote_agents.policy.tensor_file import Arrays
from guinote_env.lowlevel import SMALL_DECK, derive
from guinote_env.support.stopping import thread_pool
from guinote_train.algorithms.algorithm import Algorithm
from guinote_train.algorithms.calls import checked_loss, decide, with_targets
from guinote_train.exporting.writer import RunWriter
from guinote_train.learning.figures import Figures
from guinote_train.learning.graphs import Replayed, Work
from guinote_train.learning.optimiser import step_factor
from guinote_train.learning.parameters import Parameters
from guinote_train.learning.process_group import ProcessGroup
from guinote_train.learning.rollout import put
from guinote_train.learning.sizes import check_checkpoint_size
from guinote_train.networks.agent import NetworkPolicy
from guinote_train.networks.devices import Device
from guinote_train.networks.interface import Tensors, arrays_of, blaming, load_into
from guinote_train.runs.checkpoint import Checkpoint, Report, with_prefix
from guinote_train.selfplay.env import SelfPlay
from guinote_train.selfplay.evaluation import (
    agreement,
    logged_opponents,
    teachers_decisions,
    win_rate,
)
from guinote_train.selfplay.past import PastSelves
from guinote_train.selfplay.records import RecordedPlay
from guinote_train.selfplay.shares import Environment, environments, joined

_PLAY_STREAM = 1

Value = TypeVar("Value")


class Trainer:
    def __init__(
        self,
        run: Checkpoint,
        algorithm: Algorithm,
        device: Device,
        workers: int = 1,
        group: ProcessGroup | None = None,
    ) -> None:
        """`workers` counts those of all the processes in the `group`."""
        self.checkpoint, self.algorithm, self._device = run, algorithm, device
        self._workers, self._group = workers, group or ProcessGroup()
        self._ranks, self._settings = self._group.ranks(workers), run.recipe.ppo
        self._modules = {"actor": algorithm.actor.module, "critic": algorithm.critic.module}
        self._parameters = Parameters(self._modules | {"algorithm": algorithm}, self._settings)
        self._roles = [
            role
            for role in self._parameters.optimisers
            if algorithm.uses_critic or role != "critic"
        ]
        self._past = PastSelves(run.actor_header(), algorithm.actor, run.part("past."))
        self._opponents = logged_opponents(run)
        needs = {name for network in algorithm.networks() for name in network.needs}
        self.envs = environments(run, device, needs, self._past, self._ranks, workers)
        self._buffers = [Tensors() for _ in self.envs]  # reused, as fresh memory is slow
        if run.arrays:
            self._parameters.restore(self._tensors(), run.arrays)
        else:
            learnt = self._parameters.size(self._tensors())
            check_checkpoint_size(run.recipe, algorithm.actor, learnt)
        self._decide, self._loss = device.compiled(decide), device.compiled(checked_loss)
        self._with_targets = device.compiled(with_targets)
        self._layout: object = None
        self._map: Callable[..., Iterator[Any]] = map

    def run(self, folder: Path, report: Report, should_stop: Callable[[], bool]) -> None:
        recipe, progress = self.checkpoint.recipe, self.checkpoint.progress
        writer = RunWriter(self.checkpoint, self.algorithm.actor, folder, self._group.is_first)

        def tell(figures: dict[str, float]) -> None:
            live = {"figures": figures, "networks": dict(self._modules)}
            report(progress.model_copy(update=live), progress.fraction(recipe))

        def is_due(times: int) -> bool:
            return int(progress.fraction(recipe) * times) > int(before * times)

        with self._threads():
            writer.begin(self.to_arrays())
            tell({})
            while (before := progress.fraction(recipe)) < 1 and not self._agreed(should_stop()):
                figures = self.update()
                if is_due(recipe.log.evaluations):
                    figures |= self._evaluate()
                if recipe.teacher and is_due(recipe.log.evaluations or 1):
                    progress.agreement = figures["imitation/agreement"] = self._agreement()
                writer.log(figures)
                if is_due(recipe.log.actors):
                    writer.keep_actor()
                if self._agreed(writer.unsaved_seconds() >= recipe.log.checkpoint_seconds):
                    writer.save(self.to_arrays())
                tell(figures)
            writer.end(self.to_arrays())

    def update(self) -> dict[str, float]:
        """Collect, then learn. All its randomness comes from the recipe's seed and its number."""
        recipe, progress = self.checkpoint.recipe, self.checkpoint.progress
        started = time.monotonic()
        key = derive(derive(recipe.seed, _PLAY_STREAM), progress.updates)
        fraction, figures = progress.fraction(recipe), Figures()
        algorithms = self._prepare(fraction, key)
        keys = [derive(key, rank) for rank in self._ranks]
        for env, own_key in zip(self.envs, keys, strict=True):
            env.begin(own_key)

        rollouts = list(self._map(self._collect, algorithms, self.envs, self._buffers))
        minibatches = map(self._minibatches, self.envs, keys)
        for rows in zip(*minibatches, strict=True):
            results = list(self._map(self._gradients, algorithms, rollouts, rows))
            for each in (*results, *self._map(partial(self._step, results), self._roles)):
                figures.add(each)
        for rollout in rollouts:
            figures.add(rollout)
        with torch.no_grad(), blaming(self.algorithm, "after_update"):
            self.algorithm.after_update()

        means = figures.means(self._group)  # the one wait for a GPU
        steps = recipe.ppo.hands * recipe.ppo.turns
        seconds = self._agreed(time.monotonic() - started)
        progress.updates += 1
        progress.steps += steps
        progress.seconds += seconds
        lr = recipe.ppo.lr * step_factor("actor", fraction, recipe.ppo)
        return means | {"schedule/lr": lr, "speed/steps_per_second": steps / seconds}

    @torch.no_grad()
    def collect(self, algorithm: Algorithm, env: Environment, rollout: Tensors) -> Tensors:
        """Fill one worker's `rollout`. Returns it with its targets, as a row for each decision."""
        turns = self._settings.turns
        algorithm.eval()
        for turn in range(turns):
            put(rollout, turn, turns, self._decide(algorithm, env.observe() | env.advice()))
            put(rollout, turn, turns, env.step(rollout["action"][turn]))
        return self._with_targets(algorithm, rollout, env.observe())

    def gradients(self, algorithm: Algorithm, rollout: Tensors, rows: Tensor) -> Tensors:
        """One worker's for these rows: a vector for each role, and the loss's figures."""
        algorithm.train()
        with torch.enable_grad():
            loss, figures = self._loss(algorithm, rollout, rows)
            with blaming(algorithm, "the backward pass"):
                return figures | self._parameters.gradients(loss, self._roles)

    def _step(self, results: list[Tensors], role: str) -> Tensors:
        own = [each[role] for each in results]
        mean = self._group.all_reduce(sum(own[1:], start=own[0])) / self._workers
        return {f"gradient/{role}": self._optimiser_steps[role](mean)["norm"]}

    def _minibatches(self, env: Environment, key: int) -> Iterator[Tensor]:
        """Each one's rows. All have the same size, so an epoch may leave out a few decisions."""
        settings, device = self._settings, self._device.networks
        generator = torch.Generator(device).manual_seed(key)
        decisions, parts = len(env) * settings.turns, settings.minibatches
        for _ in range(settings.epochs):
            order = torch.randperm(decisions, generator=generator, device=device)
            yield from order[: decisions - decisions % parts].view(parts, -1)

    def _prepare(self, fraction: float, key: int) -> list[Algorithm]:
        """Set what changes as the run goes on. Returns the algorithm for each thread."""
        self.algorithm.progress.fill_(fraction)
        for role, optimiser in self._parameters.optimisers.items():
            optimiser.factor.fill_(step_factor(role, fraction, self._settings))
        if self.checkpoint.recipe.mix.uses_past:
            self._past.prepare(fraction, key)
        # Running statistics are the first worker's, as in torch's DistributedDataParallel.
        if buffers := self.algorithm.stored_buffers():
            load_into(buffers, self._agreed(arrays_of(buffers)))
        # Every device's generator, for a network's own chances. So a resumed run has the same.
        torch.manual_seed(derive(key, -1 - self._ranks[0]))
        if self._layout != (layout := self._parameters.layout()):
            self._layout = layout
            is_static = self.envs[0].is_static
            self._collect = self._replayed(self.collect) if is_static else self.collect
            self._gradients = self._replayed(self.gradients) if is_static else self.gradients
            optimisers = self._parameters.optimisers.items()
            self._optimiser_steps = {role: self._replayed(each.step) for role, each in optimisers}
        return [self.algorithm, *(self.algorithm.replica() for _ in self.envs[1:])]

    def _replayed(self, work: Work) -> Work:
        return Replayed(work, self._device.networks) if self._device.compiles else work

    def _evaluate(self) -> dict[str, float]:
        rules, progress = self.checkpoint.recipe.rules, self.checkpoint.progress
        actor = NetworkPolicy(self.checkpoint.actor_header(), self.algorithm.actor, "the actor")
        device = self._device._replace(compiles=False)  # it would take longer than playing does
        play = partial(win_rate, self.checkpoint, actor, device=device)
        rates = self._map(play, self._opponents.values())
        progress.win_rates = dict(zip(self._opponents, rates, strict=True))
        figures = with_prefix("win_rate/", progress.win_rates)
        if rules.deck == SMALL_DECK:
            figures["exploitability"] = exploitability(actor, rules).win_rate
        return figures

    def _agreement(self) -> float:
        actor, env = self.algorithm.actor.eval(), self.envs[0]
        if isinstance(env, RecordedPlay):
            return agreement(actor, env.held_out())
        device = self._device._replace(compiles=False)
        return agreement(actor, teachers_decisions(self.checkpoint, actor, device))

    def to_arrays(self) -> Arrays:
        """All that the run needs to go on."""
        own = [env.hands.snapshot() for env in self.envs if isinstance(env, SelfPlay)]
        arrays = with_prefix("hands.", joined(self._group.all_gather(own)))
        arrays |= with_prefix("past.", self._past.to_arrays())
        return arrays | self._parameters.to_arrays(self._tensors())

    def _tensors(self) -> dict[str, Tensors]:
        parts = {"actor": self.algorithm.actor, "critic": self.algorithm.critic}
        return {
            role: each.tensors() for role, each in (parts | {"algorithm": self.algorithm}).items()
        }

    def _agreed(self, value: Value) -> Value:
        """The first process's, for what depends on a clock or a signal: all must act alike."""
        return self._group.all_gather([value])[0]

    @contextmanager
    def _threads(self) -> Iterator[None]:
        """Networks this small gain nothing from torch's threads, but whole workers scale well."""
        before, device = torch.get_num_threads(), self._device.networks
        torch.set_num_threads(1)
        gpus = range(torch.cuda.device_count()) if device.type == "cuda" else ()
        try:
            with (
                torch.random.fork_rng(devices=gpus),
                thread_pool(len(self.envs), partial(torch.set_num_threads, 1)) as pool,
            ):
                self._map = pool.map if len(self.envs) > 1 else map
                yield
        finally:
            self._map = map
            torch.set_num_threads(before)
