"""Which run a command means, and sole use of its folder."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from guinote_agents.policy.runs import CHECKPOINT_NAME
from guinote_env import GuinoteError
from guinote_env.support.files import FOLDER_LOCK, sole_user
from guinote_train.runs.checkpoint import Checkpoint, Progress
from guinote_train.runs.objects import is_label
from guinote_train.runs.recipe import Recipe
from guinote_train.runs.recipe_file import (
    STEPS_WITH_A_START,
    WITH_THOSE_STEPS,
    overridden,
    read_settings,
    with_defaults_for_a_start,
    with_scratch_settings,
)

RAY_PREFIX = ".ray-"  # of a folder that Ray Train needs while it runs
_MAY_CHANGE_ON_RESUME = (
    "steps",
    "minutes",
    "threads",
    "device",
    "network.compiled",
    "log.",
    "mix.opponents",
    "mix.partners",
)


def new_run(
    recipe: str | os.PathLike[str] | None, overrides: Mapping[str, Any], folder: Path
) -> Checkpoint:
    if recipe is None:
        raise GuinoteError("name a recipe, like quick-2p, or add --resume to go on with a run")
    given = with_scratch_settings(overridden(read_settings(recipe), overrides))
    settings = Recipe.from_settings(with_defaults_for_a_start(given))
    if (folder / CHECKPOINT_NAME).exists():
        raise GuinoteError(f"{folder} holds a run: add --resume to go on, or choose another --out")
    if folder.exists() and (not folder.is_dir() or set(folder.iterdir()) - _leftovers(folder)):
        raise GuinoteError(f"{folder} is not an empty folder: choose another --out")
    return Checkpoint(Path(recipe).stem, dict(overrides), settings, Progress(), {})


def resumed_run(
    recipe: str | os.PathLike[str] | None, overrides: Mapping[str, Any], folder: Path
) -> Checkpoint:
    """The stored run. A recipe or a setting that is given again must agree with it."""
    if not (folder / CHECKPOINT_NAME).exists():
        raise GuinoteError(f"there is no run in {folder} to resume: drop --resume to start one")
    run = Checkpoint.read(folder)
    stored, overrides = run.recipe.settings(), overridden(run.overrides, overrides)
    given = stored if recipe is None else read_settings(recipe)
    # What was worked out when the run began stays so, unless it is given.
    worked_out = ["plays", *(STEPS_WITH_A_START | WITH_THOSE_STEPS if stored["start"] else ())]
    given = with_scratch_settings(overridden(given, overrides))
    wanted = Recipe.from_settings({name: stored[name] for name in worked_out} | given)
    for name, value in wanted.settings().items():
        # An object has no spec to compare. Its tensors must fit the checkpoint's.
        is_object = value and stored[name] and (is_label(value) or is_label(stored[name]))
        if value != stored[name] and not is_object and not name.startswith(_MAY_CHANGE_ON_RESUME):
            raise GuinoteError(
                f"the run in {folder} has {name} = {stored[name]}, not {value}: resume it"
                " without a recipe or that setting, or start a new run in another --out"
            )
    return replace(run, recipe=wanted, overrides=overrides)


def _leftovers(folder: Path) -> set[Path]:
    return {folder / FOLDER_LOCK, *folder.glob(f".{CHECKPOINT_NAME}.*")}


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Sole use of a run's folder, cleared of what a killed Ray Train left there."""
    with sole_user(folder, f"another process is training in {folder}: stop it first"):
        for storage in folder.glob(f"{RAY_PREFIX}*"):
            shutil.rmtree(storage, ignore_errors=True)
        yield
