"""The loop around the updates: curves, evaluations, kept actors, checkpoints and stopping."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch
from torch.utils.tensorboard import SummaryWriter

from guinote_agents import evaluate
from guinote_env.lowlevel import derive
from guinote_train.exporting.actors import ActorWriter
from guinote_train.imitation.learner import Imitator, imitator
from guinote_train.networks.actor_critic import Networks
from guinote_train.networks.agent import NetworkPolicy
from guinote_train.ppo.learner import Figures, Learner
from guinote_train.ppo.process_group import ProcessGroup
from guinote_train.runs.checkpoint import Checkpoint, Report

_BOTS = ("random", "heuristic")
_EVALUATION_STREAM = 2

Value = TypeVar("Value")


class Loop:
    def __init__(
        self, run: Checkpoint, folder: Path, networks: Networks, threads: int, group: ProcessGroup
    ) -> None:
        self._run, self._folder, self._group = run, folder, group
        kind = Learner if run.recipe.teacher is None else imitator
        self._learner = kind(run, networks, threads, group)
        if run.arrays:
            self._learner.restore(run.arrays)
        self._writer, self._saved_at = ActorWriter(run, self._learner.actor), 0.0

    def run(self, report: Report, should_stop: Callable[[], bool]) -> None:
        recipe, progress = self._run.recipe, self._run.progress
        self.save()
        with _torch_for_training(), self._curves() as log:
            if recipe.log.actors and not progress.steps:
                self._keep_actor()
            report(progress, progress.fraction(recipe))
            while progress.fraction(recipe) < 1 and not self._agreed(should_stop()):
                figures = self._update()
                unsaved = self._agreed(time.monotonic() - self._saved_at)
                is_due = unsaved >= recipe.log.checkpoint_seconds
                log(figures, is_due)
                if is_due:
                    self.save()
                report(progress, progress.fraction(recipe))
        self.save()

    def save(self) -> None:
        self._run.arrays = self._learner.to_arrays()
        if self._group.is_first:
            self._run.arrays |= self._writer.for_checkpoint()
            self._run.write(self._folder)
        self._saved_at = time.monotonic()

    def _update(self) -> Figures:
        recipe, progress = self._run.recipe, self._run.progress
        before, started = progress.fraction(recipe), time.monotonic()
        figures = self._learner.update(progress.updates, before)
        steps, seconds = (
            recipe.ppo.hands * recipe.ppo.turns,
            self._agreed(time.monotonic() - started),
        )
        progress.updates += 1
        progress.steps += steps
        progress.seconds += seconds

        def is_due(times: int) -> bool:
            return int(progress.fraction(recipe) * times) > int(before * times)

        if is_due(recipe.log.evaluations):
            progress.win_rates = self._win_rates()
            figures |= {f"win_rate/{bot}": rate for bot, rate in progress.win_rates.items()}
        if isinstance(self._learner, Imitator) and is_due(recipe.log.evaluations or 1):
            progress.agreement = figures["imitation/agreement"] = self._learner.agreement()
        if is_due(recipe.log.actors):
            self._keep_actor()
        return figures | {"speed/steps_per_second": steps / seconds}

    def _win_rates(self) -> Figures:
        recipe, threads = self._run.recipe, len(self._learner.workers)
        agent = NetworkPolicy(self._run.actor_header(), self._learner.actor, "the actor")
        deals, seed = recipe.log.evaluation_deals, derive(recipe.seed, _EVALUATION_STREAM)
        return {
            bot: evaluate(agent, bot, recipe.rules, deals, seed, workers=threads).win_rate
            for bot in _BOTS
        }

    def _keep_actor(self) -> None:
        if self._group.is_first:
            self._writer.keep(self._folder)

    def _agreed(self, value: Value) -> Value:
        """The first process's, for what depends on a clock or a signal: all must act alike."""
        return self._group.all_gather([value])[0]

    @contextmanager
    def _curves(self) -> Iterator[Callable[[Figures, bool], None]]:
        progress = self._run.progress

        def log(figures: Figures, flushes: bool) -> None:
            for name, value in figures.items():
                board.add_scalar(name, value, progress.steps)
            if flushes:
                board.flush()

        if self._group.is_first:
            # TensorBoard drops what a killed run had logged after its last checkpoint.
            with SummaryWriter(self._folder, purge_step=progress.steps + 1) as board:
                yield log
        else:
            yield lambda _figures, _flushes: None


@contextmanager
def _torch_for_training() -> Iterator[None]:
    """One thread for each worker. The caller gets torch's threads and generator back."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(before)
