"""Starting and resuming a run."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from guinote_env import GuinoteError
from guinote_env.support.errors import callback
from guinote_env.support.extras import require_extra
from guinote_env.support.files import typed_path
from guinote_env.support.threads import thread_count
from guinote_train.runs.checkpoint import Progress, Report
from guinote_train.runs.folder import claimed, new_run, resumed_run
from guinote_train.runs.objects import split_modules
from guinote_train.runs.recipe_file import given_settings
from guinote_train.runs.signals import stop_requests

if TYPE_CHECKING:
    from torch.nn import Module

    from guinote_train.algorithms import Algorithm


def train(
    recipe: str | os.PathLike[str] | None,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    settings: Mapping[str, Any] | None = None,
    actor: "Module | None" = None,
    critic: "Module | None" = None,
    algorithm: "type[Algorithm] | str | None" = None,
    ray: str | None = None,
    report: Report | None = None,
) -> Progress:
    """Train by self-play into the folder `out`, from a shipped recipe's name or a TOML file.

    `settings` overrides the recipe, as in {"ppo.lr": 1e-3}. `actor`, `critic` and `algorithm` are
    short for the settings "network.actor", "network.critic" and "algorithm". Such a module is
    trained in place. `ray` is a cluster's address. `report` is called at the start and after each
    update, with the progress and the fraction done. Ctrl-C saves, then raises KeyboardInterrupt.
    """
    given = {"network.actor": actor, "network.critic": critic, "algorithm": algorithm}
    overrides, objects = split_modules(
        given_settings(settings) | {name: each for name, each in given.items() if each is not None}
    )
    # Refuse bad input before anything is written.
    folder, report = typed_path(out), callback("report", report)
    open_run = partial(resumed_run if resume else new_run, recipe, overrides, folder)
    run = open_run()
    require_extra("train", "training", "torch", "tensorboard")
    from guinote_train.exporting.writer import RunWriter
    from guinote_train.learning.sizes import check_minibatch_memory
    from guinote_train.networks.callers_modules import handed_back
    from guinote_train.networks.devices import CPU, find_device
    from guinote_train.ray_train import RayTrainer
    from guinote_train.resolving import resolve, starting_algorithm
    from guinote_train.trainer import Trainer

    resolve(run, folder)
    device, threads = CPU if ray else find_device(run.recipe.device, run.recipe.network.compiled), 1
    if device == CPU and not ray:
        check_minibatch_memory(run.recipe)
        threads = run.recipe.threads_on(thread_count("threads", None))
    with (
        handed_back(run, objects),
        nullcontext() if ray is None else RayTrainer(ray, run.recipe) as cluster,
    ):
        trainer = Trainer(run, starting_algorithm(run, objects, device), device, threads)
        with claimed(folder), stop_requests() as stop:
            # Another process may have written there before this one had the lock.
            if open_run().progress != run.progress:
                raise GuinoteError(f"another process has just trained in {folder}: try again")
            if cluster:
                RunWriter(run, trainer.algorithm.actor, folder).begin(trainer.to_arrays())
                last = cluster.train(folder, objects, report, stop.is_set)
                run.progress, run.arrays = last.progress, last.arrays
            else:
                trainer.run(folder, report, stop.is_set)
    if run.progress.fraction(run.recipe) < 1:
        raise KeyboardInterrupt
    return run.progress
