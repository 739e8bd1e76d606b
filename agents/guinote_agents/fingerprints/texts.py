"""The fingerprints of agents and files. They hold wherever the files lie."""

import os
from pathlib import Path
from typing import Any

from guinote_agents.fingerprints.objects import object_digest
from guinote_agents.options import read_value
from guinote_agents.policy.agent import CompiledPolicy, Policy
from guinote_agents.policy.migration import weights_digest
from guinote_agents.policy.style import Style
from guinote_agents.policy.tensor_file import file_digest
from guinote_agents.policy.users import UsersPolicy
from guinote_agents.specs import BuiltIn, Entrant, Imported, agent_of, resolve
from guinote_agents.team import Team
from guinote_env import Agent
from guinote_env.game.agent import CompiledAgent, users_objects
from guinote_env.support.folders import without_folders
from guinote_env.support.users_code import users_code

_DIGITS = 16
_MARK = " #"  # before the digest of what is a user's


def fingerprint(entrant: Entrant, agent: Agent | None = None) -> str:
    """What decides the play of an agent or a spec. `agent` saves loading the spec again.

    Take it before the agent plays: what it has noted by then counts too.
    """
    agent = agent_of("agent", entrant) if agent is None else agent
    if isinstance(agent, Team):
        return "+".join(map(fingerprint, agent.specs, agent.members))
    if not (objects := users_objects(agent)):
        return _text_of(agent)
    text = without_folders(_text_of(agent))
    with users_code(lambda: f"{text} failed as its fingerprint was taken"):
        digest = object_digest(objects, _arguments_in(entrant), _inner_text)
    return f"{text}{_MARK}{digest[:_DIGITS]}"


def file_fingerprint(path: Path) -> str:
    """Of any file's content, such as records."""
    return f"file {file_digest(path)[:_DIGITS]}"


def are_unchanged(stored: list[str], found: list[str]) -> bool:
    """The first runs stored only the name of a user's class, so there that is all to compare."""
    return stored in (found, [each.partition(_MARK)[0] for each in found])


def _text_of(agent: Agent) -> str:
    if isinstance(agent, Policy):
        is_compiled = isinstance(agent, CompiledPolicy)
        digest = weights_digest(agent.weights) if is_compiled else "".join(agent.digests.values())  # type: ignore[attr-defined]
        style = Style(temperature=agent.header.temperature, beginner=agent.header.beginner)
        return f"weights {digest[:_DIGITS]}, playing {agent.header.plays}{style}"
    if isinstance(agent, CompiledAgent) and not isinstance(agent, UsersPolicy):
        name = agent.name
        for path, digest in agent.files().items():
            name = name.replace(path, digest[:_DIGITS])
        return name
    kind = type(users_objects(agent)[0])
    return f"{kind.__module__}:{kind.__name__}"


def _inner_text(value: object) -> str | None:
    """For a built-in agent that a user's one holds."""
    return fingerprint(value) if isinstance(value, CompiledAgent) else None


def _arguments_in(entrant: Entrant) -> dict[str, Any]:
    """Those of a user's class. It may hand them to a library, and keep no trace of them."""
    found = resolve(entrant) if isinstance(entrant, str | os.PathLike) else None
    if isinstance(found, BuiltIn) and "policy" in found.options:
        return _arguments_in(str(read_value(found.options["policy"], as_text=True)))
    options = found.options if isinstance(found, Imported) else {}
    return {name: read_value(options[name]) for name in sorted(options)}
