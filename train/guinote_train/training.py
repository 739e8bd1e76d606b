"""Starting and resuming a run."""

import logging
import os
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from guinote_env import GuinoteError, Rules
from guinote_env.support.errors import callback
from guinote_env.support.extras import require_extra
from guinote_env.support.files import typed_path
from guinote_env.support.signals import stop_requests
from guinote_env.support.threads import thread_count
from guinote_train.runs.checkpoint import Progress, Report
from guinote_train.runs.folder import claimed, new_run, resumed_run
from guinote_train.runs.objects import split_modules
from guinote_train.runs.recipe_file import given_settings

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
    """Train a policy by self-play. It needs the extra `train`.

    docs/training.md lists the recipes and their settings.

    Args:
        recipe: A shipped recipe's name, like "quick-2p", or a TOML file. It may be None to resume.
        out: The run's folder, for its checkpoint and curves. It then serves as an agent's spec.
        resume: Go on from the checkpoint in `out`.
        settings: Values that override the recipe's, like `{"ppo.lr": 1e-3}`.
        actor: A torch module to train, in place, instead of the built-in actor. Short for the
            setting "network.actor".
        critic: The same for the critic, and the setting "network.critic".
        algorithm: A subclass of `Algorithm`, or a spec like "mmd". Short for the setting
            "algorithm".
        ray: The address of a Ray cluster to train on.
        report: Called as `report(progress, fraction)` at the start and after each update, with a
            `Progress` and the fraction of the budget that is spent. Use it to log figures.

    Returns:
        The progress at the end of the run.

    Raises:
        GuinoteError: A setting is bad, `out` holds a run and `resume` is not set, or the run
            diverged.
        KeyboardInterrupt: On Ctrl-C, once the run is saved.

    Examples:
        >>> from guinote_train import export, train
        >>> fractions = []
        >>> progress = train(
        ...     "quick-2p",
        ...     "runs/first",
        ...     settings={"steps": 10_000},
        ...     report=lambda progress, fraction: fractions.append(fraction),
        ... )
        >>> fractions[0], fractions[-1]
        (0.0, 1.0)
        >>> export("runs/first", "cpu.safetensors").name
        'cpu.safetensors'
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
    if (run.recipe.rules.garras, run.recipe.rules.cotos) != (Rules.garras, Rules.cotos):
        logging.getLogger(__name__).warning(
            "note: rules.garras and rules.cotos change nothing, as training plays single hands"
        )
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
