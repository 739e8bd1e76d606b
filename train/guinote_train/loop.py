"""The loop around PPO's updates: logs, evaluations, checkpoints and stopping."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from guinote_agents import evaluate
from guinote_agents.policy.agent import CompiledPolicy
from guinote_env import GuinoteError
from guinote_env.lowlevel import derive
from guinote_train.ppo.process_group import Peers
from guinote_train.ppo.update import PPO
from guinote_train.runs.checkpoint import Checkpoint, Report
from guinote_train.selfplay.opponents import starting_weights

_BOTS = ("random", "heuristic")
_EVALUATION_STREAM = 2

Value = TypeVar("Value")


class Loop:
    def __init__(
        self,
        run: Checkpoint,
        folder: Path,
        threads: int,
        peers: Peers,
        gpu: torch.device | None = None,
    ) -> None:
        self._run, self._folder, self._peers = run, folder, peers
        self._ppo = PPO(run.recipe, threads, peers, gpu)
        self._threads, self._saved_at = len(self._ppo.workers), 0.0
        if run.arrays:
            self._restore()
        else:
            start = starting_weights(run.recipe)
            tensors = {name: torch.tensor(each) for name, each in start.items()}
            self._ppo.model.load_state_dict(tensors, strict=False)

    def _tensors(self) -> dict[str, Tensor]:
        tensors = {f"model.{name}": each for name, each in self._ppo.model.state_dict().items()}
        for network, optimiser in self._ppo.optimisers.items():
            tensors |= {f"{network}.{name}": each for name, each in optimiser.state().items()}
        return tensors

    def _capture(self) -> Checkpoint:
        arrays = {name: each.numpy() for name, each in self._tensors().items()}
        for prefix, part in (("hands", self._ppo.seating), ("past", self._ppo.past)):
            arrays |= {f"{prefix}.{name}": each for name, each in part.to_arrays().items()}
        self._run.arrays = arrays
        return self._run

    def _restore(self) -> None:
        run = self._run
        for name, tensor in self._tensors().items():
            if name not in run.arrays or run.arrays[name].shape != tensor.shape:
                raise GuinoteError(f"the checkpoint in {self._folder} is damaged: it lacks {name}")
            tensor.copy_(torch.tensor(run.arrays[name]))
        self._ppo.seating.restore(run.part("hands."))
        self._ppo.past.restore(run.part("past."))

    def save(self) -> None:
        run = self._capture()
        if self._peers.is_first:
            run.write(self._folder)
        self._saved_at = time.monotonic()

    def run(self, report: Report, should_stop: Callable[[], bool]) -> None:
        recipe, progress = self._run.recipe, self._run.progress
        self.save()
        with (
            _one_torch_thread(),
            ThreadPoolExecutor(
                self._threads, initializer=torch.set_num_threads, initargs=(1,)
            ) as pool,
            self._curves() as log,
        ):
            report(progress, progress.fraction(recipe))
            while progress.fraction(recipe) < 1 and not self._agreed(should_stop()):
                before, started = progress.fraction(recipe), time.monotonic()
                figures = self._update(pool)
                figures |= self._advance(before, self._agreed(time.monotonic() - started))
                unsaved = self._agreed(time.monotonic() - self._saved_at)
                is_due = unsaved >= recipe.log.checkpoint_seconds
                log(figures, is_due)
                if is_due:
                    self.save()
                report(progress, progress.fraction(recipe))
        self.save()

    def _agreed(self, value: Value) -> Value:
        """The first process's, for what depends on a clock or a signal: all must act alike."""
        return self._peers.gather([value])[0]

    @contextmanager
    def _curves(self) -> Iterator[Callable[[dict[str, float], bool], None]]:
        progress = self._run.progress

        def log(figures: dict[str, float], flushes: bool) -> None:
            for name, value in figures.items():
                board.add_scalar(name, value, progress.steps)
            if flushes:
                board.flush()

        if self._peers.is_first:
            # TensorBoard drops what a killed run had logged after its last checkpoint.
            with SummaryWriter(self._folder, purge_step=progress.steps + 1) as board:
                yield log
        else:
            yield lambda _figures, _flushes: None

    def _update(self, pool: ThreadPoolExecutor) -> dict[str, float]:
        recipe, progress = self._run.recipe, self._run.progress
        own = self._ppo.update(progress.updates, progress.fraction(recipe), pool)
        everybodys = self._peers.gather([own])
        figures = {name: fmean(each[name] for each in everybodys) for name in own}
        if not all(map(math.isfinite, figures.values())):
            raise GuinoteError(
                "training has diverged, and the last checkpoint is kept:"
                " start a new run with a lower ppo.lr and ppo.muon_lr"
            )
        return figures

    def _advance(self, before: float, seconds: float) -> dict[str, float]:
        """Count an update. Return its speed, and the win rates if they are due."""
        recipe, progress = self._run.recipe, self._run.progress
        steps = recipe.ppo.hands * recipe.ppo.turns
        progress.updates += 1
        progress.steps += steps
        progress.seconds += seconds
        figures = {"speed/steps_per_second": steps / seconds}
        evaluations = recipe.log.evaluations
        if int(progress.fraction(recipe) * evaluations) > int(before * evaluations):
            progress.win_rates = self._win_rates()
            figures |= {f"win_rate/{bot}": rate for bot, rate in progress.win_rates.items()}
        return figures

    def _win_rates(self) -> dict[str, float]:
        recipe = self._run.recipe
        agent = CompiledPolicy(*self._capture().policy(), "the actor", 0)
        deals, seed = recipe.log.evaluation_deals, derive(recipe.seed, _EVALUATION_STREAM)
        return {
            bot: evaluate(agent, bot, recipe.rules, deals, seed, workers=self._threads).win_rate
            for bot in _BOTS
        }


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
