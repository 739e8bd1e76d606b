"""Starting and resuming a run."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from guinote_env.extras import require_extra
from guinote_train.checkpoint import Progress
from guinote_train.guests import starting_weights
from guinote_train.run_folder import claimed, new_run, resumed_run


def train(
    recipe: str | os.PathLike[str] | None,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    settings: Mapping[str, Any] | None = None,
    report: Callable[[Progress, float], None] | None = None,
) -> Progress:
    """Train by self-play into the folder `out`, from a shipped recipe's name or a TOML file.

    `settings` overrides the recipe, as in {"ppo.lr": 1e-3}. `report` is called after each update
    with the progress and the fraction done. Ctrl-C saves the run, then raises KeyboardInterrupt.
    """
    folder, open_run = Path(out), resumed_run if resume else new_run
    # Refuse bad input before anything is written.
    run = open_run(recipe, settings or {}, folder)
    if not resume:
        starting_weights(run.recipe)
    require_extra("train", "training", "torch", "tensorboard", "filelock")
    with claimed(folder):
        # Again, since another process may have written there before this one had the lock.
        run = open_run(recipe, settings or {}, folder)
        from guinote_train.loop import Loop

        Loop(run, folder).run(report or (lambda _progress, _fraction: None))
    return run.progress
