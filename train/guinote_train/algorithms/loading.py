"""From the setting `algorithm` to an algorithm."""

from typing import Any

from guinote_agents.options import split_options
from guinote_agents.specs import IMPORT_PATH, call_with, import_class
from guinote_env import GuinoteError
from guinote_env.support.errors import brief, nearest
from guinote_train.algorithms.algorithm import Algorithm
from guinote_train.algorithms.imitation import Imitation, RecordImitation
from guinote_train.algorithms.mmd import MMD
from guinote_train.algorithms.ppo import PPO
from guinote_train.networks.actor_critic import seeded
from guinote_train.networks.devices import Device
from guinote_train.networks.interface import Network, blaming
from guinote_train.runs.objects import Objects, is_label
from guinote_train.runs.recipe import Recipe
from guinote_train.runs.teachers import holds_records

BUILT_IN: dict[str, type[Algorithm]] = {"ppo": PPO, "mmd": MMD, "imitation": Imitation}


def build_algorithm(
    recipe: Recipe, networks: dict[str, Network], objects: Objects, device: Device
) -> Algorithm:
    spec = recipe.algorithm or ("imitation" if recipe.teacher else "ppo")
    name, options = split_options(spec)
    kind: Any = objects.get("algorithm") or _class_named(name, recipe.teacher)
    if not (isinstance(kind, type) and issubclass(kind, Algorithm)):
        raise GuinoteError(
            f"the algorithm {name} is no class derived from guinote_train.algorithms.Algorithm"
        )
    for method in ("act", "loss"):
        if getattr(kind, method) is getattr(Algorithm, method):
            raise GuinoteError(f"the algorithm {name} has no method {method}: write one")
    with seeded(recipe.seed), blaming(f"the algorithm {name}", "__init__"):
        algorithm = call_with(name, kind, options, **networks, settings=recipe.ppo)
        return algorithm.to(device.networks)


def _class_named(name: str, teacher: str | None) -> object:
    if is_label(name):
        raise GuinoteError(
            f"this run's algorithm was given as {name}: pass it again as"
            " train(..., algorithm=Class), or set algorithm=module:Class"
        )
    if path := IMPORT_PATH.fullmatch(name):
        return import_class(*path.groups())
    if (kind := BUILT_IN.get(name.lower())) is None:
        raise GuinoteError(
            f"there is no algorithm {brief(name)}: {nearest(name, BUILT_IN)} (or write"
            " module:Class, like my_file:Mine for the file my_file.py)"
        )
    if (kind is Imitation) != bool(teacher):
        raise GuinoteError("algorithm=imitation and `teacher` go together: set both, or drop one")
    return RecordImitation if teacher and holds_records(teacher) else kind
