"""The loop around PPO's updates: logs, evaluations, checkpoints and stopping."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from guinote_agents import evaluate
from guinote_agents.policy import PolicyAgent
from guinote_env import GuinoteError
from guinote_env.engine.chance import derive
from guinote_env.threads import thread_count
from guinote_train.checkpoint import Checkpoint, Progress
from guinote_train.guests import starting_weights
from guinote_train.ppo import PPO

_BOTS = ("random", "heuristic")
_EVALUATION_STREAM = 2
# Beyond this, shares get so small that the threads mostly wait for the interpreter.
_MIN_ROWS_PER_THREAD = 512


class Loop:
    def __init__(self, run: Checkpoint, folder: Path) -> None:
        self._run, self._folder = run, folder
        recipe = run.recipe
        useful = min(recipe.ppo.hands, max(1, recipe.ppo.minibatch // _MIN_ROWS_PER_THREAD))
        self._threads = recipe.threads or min(thread_count("threads", None), useful)
        self._ppo = PPO(recipe, self._threads)
        if run.arrays:
            self._restore()
        else:
            start = {name: torch.tensor(each) for name, each in starting_weights(recipe).items()}
            self._ppo.model.load_state_dict(start, strict=False)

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

    def run(self, report: Callable[[Progress, float], None]) -> None:
        recipe, progress = self._run.recipe, self._run.progress
        with (
            _one_torch_thread(),
            _stop_requests() as stop,
            ThreadPoolExecutor(
                self._threads, initializer=torch.set_num_threads, initargs=(1,)
            ) as pool,
        ):
            self._capture().write(self._folder)
            # TensorBoard drops what a killed run had logged after its last checkpoint.
            with SummaryWriter(self._folder, purge_step=progress.steps + 1) as board:
                saved_at = time.monotonic()
                report(progress, progress.fraction(recipe))
                while progress.fraction(recipe) < 1 and not stop.is_set():
                    for name, value in self._update(pool).items():
                        board.add_scalar(name, value, progress.steps)
                    if time.monotonic() - saved_at >= recipe.log.checkpoint_seconds:
                        board.flush()
                        self._capture().write(self._folder)
                        saved_at = time.monotonic()
                    report(progress, progress.fraction(recipe))
                self._capture().write(self._folder)
        if progress.fraction(recipe) < 1:
            raise KeyboardInterrupt

    def _update(self, pool: ThreadPoolExecutor) -> dict[str, float]:
        recipe, progress = self._run.recipe, self._run.progress
        before, started = progress.fraction(recipe), time.monotonic()
        figures = self._ppo.update(progress.updates, before, pool)
        if not all(map(math.isfinite, figures.values())):
            raise GuinoteError(
                "training has diverged, and the last checkpoint is kept:"
                " start a new run with a lower ppo.lr and ppo.muon_lr"
            )
        seconds, steps = time.monotonic() - started, recipe.ppo.hands * recipe.ppo.turns
        progress.updates += 1
        progress.steps += steps
        progress.seconds += seconds
        figures["speed/steps_per_second"] = steps / seconds
        evaluations = recipe.log.evaluations
        if int(progress.fraction(recipe) * evaluations) > int(before * evaluations):
            progress.win_rates = self._win_rates()
            figures |= {f"win_rate/{bot}": rate for bot, rate in progress.win_rates.items()}
        return figures

    def _win_rates(self) -> dict[str, float]:
        recipe = self._run.recipe
        agent = PolicyAgent(*self._capture().policy(), "the actor", 0)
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


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn Ctrl-C or SIGTERM into a request to stop after the update. A second one acts at once."""
    stop = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()

    def request(_number: int, _frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    handlers = {number: signal.signal(number, request) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
