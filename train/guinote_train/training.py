"""Starting and resuming a run."""

import os
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from guinote_env.support.extras import require_extra
from guinote_env.support.threads import thread_count
from guinote_train.runs.checkpoint import Progress, Report
from guinote_train.runs.folder import claimed, new_run, resumed_run
from guinote_train.selfplay.opponents import starting_weights


def train(
    recipe: str | os.PathLike[str] | None,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    settings: Mapping[str, Any] | None = None,
    ray: str | None = None,
    report: Report | None = None,
) -> Progress:
    """Train by self-play into the folder `out`, from a shipped recipe's name or a TOML file.

    `settings` overrides the recipe, as in {"ppo.lr": 1e-3}. `ray` is a cluster's address.
    `report` is called after each update with the progress and the fraction done. Ctrl-C saves
    the run, then raises KeyboardInterrupt.
    """
    folder, open_run = Path(out), resumed_run if resume else new_run
    # Refuse bad input before anything is written.
    run = open_run(recipe, settings or {}, folder)
    if not resume:
        starting_weights(run.recipe)
    require_extra("train", "training", "torch", "tensorboard", "filelock")
    from guinote_train.loop import Loop
    from guinote_train.networks.devices import find_gpu
    from guinote_train.ppo.process_group import Peers
    from guinote_train.ray_train import RayTrainer

    gpu = find_gpu(run.recipe.device) if ray is None else None
    report = report or (lambda _progress, _fraction: None)
    with nullcontext() if ray is None else RayTrainer(ray, run.recipe) as crew, claimed(folder):
        # Again, since another process may have written there before this one had the lock.
        run = open_run(recipe, settings or {}, folder)
        threads = crew.size if crew else run.recipe.threads_on(thread_count("threads", None))
        loop = Loop(run, folder, threads, Peers(), gpu)
        with _stop_requests() as stop:
            if crew:
                loop.save()
                run = crew.train(folder, report, stop.is_set)
            else:
                loop.run(report, stop.is_set)
    if run.progress.fraction(run.recipe) < 1:
        raise KeyboardInterrupt
    return run.progress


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
