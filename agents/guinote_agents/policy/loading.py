"""From a path to a policy: a policy file, an ONNX model, a run, or `RUN@0.5`."""

import hashlib
import os
import re
from pathlib import Path

from guinote_agents.policy.agent import CompiledPolicy, Policy
from guinote_agents.policy.file import PolicyHeader, read_policy
from guinote_agents.policy.onnx import OnnxPolicy, is_onnx, read_header, read_model
from guinote_agents.policy.runs import Run, Snapshot, is_run
from guinote_agents.policy.style import Style
from guinote_agents.policy.tensor_file import Arrays, digest_of
from guinote_env import GuinoteError
from guinote_env.support.errors import brief
from guinote_env.support.files import Where, blaming, typed_path


def load_policy(
    source: Where,
    seed: int | None = None,
    plays: str | None = None,
    temperature: float | None = None,
    beginner: bool | None = None,
) -> Policy:
    """A file's content tells its kind. The options override its header."""
    style, policy = Style(plays, temperature, beginner), _load_as_stored(source, seed)
    policy.restyle(style)
    return policy


def _load_as_stored(source: Where, seed: int | None) -> Policy:
    path, fraction = split_fraction(source)
    if is_run(path):
        run = Run(path)
        if fraction is None:
            return load_actor(run, run.last, str(path), seed)
        return load_actor(run, run.at(_read_fraction(fraction)), f"{path}@{fraction}", seed)
    if fraction is not None or os.path.isdir(path):  # noqa: PTH112 (this one never raises)
        raise GuinoteError(f"there is no run in {path}: give the --out folder of `guinote train`")
    return _policy(*_read_file(path), str(path), seed)


def load_actor(
    run: Run, snapshot: Snapshot, name: str, seed: int | None = None, plays: str | None = None
) -> Policy:
    if snapshot.steps != run.last.steps:
        header, network, digest = _read_file(run.kept_path(snapshot))
    else:
        header, network = run.last_actor()
        digest = _sha256(network) if isinstance(network, bytes) else digest_of(network)
    policy = _policy(header, network, digest, name, seed)
    policy.restyle(Style(plays))
    policy.is_from_run = True
    return policy


def split_fraction(source: Where) -> tuple[Path, str | None]:
    """`runs/a@0.5` as the path and "0.5". A name that exists with its @ stays whole."""
    path = typed_path(source)
    head, _, tail = os.fspath(path).rpartition("@")
    is_suffix = head and not set(tail) & set("+/\\")
    if not is_suffix or os.path.exists(path) or not os.path.exists(head):  # noqa: PTH110
        return path, None
    return Path(head), tail


def _read_fraction(text: str) -> float:
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text) or float(text) > 1:
        raise GuinoteError(
            f"after a run's @ comes a fraction from 0 to 1, like 0.5, not {brief(text)}"
        )
    return float(text)


def _read_file(path: Path) -> tuple[PolicyHeader, Arrays | bytes, str]:
    if is_onnx(path):
        model = read_model(path)
        return read_header(path, model), model, _sha256(model)
    header, weights = read_policy(path)
    with blaming("read", path):
        return header, weights, _sha256(path.read_bytes())


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _policy(
    header: PolicyHeader, network: Arrays | bytes, digest: str, name: str, seed: int | None
) -> Policy:
    policy = (
        OnnxPolicy(header, network, name, seed)
        if isinstance(network, bytes)
        else CompiledPolicy(header, network, name, seed)
    )
    policy.digests = {name: digest}
    return policy
