"""From a path to a policy: a policy file, an ONNX model, a run, or `RUN@0.5`."""

import os
import pkgutil
import re
from hashlib import sha256
from pathlib import Path

from guinote_agents.policy.agent import CompiledPolicy, Policy
from guinote_agents.policy.migration import weights_digest
from guinote_agents.policy.onnx import OnnxPolicy
from guinote_agents.policy.runs import Actor, Run, Snapshot, is_run, read_actor
from guinote_agents.policy.style import Style
from guinote_agents.policy.tensor_file import digest_of, file_digest
from guinote_env import GuinoteError
from guinote_env.support.errors import brief
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, typed_path

# Only the trainer imports torch, and this package lies below it.
_TORCH_LOADER = "guinote_train.networks.agent:run_policy"


def load_policy(
    source: Where,
    seed: int | None = None,
    plays: str | None = None,
    temperature: float | None = None,
    beginner: bool | None = None,
    name: str | None = None,
) -> Policy:
    """A file's content tells its kind. The options override its header.

    `name` is a spec for the file or the run.
    """
    style, policy = Style(plays, temperature, beginner), _load_as_stored(source, seed, name)
    policy.restyle(style)
    return policy


def _load_as_stored(source: Where, seed: int | None, name: str | None) -> Policy:
    path, fraction = split_fraction(source)
    name = name or str(path)
    if is_run(path) or fraction is not None or os.path.isdir(path):  # noqa: PTH112 (never raises)
        run = Run(path, name)
        if fraction is None:
            return load_actor(run, run.last, name, seed)
        return load_actor(run, run.at(_read_fraction(fraction)), f"{name}@{fraction}", seed)
    policy = _without_torch(read_actor(path), name, seed)
    policy.digests = {name: file_digest(path)}
    return policy


def load_actor(
    run: Run, snapshot: Snapshot, name: str, seed: int | None = None, plays: str | None = None
) -> Policy:
    if snapshot.steps != run.last.steps:
        (header, network), digest = run.kept_actor(snapshot)
    else:
        header, network = run.last_actor()
        of_weights = weights_digest if header.is_built_in else digest_of
        digest = sha256(network).hexdigest() if isinstance(network, bytes) else of_weights(network)
    if header.is_built_in or isinstance(network, bytes):
        policy = _without_torch((header, network), name, seed)
    else:
        require_extra("train", f"{name} has no ONNX model, so playing it", "torch")
        policy = pkgutil.resolve_name(_TORCH_LOADER)(run.path, header, network, name)
        policy.reset(seed)
    policy.digests, policy.is_from_run = {name: digest}, True
    policy.restyle(Style(plays))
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


def _without_torch(actor: Actor, name: str, seed: int | None) -> Policy:
    header, network = actor
    if isinstance(network, bytes):
        return OnnxPolicy(header, network, name, seed)
    return CompiledPolicy(header, network, name, seed)
