"""The actors that runs kept, as the entrants of a ladder."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from guinote_agents.arena.duplicate import Entrant
from guinote_agents.options import read_value, split_options, split_partners
from guinote_agents.policy.loading import load_actor
from guinote_agents.policy.runs import Run, is_run
from guinote_agents.specs import BUILT_IN
from guinote_env import GuinoteError
from guinote_env.support.errors import brief
from guinote_env.support.files import typed_path


class KeptActor(NamedTuple):
    run: str
    decisions: int  # that the run had trained on


def with_kept_actors(
    entrants: Sequence[Entrant], limit: int
) -> tuple[list[Entrant], dict[str, KeptActor]]:
    """The entrants that are no run, then each run's actors; and those actors by name."""
    found = list(map(_whole_run, entrants))
    runs = [each for each in found if each is not None]
    if not runs:
        raise GuinoteError(
            f"a ladder over time needs a run, and {brief(list(entrants))} has none: give the --out"
            " folder of `guinote train`, with no @"
        )
    entered = [entrant for entrant, run in zip(entrants, found, strict=True) if run is None]
    if (total := count_entrants(entrants)) > limit:
        raise GuinoteError(
            f"with the kept actors these are {total} agents, and a ladder takes up to {limit}:"
            " rate fewer runs at a time, each time with the same other agent first"
        )
    actors = {}
    for run, plays in runs:
        run.check_kept()
        label = str(run.path) if plays is None else f"{run.path}:plays={plays}"
        for snapshot in run.snapshots():
            entered.append(actor := load_actor(run, snapshot, run.name_of(snapshot), 0, plays))
            actors[actor.name] = KeptActor(label, snapshot.steps)
    return entered, actors


def count_entrants(entrants: Sequence[Entrant]) -> int:
    """With every kept actor counted. It loads no agent."""
    return sum(len(found[0].snapshots()) if found else 1 for found in map(_whole_run, entrants))


def _whole_run(entrant: Entrant) -> tuple[Run, str | None] | None:
    """The run that an entrant names with no fraction, and its option `plays`."""
    if isinstance(entrant, os.PathLike):
        source, plays = os.fspath(entrant), None
    elif isinstance(entrant, str):
        if len(split_partners(entrant)) > 1:
            return None
        source, options = split_options(entrant)
        plays = read_value(options.pop("plays"), as_text=True) if "plays" in options else None
        # As in a spec, a built-in name hides a folder.
        if not source or options or source.lower() in BUILT_IN:
            return None
    else:
        return None
    return (Run(path), plays) if is_run(path := typed_path(source)) else None
