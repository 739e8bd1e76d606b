"""Starting and resuming a run."""

import os
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guinote_env import GuinoteError
from guinote_env.support.errors import callback
from guinote_env.support.extras import require_extra
from guinote_env.support.files import typed_path
from guinote_env.support.threads import thread_count
from guinote_train.runs.checkpoint import Checkpoint, Progress, Report
from guinote_train.runs.folder import claimed, new_run, resumed_run
from guinote_train.runs.objects import Modules, split_modules
from guinote_train.runs.recipe_file import given_settings

if TYPE_CHECKING:
    from torch.nn import Module

    from guinote_train.networks.actor_critic import Networks


def train(
    recipe: str | os.PathLike[str] | None,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    settings: Mapping[str, Any] | None = None,
    actor: "Module | None" = None,
    critic: "Module | None" = None,
    ray: str | None = None,
    report: Report | None = None,
) -> Progress:
    """Train by self-play into the folder `out`, from a shipped recipe's name or a TOML file.

    `settings` overrides the recipe, as in {"ppo.lr": 1e-3}. `actor` and `critic` are short for the
    settings "network.actor" and "network.critic": such a module ends up with the trained weights.
    `ray` is a cluster's address. `report` is called after each update with the progress and the
    fraction done. Ctrl-C saves the run, then raises KeyboardInterrupt.
    """
    given = {"network.actor": actor, "network.critic": critic}
    overrides, modules = split_modules(
        given_settings(settings) | {name: each for name, each in given.items() if each is not None}
    )
    # Refuse bad input before anything is written.
    folder, report = typed_path(out), callback("report", report)
    run = open_run(recipe, overrides, folder, resume)
    networks = starting_networks(run, modules, "cpu" if ray else run.recipe.device)
    from guinote_train.loop import Loop
    from guinote_train.ppo.process_group import ProcessGroup
    from guinote_train.ppo.sizes import check_minibatch_memory
    from guinote_train.ray_train import RayTrainer

    if ray is None and networks["actor"].device.type == "cpu":
        check_minibatch_memory(run.recipe)
    with nullcontext() if ray is None else RayTrainer(ray, run.recipe) as cluster:
        threads = cluster.size if cluster else run.recipe.threads_on(thread_count("threads", None))
        loop = Loop(run, folder, networks, threads, ProcessGroup())
        with claimed(folder), _stop_requests() as stop:
            # Another process may have written there before this one had the lock.
            if open_run(recipe, overrides, folder, resume).progress != run.progress:
                raise GuinoteError(f"another process has just trained in {folder}: try again")
            if cluster:
                loop.save()
                run = cluster.train(folder, modules, report, stop.is_set)
            else:
                loop.run(report, stop.is_set)
    _load_results(run, modules)
    if run.progress.fraction(run.recipe) < 1:
        raise KeyboardInterrupt
    return run.progress


def open_run(
    recipe: str | os.PathLike[str] | None, overrides: Mapping[str, Any], folder: Path, resume: bool
) -> Checkpoint:
    """The new or stored run, whose opponent pool can play. It writes nothing."""
    run = (resumed_run if resume else new_run)(recipe, overrides, folder)
    require_extra("train", "training", "torch", "tensorboard")
    from guinote_train.imitation.teacher import teacher_fingerprints
    from guinote_train.selfplay.opponents import pool_fingerprints
    from guinote_train.start import with_architecture_of_start

    if not resume:
        run.recipe = with_architecture_of_start(run.recipe)
    if teacher := run.recipe.teacher:
        role, found = "teacher", teacher_fingerprints(run, teacher)
        fix = f"put {teacher} back as it was"
    else:
        role, found = "opponent pool", pool_fingerprints(run)
        fix = "set mix.opponents and mix.partners to the same agents"
    if run.opponents and found != run.opponents:
        raise GuinoteError(
            f"the run in {folder} had the {role} {run.opponents}, not {found}: {fix}, or start a"
            f" new run with --set start={folder}"
        )
    run.opponents = found
    return run


def starting_networks(run: Checkpoint, modules: Modules, device: str) -> "Networks":
    from guinote_train.networks.actor_critic import build_networks
    from guinote_train.networks.devices import find_device
    from guinote_train.ppo.sizes import check_checkpoint_size
    from guinote_train.start import load_start

    networks = build_networks(run.recipe, modules, find_device(device))
    if not run.arrays:
        check_checkpoint_size(run.recipe, networks)
        load_start(run.recipe, networks)
    return networks


def _load_results(run: Checkpoint, modules: Modules) -> None:
    import torch

    for role, module in modules.items():
        arrays = run.part(f"model.{role}.")
        module.load_state_dict({name: torch.tensor(each) for name, each in arrays.items()}, False)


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
