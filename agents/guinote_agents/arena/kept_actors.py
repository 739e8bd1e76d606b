"""The actors that runs kept, as the entrants of a ladder."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from guinote_agents.options import read_value
from guinote_agents.policy.loading import load_actor
from guinote_agents.policy.runs import Run, is_run
from guinote_agents.specs import Entrant, Stored, resolve
from guinote_env import GuinoteError
from guinote_env.support.errors import brief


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
        label = run.name if plays is None else f"{run.name}:plays={plays}"
        for snapshot in run.snapshots():
            entered.append(actor := load_actor(run, snapshot, run.name_of(snapshot), 0, plays))
            actors[actor.name] = KeptActor(label, snapshot.steps)
    return entered, actors


def count_entrants(entrants: Sequence[Entrant]) -> int:
    """With every kept actor counted. It loads no agent."""
    return sum(len(found[0].snapshots()) if found else 1 for found in map(_whole_run, entrants))


def _whole_run(entrant: Entrant) -> tuple[Run, str | None] | None:
    """The run that an entrant names with no fraction, and its option `plays`."""
    found = resolve(entrant) if isinstance(entrant, str | os.PathLike) else None
    if not isinstance(found, Stored) or found.source != found.path or not is_run(found.path):
        return None
    if found.options.keys() - {"plays"}:
        return None
    plays = found.options.get("plays")
    return Run(found.path, found.name), plays and read_value(plays, as_text=True)
