"""Recipes as people write them: TOML files, and `name=value` on the command line."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import resources
from typing import Any

from guinote_agents.options import read_value, split_list
from guinote_env import GuinoteError
from guinote_env.game.rules import PLAYERS
from guinote_env.support.errors import brief, nearest, of_type
from guinote_env.support.files import decoded, typed_path
from guinote_train.runs.recipe import PPOSettings, flatten

MAX_BYTES = 2**16
_FOR_ANY_TABLE = ("quick", "strong", "fine-tune")  # also named with their players, like quick-2p
_BUDGETS = {"steps", "minutes"}
# Specs and paths, even where they look like numbers.
_TEXTS = {
    *("algorithm", "start", "teacher", "teacher_name"),
    *("network.actor", "network.critic", "mix.opponents", "mix.partners", "log.opponents"),
}
_FROM_SCRATCH = "from_scratch."  # a section of `ppo` settings for a run that has no `start`
# A policy that plays well is undone by the steps that teach a new one.
STEPS_WITH_A_START = {"ppo.lr": 5e-5, "ppo.muon_lr": 5e-4}
# The critic is young or new. It learns faster, and only real results judge an action.
WITH_THOSE_STEPS = {
    "ppo.critic_lr_factor": 10.0,
    "ppo.lam": 1.0,
    "ppo.warmup": 0.1,
    "ppo.entropy": 0.01,
    "ppo.final_entropy": 0.01,
}


def read_settings(recipe: str | os.PathLike[str]) -> dict[str, Any]:
    """The settings in a shipped recipe or a file, by dotted name."""
    files = resources.files("guinote_configs").iterdir()
    shipped = {file.name[: -len(".toml")]: file for file in files if file.name.endswith(".toml")}
    tables = {f"{name}-{each}p": (name, each) for name in _FOR_ANY_TABLE for each in PLAYERS}
    if isinstance(recipe, str) and (table := tables.get(recipe.lower())):
        return read_settings(table[0]) | {"rules.players": table[1]}
    is_shipped = isinstance(recipe, str) and recipe.lower() in shipped
    source = shipped[str(recipe).lower()] if is_shipped else typed_path(recipe)
    try:
        with source.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        hint = nearest(str(recipe), sorted([*shipped, *tables]))
        raise GuinoteError(f"there is no recipe {recipe}: {hint} (or give a file's path)") from None
    except OSError as error:
        raise GuinoteError(f"cannot read the recipe {recipe}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise GuinoteError(f"{recipe} is no recipe: it is over the limit of {MAX_BYTES:,} bytes")
    text = decoded(content).replace("\N{NO-BREAK SPACE}", " ")
    try:
        return flatten(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise GuinoteError(f"{recipe} is not valid TOML: {error}") from None
    except RecursionError:
        raise GuinoteError(
            f"{recipe} nests too deeply: a recipe has one level of [sections]"
        ) from None


def given_settings(settings: Mapping[str, Any] | None, name: str = "settings") -> dict[str, Any]:
    """A copy of those that a program passes."""
    of_type(name, settings, Mapping | None, "a dict by name, like 'ppo.lr'")
    given = dict(settings or {})
    for key in given:
        of_type("the name of a setting", key, str, "like 'ppo.lr'")
    return given


def read_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """From texts like "ppo.lr=1e-3"."""
    return {name: _read_value(name, text) for name, text in map(_name_and_text, assignments)}


def read_grid(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """From texts like "ppo.lr=1e-3,2e-3" or "mix.decks=[40],[40,36]"."""
    grid: dict[str, list[Any]] = {}
    for name, text in map(_name_and_text, assignments):
        grid.setdefault(name, []).extend(_read_value(name, each) for each in split_list(text))
    return grid


def _name_and_text(assignment: str) -> tuple[str, str]:
    name, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise GuinoteError(f"write a setting as name=value, like ppo.lr=1e-3, not {brief(name)}")
    return name.lower(), text


def _read_value(name: str, text: str) -> Any:
    return read_value(text, as_text=name in _TEXTS)


def overridden(settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A new budget replaces the old one, and a rollout that is too small drops the minibatch."""
    replaced = _BUDGETS if _BUDGETS & overrides.keys() else set()
    if {"ppo.hands", "ppo.turns"} & overrides.keys():
        sizes = flatten({"ppo": PPOSettings().model_dump()}) | dict(settings) | dict(overrides)
        with suppress(TypeError, ArithmeticError):  # a bad size is refused later, by its name
            if sizes["ppo.minibatch"] / sizes["ppo.hands"] > sizes["ppo.turns"]:
                replaced = replaced | {"ppo.minibatch"}
    return {name: settings[name] for name in settings if name not in replaced} | dict(overrides)


def with_scratch_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """With the section `from_scratch` as `ppo` settings, or without it if there is a start."""
    scratch = {name for name in settings if name.startswith(_FROM_SCRATCH)}
    used = () if settings.get("start") else scratch
    as_ppo = {name.replace(_FROM_SCRATCH, "ppo.", 1): settings[name] for name in used}
    return as_ppo | {name: value for name, value in settings.items() if name not in scratch}


def with_defaults_for_a_start(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Whoever sets both steps has a plan of his own, and gets the usual defaults."""
    is_tuning = settings.get("start") and not settings.get("teacher")
    if not is_tuning or STEPS_WITH_A_START.keys() <= settings.keys():
        return dict(settings)
    return STEPS_WITH_A_START | WITH_THOSE_STEPS | dict(settings)
