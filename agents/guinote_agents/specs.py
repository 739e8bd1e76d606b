"""From a spec such as `heuristic`, `cpu.onnx`, `runs/a@0.5` or `mine:Bot:depth=2` to an agent."""

import importlib
import inspect
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from guinote_agents.bots import HeuristicAgent
from guinote_agents.options import read_value, split_options, split_partners
from guinote_agents.policy.loading import load_policy, split_fraction
from guinote_agents.policy.shipped import ShippedPolicy, ShippedPolicyV1
from guinote_agents.search.baselines import IsmctsAgent, PimcAgent
from guinote_agents.search.expert import ExpertAgent, ExpertAgentV1
from guinote_agents.team import Team
from guinote_env import Agent, GuinoteError
from guinote_env.game.agent import CompiledAgent, RandomAgent, check_agent
from guinote_env.lowlevel import derive
from guinote_env.support.errors import brief, nearest, of_type
from guinote_env.support.seeds import key_from
from guinote_env.support.users_code import users_code

MAX_SPEC_LENGTH = 4096


def _bare_name(agent: type[CompiledAgent]) -> str:
    return agent.name.rpartition("-v")[0]


# Oldest first, so that a bare name means the newest version.
_VERSIONS: tuple[type[CompiledAgent], ...] = (
    *(RandomAgent, HeuristicAgent, PimcAgent, IsmctsAgent),
    *(ShippedPolicyV1, ShippedPolicy, ExpertAgentV1, ExpertAgent),
)
BUILT_IN = {_bare_name(each): each for each in _VERSIONS} | {each.name: each for each in _VERSIONS}
_TEXT_ANNOTATIONS = (str, str | None, "str", "str | None")
IMPORT_PATH = re.compile(r"(\w+(?:\.\w+)*):(\w+)")


def load(spec: str | os.PathLike[str], seed: int | None = None) -> Agent:
    """The agent that a spec names. `module:Class` imports that module, so trust the spec."""
    if isinstance(spec, os.PathLike):
        return load_policy(spec, seed)
    if not isinstance(spec, str) or not 0 < len(spec.strip()) <= MAX_SPEC_LENGTH:
        raise GuinoteError(
            f"an agent's spec is text of 1 to {MAX_SPEC_LENGTH} characters, like 'heuristic',"
            f" not {brief(spec)}"
        )
    parts = split_partners(spec.strip())
    if len(parts) == 1:
        return _load_one(parts[0], seed)
    if len(parts) > 2 or not all(parts):
        raise GuinoteError(
            f"'+' joins two partners, like 'heuristic+random', not {brief(spec)}:"
            " if it belongs to a path, check that this exists"
        )
    key = key_from(seed)
    return Team([_load_one(part, derive(key, index)) for index, part in enumerate(parts)], parts)


def spec_of(name: str, value: str | os.PathLike[str]) -> str:
    """For an argument that must be stored or sent, so that no object will do."""
    return os.fspath(of_type(name, value, str | os.PathLike, "a spec like 'mine:Bot', or a path"))


def with_versions_of(names: Iterable[str], spec: str) -> str:
    """`spec` as it was meant when agents of these names were the newest, as in a stored run."""
    used = {name.partition(":")[0] for name in names}
    versions = {_bare_name(each): each.name for each in _VERSIONS if each.name in used}
    parts = split_partners(spec.strip())
    for index, part in enumerate(parts):
        if (target := split_options(part)[0]).lower() in versions:
            parts[index] = part.replace(target, versions[target.lower()], 1)
    return "+".join(parts)


def is_built_in(spec: str) -> bool:
    """Whether it is safe to load from a stranger: one built-in agent, and no file."""
    budget, style = r"(worlds|iterations)=\d{1,4}", r"(plays|temperature|beginner|level)=[\w.]+"
    found = re.fullmatch(rf"([\w-]+)(:{budget}|:{style}(,{style})*)?", spec)
    return found is not None and found[1] in BUILT_IN


def _exists(target: str) -> bool:
    return os.path.exists(split_fraction(target)[0])  # noqa: PTH110 (this one never raises)


def _load_one(spec: str, seed: int | None) -> Agent:
    target, options = split_options(spec)
    if built_in := BUILT_IN.get(target.lower()):
        return call_with(target, built_in, options, seed=seed)
    head, _, tail = target.partition(":")
    if head.lower() in BUILT_IN and not (tail.isidentifier() and tail[0].isupper()):
        raise GuinoteError(f"write {head}'s options as {head}:key=value, not {brief(spec)}")
    if (imported := IMPORT_PATH.fullmatch(target)) and not _exists(target):
        return _load_users(target, import_class(*imported.groups()), options, seed)
    if _exists(target) or set(target) & set("./\\@"):
        return call_with(target, load_policy, options, source=target, seed=seed)
    raise GuinoteError(
        f"there is no agent {brief(target)}: {nearest(target, BUILT_IN)}"
        " (or give the path of a policy file or a run, or module:Class)"
    )


def _load_users(
    name: str, factory: Callable[..., Any], options: dict[str, str], seed: int | None
) -> Agent:
    arguments, key = _arguments(name, factory, options, {}), key_from(seed)
    with users_code(lambda: f"{name} failed in __init__"):
        made = factory(**arguments)
    agent = check_agent(name, made)
    if seed is not None and hasattr(agent, "reset"):
        with users_code(lambda: f"{name} failed in reset"):
            agent.reset(key % 2**32)
    return agent


def import_class(module_name: str, name: str) -> Callable[..., Any]:
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        is_missing = isinstance(error, ModuleNotFoundError) and error.name == module_name
        fix = "put it in the current folder or on PYTHONPATH" if is_missing else "fix that module"
        raise GuinoteError(f"cannot import {module_name} ({error!r}): {fix}") from error
    if not callable(factory := getattr(module, name, None)):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        hint = nearest(name, classes) if classes else "define it there"
        raise GuinoteError(f"{module_name} has no class {name}: {hint}")
    return factory


def call_with(name: str, factory: Callable[..., Any], options: dict[str, str], **given: Any) -> Any:
    """`options` are texts, from `split_options`."""
    return factory(**_arguments(name, factory, options, given))


def _arguments(
    name: str, factory: Callable[..., Any], options: dict[str, str], given: dict[str, Any]
) -> dict[str, Any]:
    try:
        signature = inspect.signature(factory)
    except ValueError:
        raise GuinoteError(f"{name} does not tell its arguments: name a class in Python") from None
    known = {key: each for key, each in signature.parameters.items() if key not in given}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in known.values())
    arguments = dict(given)
    for key, text in options.items():
        if key not in known and not takes_any:
            hint = nearest(key, known) if known else "it takes none"
            if set(text) & set("/\\"):
                hint += f" (or, if {brief(f'{key}={text}')} ends a path, there is no such file)"
            raise GuinoteError(f"{name} has no option {key!r}: {hint}")
        is_text = key in known and known[key].annotation in _TEXT_ANNOTATIONS
        arguments[key] = read_value(text, as_text=is_text)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise GuinoteError(f"{name} is {error}: write {name}:key=value") from None
    return arguments
