"""A grid of settings, each trained from several seeds and played against one opponent."""

import copy
import hashlib
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from guinote_agents import Evaluation, evaluate
from guinote_agents.arena.charts import check_plot_path
from guinote_agents.arena.duplicate import MAX_DEALS
from guinote_agents.parallel.cluster import enter_folder
from guinote_agents.parallel.pools import check_executor, check_picklable, process_pool
from guinote_agents.policy.file import NotFinite
from guinote_agents.policy.runs import is_run
from guinote_agents.policy.users import is_module
from guinote_agents.specs import spec_of
from guinote_env import GuinoteError
from guinote_env.support.errors import brief, callback, whole_number
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, typed_path
from guinote_env.support.seeds import key_from
from guinote_env.support.threads import thread_count
from guinote_train.experiments.sweep_result import Point, Sweep, label_of
from guinote_train.exporting.formats import exported_or_itself
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.divergence import Diverged
from guinote_train.runs.folder import new_run, resumed_run
from guinote_train.runs.objects import split_modules
from guinote_train.runs.recipe_file import given_settings
from guinote_train.training import train

MAX_RUNS = 1000
TABLE_NAME, PLOT_NAME = "sweep.csv", "sweep.png"
_MAX_FOLDER_NAME = 100


class _Job(NamedTuple):
    recipe: Where
    settings: dict[str, Any]
    folder: Path
    against: str
    deals: int
    seed: int
    origin: Path  # what the paths in specs are relative to


def sweep(
    recipe: Where,
    out: Where,
    grid: Mapping[str, Sequence[Any]],
    seeds: int = 3,
    *,
    against: Where = "heuristic",
    deals: int = 2_000,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int], None] | None = None,
) -> Sweep:
    """Train each combination of some settings from several seeds, and compare the results.

    Each run has one thread. One that diverges is marked in the result, and the others go on. It
    needs the extras `train` and `analysis`.

    Args:
        recipe: A shipped recipe's name, or a TOML file.
        out: The folder for the runs' folders, and for `sweep.csv` and `sweep.png`.
        grid: The values to try for each setting, like `{"ppo.lr": [1e-3, 2e-3]}`.
        seeds: How many runs each combination gets, with the seeds 0 and up.
        against: The spec of the opponent that every finished run plays.
        deals: How many deals each run plays twice against it.
        seed: Decides those deals.
        settings: Values that override the recipe's in every run.
        resume: Go on with the sweep in `out`.
        workers: How many runs train at once. By default one for each core.
        executor: Where to train instead, such as a `RayExecutor`.
        progress: Called with 1 as each run is done.

    Returns:
        Each combination's win rate, with its interval over the seeds.

    Raises:
        GuinoteError: A setting is bad, or the grid makes more than 1,000 runs.
    """
    folder, fixed = typed_path(out).absolute(), given_settings(settings)
    grid, report = given_settings(grid, "grid"), callback("progress", progress)
    combinations = _combinations(grid, whole_number("seeds", seeds, 1, MAX_RUNS), fixed)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    match_up = spec_of("against", against), deals, key_from(seed), Path.cwd()
    jobs = [
        _Job(
            recipe,
            {"threads": 1} | fixed | each | {"seed": number},
            folder / _folder_name(each, number),
            *match_up,
        )
        for each in combinations
        for number in range(seeds)
    ]
    workers = min(thread_count("workers", workers), len(jobs))
    check_executor(executor)
    _check(jobs, folder, resume)

    folder.mkdir(parents=True, exist_ok=True)
    with process_pool(workers) if executor is None else nullcontext(executor) as pool:
        running = [pool.submit(_run, job) for job in jobs]
        for done in as_completed(running):
            done.result()
            report(1)
    played = (each.result() for each in running)
    points = [_point(each, list(islice(played, seeds)), typed_path(out)) for each in combinations]
    result = Sweep(tuple(points))
    result.write_csv(folder / TABLE_NAME)
    result.write_plot(folder / PLOT_NAME)
    return result


def _combinations(
    grid: Mapping[str, Sequence[Any]], seeds: int, fixed: Mapping[str, Any]
) -> list[dict[str, Any]]:
    if "seed" in (*grid, *fixed):
        raise GuinoteError("a sweep sets each run's seed itself: say how many with --seeds")
    for name, values in grid.items():
        if name in fixed:
            raise GuinoteError(f"{name} is both in the grid and set: keep one")
        if not isinstance(values, list | tuple | range) or not len(values):
            raise GuinoteError(f"the grid needs a list of values for {name}, not {brief(values)}")
    if (runs := seeds * math.prod(map(len, grid.values()))) > MAX_RUNS:
        raise GuinoteError(f"a sweep has up to {MAX_RUNS:,} runs, not {runs:,}: shrink the grid")
    for name, values in grid.items():
        if any(map(is_module, values)):
            raise GuinoteError(f"the grid names its runs: list {name} as specs, like 'my_nets:Mlp'")
        if any(value in values[:place] for place, value in enumerate(values)):
            raise GuinoteError(f"the grid lists a value of {name} twice: list each once")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _folder_name(combination: dict[str, Any], seed: int) -> str:
    label = label_of(combination | {"seed": seed}).replace(" ", ",")
    plain = re.sub(r"[^\w.,=-]+", "_", label)[:_MAX_FOLDER_NAME]
    return plain if plain == label else f"{plain}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"


def _check(jobs: list[_Job], folder: Path, resume: bool) -> None:
    """Refuse bad input in any run before the first one starts."""
    require_extra("train", "training", "torch", "tensorboard")
    from guinote_train.networks.devices import CPU
    from guinote_train.resolving import resolve, starting_algorithm
    from guinote_train.trainer import Trainer

    if folder.is_dir() and any(folder.iterdir()) and not resume:
        raise GuinoteError(f"{folder} is not empty: add --resume to go on, or choose another --out")
    check_plot_path(folder / PLOT_NAME)
    for role, module in split_modules(jobs[0].settings)[1].items():
        check_picklable(module, f"the {role}", "or name it by a spec like 'my_nets:Mlp'")
    tables = set()
    for job in jobs:
        overrides, objects = split_modules(job.settings)
        run = (resumed_run if is_run(job.folder) else new_run)(job.recipe, overrides, job.folder)
        resolve(run, job.folder)
        if run.recipe.seed == 0:
            Trainer(run, starting_algorithm(run, copy.deepcopy(objects), CPU), CPU)
        tables.add(run.recipe.rules)
    for rules in tables:
        evaluate("random", jobs[0].against, rules, 1, workers=1)


def _run(job: _Job) -> Evaluation | str:
    """The run's result, or how it diverged. It resumes, so a cluster may repeat it."""
    if not job.folder.parent.is_dir():
        raise GuinoteError(
            f"a worker has no {job.folder.parent}: use a folder that all nodes share"
        )
    enter_folder(job.origin)
    settings = copy.deepcopy(job.settings)  # training changes a module that it is given
    try:
        train(job.recipe, job.folder, resume=is_run(job.folder), settings=settings)
        policy = exported_or_itself(job.folder, "policy", split_modules(settings)[1].get("actor"))
        rules = Checkpoint.read(job.folder).recipe.rules
        return evaluate(policy, job.against, rules, job.deals, job.seed, workers=1)
    except (Diverged, NotFinite) as error:
        return str(error)
    except GuinoteError as error:
        raise GuinoteError(f"the run {job.folder.name}: {error}") from error


def _point(settings: dict[str, Any], results: list[Evaluation | str], out: Path) -> Point:
    """From each seed's result. Paths start at `out` as it was typed, and no longer at the root."""

    def as_typed(text: str) -> str:
        return text.replace(f"{out.absolute()}{os.sep}", f"{out}{os.sep}")

    point = Point(settings, {}, {})
    for seed, each in enumerate(results):
        if isinstance(each, str):
            point.diverged[seed] = as_typed(each)
        else:
            files = {as_typed(name): digest for name, digest in each.files.items()}
            agents = as_typed(each.agents[0]), each.agents[1]
            point.evaluations[seed] = replace(each, agents=agents, files=files)
    return point
