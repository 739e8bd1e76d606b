"""From a run, a policy file or a torch module to a policy file or an ONNX model."""

import copy
import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from guinote_agents.policy.agent import CompiledPolicy, Policy
from guinote_agents.policy.file import write_policy
from guinote_agents.policy.loading import load_policy
from guinote_agents.policy.onnx import OnnxPolicy
from guinote_agents.policy.runs import Run
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_agents.policy.style import Style
from guinote_agents.policy.tensor_file import Arrays, kind_of
from guinote_agents.policy.users import TorchModule, UsersPolicy, is_module, module_policy
from guinote_agents.positions.encoder import DECKS
from guinote_agents.search.expert import ExpertAgent
from guinote_agents.specs import BuiltIn, Stored, call_with, load, resolve, spec_of
from guinote_env import GuinoteError, Rules
from guinote_env.support.errors import WrongArgument, brief, one_of
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, sole_writer, typed_path, write_atomically

FORMATS = ("safetensors", "onnx")
INPUTS = ("observation", "position")
VECTORS_SUFFIX = ".vectors.jsonl"


def export(
    run: str | os.PathLike[str] | TorchModule,
    out: str | os.PathLike[str],
    *,
    format: str | None = None,
    inputs: str | None = None,
    players: int | None = None,
    sample: bool = False,
    temperature: float | None = None,
    beginner: bool = False,
    level: int | None = None,
    float16: bool = False,
    force: bool = False,
) -> Path:
    """Write a policy as one file that plays without torch.

    docs/policy-format.md defines the files. `temperature`, `beginner` and `level` may also follow
    `run` as a spec's options.

    Args:
        run: A run's folder ("RUN@0.5" is its actor from half way), a policy file, "policy" for the
            shipped one, or a torch module or its spec.
        out: The file to write.
        format: "safetensors", which holds only the built-in network, or "onnx". By default it is
            "onnx" if `out` ends so.
        inputs: What an ONNX model takes: by default the "observation", or the arrays of a
            "position", as docs/positions.md describes.
        players: The number of players to export "policy" or a module for. By default 4.
        sample: Make the policy draw its actions by their probabilities, and not play its best.
        temperature: Make it draw them at this temperature. A higher one plays more weakly, and 0
            plays its best action.
        beginner: Make it play as a beginner, as docs/levels.md describes.
        level: For "policy" only: one of its levels, from 1 to 5.
        float16: Store the weights of a safetensors file in half the space.
        force: Replace an earlier export. A file of any other kind is never replaced.

    Returns:
        The path of the file.

    Raises:
        GuinoteError: The format cannot hold this network, or `out` exists and may not be replaced.

    Examples:
        >>> from guinote_train import export
        >>> export("policy", "easy.safetensors", players=2, level=2).name
        'easy.safetensors'
    """
    path = typed_path(out)
    format = format or ("onnx" if path.suffix.lower() == ".onnx" else "safetensors")
    format = one_of("format", str(format).lower(), FORMATS)
    if inputs is not None:
        inputs = one_of("inputs", str(inputs).lower(), INPUTS)
        if format != "onnx":
            raise GuinoteError(
                f"only an ONNX model has --inputs: use --out {path.with_suffix('.onnx')}"
            )
    flags: dict[str, Any] = {"plays": "sample" if sample else None, "beginner": beginner or None}
    flags |= {"temperature": temperature, "level": level}
    policy = _read(run, players, {name: each for name, each in flags.items() if each is not None})
    if float16 and format == "onnx":
        raise GuinoteError("only a .safetensors file can be float16: drop --float16")
    if format == "onnx":
        _write_onnx(path, policy, inputs, force)
    elif isinstance(policy, CompiledPolicy):
        weights = _halved(policy.weights) if float16 else policy.weights
        with sole_writer(path):
            _check_free(path, "policy file", lambda found: kind_of(found) == "policy", force)
            write_policy(path, policy.header, weights)
    else:
        raise GuinoteError(
            f"{policy.name} can be exported only to ONNX, as a .safetensors file holds the"
            f" weights of the built-in network: use --out {path.with_suffix('.onnx')}"
        )
    return path


def suffix_for(run: Path) -> str:
    """Of the file that this run's actor is exported to."""
    return ".onnx" if Run(run).actor_spec else ".safetensors"


def next_command(run: Path) -> str:
    """What to suggest for a finished run."""
    spec = shlex.quote(spec_of("run", run))
    if Run(run).plays_by_torch:
        return f"guinote eval {spec} heuristic"
    return f"guinote export {spec} --out cpu{suffix_for(run)}"


def exported_or_itself(
    run: Path, stem: str, module: TorchModule | None = None
) -> Path | TorchModule:
    """What plays a finished run: its export, in its folder, unless ONNX cannot hold its actor.

    `module` is that actor, if it was given as an object.
    """
    if Run(run).plays_by_torch:
        return run if module is None else module
    return export(run, run / f"{stem}{suffix_for(run)}", force=True)


def _read(source: Where | TorchModule, players: int | None, flags: dict[str, Any]) -> Policy:
    """The network, in the style that its spec's options and the flags give it."""
    found = resolve(source, expects_path=True) if isinstance(source, str | os.PathLike) else None
    options = found.options if isinstance(found, BuiltIn | Stored) else {}
    if twice := flags.keys() & options.keys():
        raise GuinoteError(f"{min(twice)} is given twice: keep the flag, or the spec's option")
    table = Rules.players if players is None else players
    if isinstance(found, BuiltIn) and issubclass(found.agent, ShippedPolicy):
        shipped = call_with(found.name, found.agent, options, seed=0, **flags)
        policy, style = load_policy(shipped.path(table)), shipped.style(table)
    elif "level" in flags | options:
        raise GuinoteError("only `policy` has levels: use --temperature and --beginner")
    elif isinstance(found, Stored):
        style, policy = call_with(found.name, Style, options, **flags), _stored(found, players)
    elif isinstance(found, BuiltIn) and issubclass(found.agent, ExpertAgent):
        raise GuinoteError(
            f"{found.name} is a search on top of a network, and a file holds only the network:"
            f" export {options.get('policy', 'policy')}"
        )
    else:
        style, policy = Style(**flags), _of_module(source, table)
    policy.restyle(style)
    return policy


def _stored(found: Stored, players: int | None) -> Policy:
    if not found.path.exists():
        raise GuinoteError(f"there is no run in {found.source}, and no such file: check its name")
    policy = load_policy(found.source, name=found.name)
    if players not in (None, policy.header.players):
        raise GuinoteError(f"{policy.name} is for {policy.header.players} players: drop --players")
    return policy


def _of_module(source: Where | TorchModule, players: int) -> Policy:
    if not isinstance(source, str) and not is_module(source):
        raise WrongArgument(f"export takes a path, a spec or a torch module, not {brief(source)}")
    agent = load(source, 0) if isinstance(source, str) else source
    if isinstance(agent, UsersPolicy):
        return agent.for_players(players)
    if is_module(agent):  # one that has `act` too
        return module_policy(agent, source if isinstance(source, str) else None).for_players(
            players
        )
    raise GuinoteError(
        f"{source} is code, with no network to export: train a copy with `guinote imitate`,"
        " and export that run"
    )


def _as_onnx(policy: Policy) -> Policy:
    """A module that plays by torch is traced. Its style is added to the model afterwards."""
    from guinote_train.exporting.onnx_model import Exporter
    from guinote_train.networks.agent import NetworkPolicy

    if not isinstance(policy, NetworkPolicy):
        return policy
    plain = policy.header.model_copy(update={"temperature": None, "beginner": None})
    traced = OnnxPolicy(plain, Exporter().model(policy.actor, plain), policy.name)
    traced.header = policy.header
    return traced


def _halved(weights: Arrays) -> Arrays:
    if max(np.abs(each).max() for each in weights.values()) > np.finfo(np.float16).max:
        raise GuinoteError("a weight is too large for float16: drop --float16")
    return {name: each.astype(np.float16) for name, each in weights.items()}


def _write_onnx(path: Path, policy: Policy, inputs: str | None, force: bool) -> None:
    require_extra("onnx", "ONNX", "torch", "onnx", "onnxscript")
    from guinote_train.exporting.onnx_model import is_exported_model, model_of
    from guinote_train.exporting.vectors import is_vectors_file, vectors_text

    has_encoder = isinstance(policy, OnnxPolicy) and policy.takes_position
    if has_encoder and inputs == "observation":
        raise GuinoteError(f"{policy.name} has its encoder built in: export from its source")
    if policy.reads_history and inputs == "position":
        raise GuinoteError(
            f"{policy.name} reads the history, which a position lacks: drop --inputs"
        )
    if inputs == "position":
        if not (decks := [each for each in policy.header.decks if each in DECKS]):
            raise GuinoteError(
                f"a position has a deck of 36, 40 or 48, unlike {policy.name}: drop --inputs"
            )
        policy = copy.copy(policy)
        policy.header = policy.header.model_copy(update={"decks": decks})
    takes_position = has_encoder or inputs == "position"
    vectors = path.with_suffix(VECTORS_SUFFIX)
    with sole_writer(path):
        _check_free(path, "exported model", is_exported_model, force)
        _check_free(vectors, "file of test vectors", is_vectors_file, force)
        policy = _as_onnx(policy)
        model = model_of(policy, adds_encoder=takes_position and not has_encoder)
        write_atomically(vectors, vectors_text(policy, takes_position).encode())
        write_atomically(path, model)


def _check_free(path: Path, kind: str, is_ours: Callable[[Path], bool], force: bool) -> None:
    if path.exists() and not (path.is_file() and is_ours(path)):
        raise GuinoteError(f"{path} exists and is no {kind}: choose another --out")
    if path.exists() and not force:
        raise GuinoteError(f"{path} exists: choose another --out, or add --force to replace it")
