"""From a run or a policy file to a policy file or an ONNX model."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from guinote_agents.options import split_options
from guinote_agents.policy.agent import CompiledPolicy, Policy
from guinote_agents.policy.architecture import V2
from guinote_agents.policy.file import read_policy, write_policy
from guinote_agents.policy.loading import load_policy, split_fraction
from guinote_agents.policy.onnx import OnnxPolicy
from guinote_agents.policy.runs import ONNX_TENSOR, is_run
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_agents.policy.style import Style
from guinote_agents.policy.tensor_file import Arrays
from guinote_agents.search.expert import ExpertAgent
from guinote_agents.specs import BUILT_IN, IMPORT_PATH, call_with
from guinote_env import GuinoteError, Rules
from guinote_env.support.errors import one_of
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, sole_writer, typed_path, write_atomically
from guinote_train.runs.checkpoint import Checkpoint

FORMATS = ("safetensors", "onnx")
VECTORS_SUFFIX = ".vectors.jsonl"


def export(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    format: str | None = None,
    players: int | None = None,
    sample: bool = False,
    temperature: float | None = None,
    beginner: bool = False,
    level: int | None = None,
    float16: bool = False,
    force: bool = False,
) -> Path:
    """Write a run's actor (also `RUN@0.5`), a policy file, or "policy" for so many `players`.

    The format is "onnx" by default if `out` ends so. With `sample` the policy draws its actions
    at random. `temperature`, `beginner` and the shipped policy's `level` go into the file, and may
    also follow `run` as in a spec. `float16` halves a policy file. `force` lets it replace an
    earlier export, and never any other file.
    """
    path = typed_path(out)
    format = format or ("onnx" if path.suffix.lower() == ".onnx" else "safetensors")
    format = one_of("format", str(format).lower(), FORMATS)
    source, options = split_options(run) if isinstance(run, str) else (typed_path(run), {})
    _check_has_network(os.fspath(source), options)
    flags: dict[str, object] = {"plays": "sample" if sample else None, "beginner": beginner or None}
    flags |= {"temperature": temperature, "level": level}
    given = {name: value for name, value in flags.items() if value is not None}
    if twice := given.keys() & options.keys():
        raise GuinoteError(f"{min(twice)} is given twice: keep the flag, or the spec's option")
    policy = call_with(os.fspath(source), _read, options, source=source, players=players, **given)
    if float16 and (format == "onnx" or policy.header.architecture != V2):
        raise GuinoteError(f"only a .safetensors file of {V2} can be float16: drop --float16")
    if format == "onnx":
        _write_onnx(path, policy, force)
    elif isinstance(policy, CompiledPolicy):
        weights = _halved(policy.weights) if float16 else policy.weights
        with sole_writer(path):
            _check_free(path, "policy file", _is_policy, force)
            write_policy(path, policy.header, weights)
    else:
        raise GuinoteError(
            f"{run} can be exported only to ONNX, as a .safetensors file holds the weights of the"
            f" built-in network: use --out {path.with_suffix('.onnx')}"
        )
    return path


def suffix_for(run: Path) -> str:
    """Of the file that this run's actor is exported to."""
    return ".onnx" if Checkpoint.read(run).recipe.network.actor else ".safetensors"


def _read(
    source: Where,
    players: int | None,
    plays: str | None = None,
    temperature: float | None = None,
    beginner: bool | None = None,
    level: int | None = None,
) -> Policy:
    path, agent = split_fraction(source)[0], BUILT_IN.get(str(source).lower())
    if agent and issubclass(agent, ShippedPolicy) and not (path.is_file() or is_run(path)):
        shipped = agent(0, plays, temperature, beginner, level)
        policy = load_policy(shipped.path(Rules.players if players is None else players))
        style = shipped.style(policy.header.players)
    elif not path.exists():
        raise GuinoteError(f"there is no run in {source}, and no such file: check its name")
    elif level is not None:
        raise GuinoteError("only `policy` has levels: use --temperature and --beginner")
    else:
        style, policy = Style(plays, temperature, beginner), _stored(typed_path(source), players)
    policy.restyle(style)
    return policy


def _stored(source: Path, players: int | None) -> Policy:
    run = Checkpoint.read(source) if is_run(source) else None
    lacks_model = run and run.recipe.network.actor and ONNX_TENSOR not in run.arrays
    policy = _traced_again(run) if run and lacks_model else load_policy(source)
    if players not in (None, policy.header.players):
        raise GuinoteError(f"{source} is for {policy.header.players} players: drop --players")
    return policy


def _check_has_network(name: str, options: dict[str, str]) -> None:
    if is_run(path := split_fraction(name)[0]) or path.is_file():
        return
    agent = BUILT_IN.get(name.lower())
    if agent and issubclass(agent, ExpertAgent):
        raise GuinoteError(
            f"{name} is a search on top of a network, and a file holds only the network: export"
            f" {options.get('policy', 'policy')}"
        )
    if (agent and not issubclass(agent, ShippedPolicy)) or IMPORT_PATH.fullmatch(name):
        raise GuinoteError(
            f"{name} is code, with no network to export: train a copy with `guinote imitate`,"
            " and export that run"
        )


def _traced_again(run: Checkpoint) -> Policy:
    """Training could not export this actor. Its class may have been mended since."""
    require_extra("onnx", "ONNX", "torch", "onnx", "onnxscript")
    from guinote_train.exporting.onnx_model import Exporter
    from guinote_train.networks.actor_critic import stored_actor

    header = run.actor_header()
    return OnnxPolicy(header, Exporter().model(stored_actor(run), header), header.architecture)


def _halved(weights: Arrays) -> Arrays:
    if max(np.abs(each).max() for each in weights.values()) > np.finfo(np.float16).max:
        raise GuinoteError("a weight is too large for float16: drop --float16")
    return {name: each.astype(np.float16) for name, each in weights.items()}


def _write_onnx(path: Path, policy: Policy, force: bool) -> None:
    require_extra("onnx", "ONNX", "torch", "onnx", "onnxscript")
    from guinote_train.exporting.onnx_model import is_exported_model, model_of
    from guinote_train.exporting.vectors import is_vectors_file, vectors_text

    vectors = path.with_suffix(VECTORS_SUFFIX)
    with sole_writer(path):
        _check_free(path, "exported model", is_exported_model, force)
        _check_free(vectors, "file of test vectors", is_vectors_file, force)
        model = model_of(policy)
        write_atomically(vectors, vectors_text(policy).encode())
        write_atomically(path, model)


def _check_free(path: Path, kind: str, is_ours: Callable[[Path], bool], force: bool) -> None:
    if path.exists() and not (path.is_file() and is_ours(path)):
        raise GuinoteError(f"{path} exists and is no {kind}: choose another --out")
    if path.exists() and not force:
        raise GuinoteError(f"{path} exists: choose another --out, or add --force to replace it")


def _is_policy(path: Path) -> bool:
    try:
        read_policy(path)
    except GuinoteError:
        return False
    return True
