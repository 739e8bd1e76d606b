"""From a spec such as `heuristic`, `cpu.onnx`, `runs/a@0.5` or `mine:Bot:depth=2` to an agent."""

import importlib
import inspect
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from guinote_agents.bots import HeuristicAgent
from guinote_agents.options import read_value, split_options, split_partners, split_target
from guinote_agents.policy.loading import load_policy, split_fraction
from guinote_agents.policy.shipped import AnyPolicy, ShippedPolicy, ShippedPolicyV1
from guinote_agents.policy.users import (
    HasProbabilities,
    TorchModule,
    agents_policy,
    is_module,
    module_policy,
    new_module,
)
from guinote_agents.search.baselines import IsmctsAgent, PimcAgent
from guinote_agents.search.expert import ExpertAgent
from guinote_agents.team import Team
from guinote_env import Agent, GuinoteError
from guinote_env.game.agent import CompiledAgent, RandomAgent, agent_name, check_agent
from guinote_env.lowlevel import derive
from guinote_env.support.errors import brief, nearest, of_type
from guinote_env.support.files import Where, typed_path
from guinote_env.support.seeds import key_from
from guinote_env.support.users_code import users_code

MAX_SPEC_LENGTH = 4096

Entrant: TypeAlias = Agent | TorchModule | Where
PolicySource: TypeAlias = HasProbabilities | TorchModule | Where


def _bare_name(agent: type[CompiledAgent]) -> str:
    return agent.name.rpartition("-v")[0]


# Oldest first, so that a bare name means the newest version.
_VERSIONS: tuple[type[CompiledAgent], ...] = (
    *(RandomAgent, HeuristicAgent, PimcAgent, IsmctsAgent),
    *(ShippedPolicyV1, ShippedPolicy, ExpertAgent),
)
BUILT_IN = {_bare_name(each): each for each in _VERSIONS} | {each.name: each for each in _VERSIONS}
_TEXT_ANNOTATIONS = (str, str | None, "str", "str | None")
IMPORT_PATH = re.compile(r"(\w+(?:\.\w+)*):(\w+)")


class BuiltIn(NamedTuple):
    name: str
    options: dict[str, str]
    agent: type[CompiledAgent]


class Imported(NamedTuple):
    name: str  # module:Class
    options: dict[str, str]


class Stored(NamedTuple):
    name: str  # a spec for the file or the run, without any fraction
    options: dict[str, str]
    source: Path  # with the fraction
    path: Path


class Partners(NamedTuple):
    specs: list[str]


def resolve(spec: Where, expects_path: bool = False) -> BuiltIn | Imported | Stored | Partners:
    """What a spec means, to every command alike. It imports and loads nothing.

    A built-in name hides a file, and a file hides a module. With `expects_path`, a word that
    means nothing counts as a missing file, so that the error speaks of that.
    """
    if isinstance(spec, os.PathLike):
        return _stored(spec, {})
    if not isinstance(spec, str) or not 0 < len(spec.strip()) <= MAX_SPEC_LENGTH:
        raise GuinoteError(
            f"an agent's spec is text of 1 to {MAX_SPEC_LENGTH} characters, like 'heuristic',"
            f" not {brief(spec)}"
        )
    parts = partners_in(spec)
    if len(parts) > 2 or not all(parts):
        raise GuinoteError(
            f"'+' joins two partners, like 'heuristic+random', not {brief(spec)}:"
            ' if it belongs to a path, write that in quotes, like "a+b"+random'
        )
    if len(parts) == 2:
        return Partners(parts)
    is_one_path = os.path.exists(spec) and spec.split(":")[0].lower() not in BUILT_IN  # noqa: PTH110
    target, options = (parts[0], {}) if is_one_path else split_options(parts[0])
    if built_in := BUILT_IN.get(target.lower()):
        return BuiltIn(target, options, built_in)
    head, _, tail = target.partition(":")
    if head.lower() in BUILT_IN and not (tail.isidentifier() and tail[0].isupper()):
        raise GuinoteError(f"write {head}'s options as {head}:key=value, not {brief(spec)}")
    exists = _exists(target)
    if IMPORT_PATH.fullmatch(target) and not exists:
        return Imported(target, options)
    if exists or expects_path or set(target) & set("./\\@"):
        return _stored(target, options)
    raise GuinoteError(
        f"there is no agent {brief(target)}: {nearest(target, BUILT_IN)}"
        " (or give the path of a policy file or a run, or module:Class)"
    )


def partners_in(spec: str) -> list[str]:
    """Their specs. A `+` joins none if it is in the path of a file that is all the spec names."""
    paths = spec.strip(), split_target(spec)[0]
    is_one = any("+" in path and _exists(path) for path in paths)
    return [spec.strip()] if is_one else split_partners(spec)


def _exists(source: str) -> bool:
    return "\0" not in source and os.path.exists(split_fraction(source)[0])  # noqa: PTH110


def _stored(source: Where, options: dict[str, str]) -> Stored:
    path = split_fraction(source)[0]
    return Stored(spec_of("a path", path), options, typed_path(source), path)


def plain_path(spec: Where) -> Path | None:
    """The file or folder that a spec means, if it means just that: no options, and no fraction."""
    with suppress(GuinoteError):  # whoever then loads the spec says what is wrong with it
        found = resolve(spec)
        if isinstance(found, Stored) and not found.options and found.source == found.path:
            return found.path
    return None


def stored_source(spec: Where) -> Path:
    """For an argument that takes only a file or a run, with any fraction."""
    found = resolve(spec, expects_path=True)
    if not isinstance(found, Stored) or found.options:
        raise GuinoteError(
            f"{brief(spec)} is not the plain path of a policy file or a run: give one, with no"
            " options, and with ./ before a name that a built-in agent has too"
        )
    return found.source


def spec_of(name: str, value: Where) -> str:
    """For an argument that must be stored or sent, so that no object will do.

    `Path("policy")` becomes "./policy", so that it stays a path.
    """
    text = os.fspath(of_type(name, value, str | os.PathLike, "a spec like 'mine:Bot', or a path"))
    is_hidden = not isinstance(value, str) and text.partition(":")[0].lower() in BUILT_IN
    return f"./{text}" if is_hidden else text


def load(
    spec: Where | TorchModule, seed: int | None = None, *, policy: PolicySource | None = None
) -> Agent:
    """Make an agent from its spec, the text that names it here and on the command line.

    docs/agents.md lists the specs. One like `module:Class` imports that module, so load only specs
    that you trust.

    Args:
        spec: A built-in agent ("random", "heuristic", "policy", "pimc", "ismcts", "expert"), a
            policy file, an ONNX model, a run's folder or "module:Class". Options follow a colon, as
            in "pimc:worlds=400", and "a+b" is two partners. A torch module may be given itself, and
            plays its best action.
        seed: For the agent's random choices. None gives random ones.
        policy: For "expert" only: the policy to search with, when that is an object, as in
            `load("expert:worlds=96", policy=module)`.

    Returns:
        An agent, whose `act(view)` gives an action.

    Raises:
        GuinoteError: The spec names no agent, has a bad option, or its file cannot be read.

    Examples:
        >>> from guinote_agents import load
        >>> from guinote_env import Game
        >>> view = Game(seed=7).view(0)
        >>> load("heuristic").act(view) in view.legal_actions
        True
    """
    if is_module(spec) and policy is None:
        return _as_agent("the module", spec, None)
    text: Any = spec
    found = resolve(text)
    if isinstance(found, BuiltIn) and issubclass(found.agent, ExpertAgent):
        return _load_expert(found, seed, policy)
    if policy is not None:
        raise GuinoteError(f"only `expert` takes a policy, and not {brief(spec)}: drop it")
    if isinstance(found, BuiltIn):
        return call_with(found.name, found.agent, found.options, seed=seed)
    if isinstance(found, Stored):
        given = {"source": found.source, "seed": seed, "name": found.name}
        return call_with(found.name, load_policy, found.options, **given)
    if isinstance(found, Imported):
        return _as_agent(found.name, _made(found, seed), text.strip())
    key = key_from(seed)
    members = [load(part, derive(key, index)) for index, part in enumerate(found.specs)]
    return Team(members, found.specs)


def agent_of(name: str, entrant: Entrant) -> Agent:
    """From an argument of that name."""
    if isinstance(entrant, str | os.PathLike):
        return load(entrant, 0)
    return _as_agent(name, entrant, None)


def policy_from(policy: PolicySource) -> AnyPolicy:
    """From any argument or option `policy`."""
    source: Any = policy
    spec = None
    if isinstance(policy, str | os.PathLike):
        found, spec = resolve(policy), os.fspath(policy).strip()
        source = _made(found, 0) if isinstance(found, Imported) else load(policy, 0)
    if isinstance(source, AnyPolicy):
        return source
    if isinstance(source, type):
        raise GuinoteError(f"the policy is a class: pass an instance, like {source.__name__}()")
    if callable(getattr(source, "probabilities", None)):
        return agents_policy(source, spec or agent_name(source))
    if is_module(source):
        return module_policy(source, spec)
    raise GuinoteError(
        f"{brief(policy)} is no policy: give `policy`, a policy file, an ONNX model, a run, a torch"
        " module, or an agent with a method probabilities(view)"
    )


def with_versions_of(names: Iterable[str], spec: str) -> str:
    """`spec` as it was meant when agents of these names were the newest, as in a stored run."""
    used = {name.partition(":")[0] for name in names}
    versions = {_bare_name(each): each.name for each in _VERSIONS if each.name in used}
    parts = partners_in(spec)
    for index, part in enumerate(parts):
        if (target := split_options(part)[0]).lower() in versions:
            parts[index] = part.replace(target, versions[target.lower()], 1)
    return "+".join(parts)


def is_built_in(spec: str) -> bool:
    """Whether it is safe to load from a stranger: one built-in agent, and no file."""
    budget, style = r"(worlds|iterations)=\d{1,4}", r"(plays|temperature|beginner|level)=[\w.]+"
    found = re.fullmatch(rf"([\w-]+)(:{budget}|:{style}(,{style})*)?", spec)
    return found is not None and found[1] in BUILT_IN


def _load_expert(found: BuiltIn, seed: int | None, policy: PolicySource | None) -> Agent:
    given = {"seed": seed, "policy_name": None}
    arguments = _arguments(found.name, found.agent, found.options, given)
    if "policy" in found.options:
        if policy is not None:
            raise GuinoteError("policy is given twice: keep the argument, or the spec's option")
        policy = arguments["policy_name"] = str(read_value(found.options["policy"], as_text=True))
    if policy is not None:
        arguments["policy"] = policy_from(policy)
        if isinstance(arguments["policy"], ShippedPolicy):
            arguments["policy_name"] = None  # it goes by its versioned name
    return found.agent(**arguments)


def _as_agent(name: str, made: object, spec: str | None) -> Agent:
    if is_module(made) and not isinstance(made, type) and not hasattr(made, "act"):
        return module_policy(made, spec)
    return check_agent(name, made)


def _made(found: Imported, seed: int | None) -> Any:
    name, factory = found.name, import_class(*found.name.split(":"))
    make = partial(factory, **_arguments(name, factory, found.options, {}))
    key = key_from(seed)
    with users_code(lambda: f"{name} failed in __init__"):
        made: Any = new_module(make) if is_module(factory) else make()
    if seed is not None and hasattr(made, "act") and hasattr(made, "reset"):
        with users_code(lambda: f"{name} failed in reset"):
            made.reset(key % 2**32)
    return made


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


def call_with(
    name: str, factory: Callable[..., Any], options: dict[str, str], /, **given: Any
) -> Any:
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
                hint += f" (or, if {brief(f'{key}={text}')} ends a path, put that in quotes)"
            raise GuinoteError(f"{name} has no option {key!r}: {hint}")
        is_text = key in known and known[key].annotation in _TEXT_ANNOTATIONS
        arguments[key] = read_value(text, as_text=is_text)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise GuinoteError(f"{name} is {error}: write {name}:key=value") from None
    return arguments
