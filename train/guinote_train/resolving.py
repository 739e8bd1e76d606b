"""From a recipe to all that a run needs: its files and agents checked, and its algorithm built."""

from dataclasses import replace
from pathlib import Path

from guinote_agents.fingerprints.texts import are_unchanged, file_fingerprint, fingerprint
from guinote_agents.specs import spec_of
from guinote_env import GuinoteError
from guinote_env.support.files import typed_path
from guinote_train.algorithms import Algorithm
from guinote_train.algorithms.loading import build_algorithm
from guinote_train.networks.actor_critic import build_networks, seeded
from guinote_train.networks.devices import Device
from guinote_train.networks.interface import copy_of
from guinote_train.runs.checkpoint import Checkpoint, Progress
from guinote_train.runs.objects import Objects
from guinote_train.runs.teachers import holds_records, samples
from guinote_train.selfplay.pool import pool_fingerprints, seated
from guinote_train.start import load_start
from guinote_train.trainer import Trainer


def resolve(run: Checkpoint, folder: Path) -> None:
    """Work out what a new run's recipe leaves open. A stored run's inputs must be as they were."""
    teacher, is_new = run.recipe.teacher, not run.arrays
    if run.recipe.teacher_name is not None and not (teacher and holds_records(teacher)):
        raise GuinoteError("only a file of records has named players to copy: drop --player")
    if teacher:
        role, fix = "teacher", f"put {teacher} back as it was"
        if holds_records(teacher):
            found = [file_fingerprint(typed_path(teacher))]
        else:
            agent = seated(run, "teacher", teacher)[0]
            found = [fingerprint(run.versioned(teacher), agent)]
            if is_new and run.recipe.plays is None and samples(agent, run.recipe.rules):
                run.recipe = run.recipe.model_copy(update={"plays": "sample"})
    else:
        role, found = "opponent pool", pool_fingerprints(run)
        fix = "set mix.opponents and mix.partners to the same agents, with the same code and data"
    if run.opponents and not are_unchanged(run.opponents, found):
        raise GuinoteError(
            f"the run in {folder} had the {role} {run.opponents}, not {found}: {fix}, or start a"
            f" new run with --set start={spec_of('out', folder)}"
        )
    run.opponents = found


def starting_algorithm(run: Checkpoint, objects: Objects, device: Device) -> Algorithm:
    """With its networks. A user's takes one update on a copy, so that a fault shows at once."""
    networks = build_networks(run.recipe, objects, device)
    if not run.arrays:
        load_start(run.recipe, networks)
    algorithm = build_algorithm(run.recipe, networks, objects, device)
    if not run.arrays and not type(algorithm).__module__.startswith("guinote_train."):
        trial = replace(run, progress=Progress())
        with seeded(0):
            Trainer(trial, copy_of(algorithm), device._replace(compiles=False)).update()
    return algorithm
