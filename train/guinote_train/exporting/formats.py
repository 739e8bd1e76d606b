"""From a run or a policy file to a policy file or an ONNX model."""

import os
from collections.abc import Callable
from pathlib import Path

from guinote_agents.policy.agent import CompiledPolicy
from guinote_agents.policy.file import PolicyHeader, read_policy, write_policy
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_agents.policy.tensor_file import Arrays
from guinote_agents.specs import BUILT_IN
from guinote_env import GuinoteError, Rules
from guinote_env.support.errors import one_of
from guinote_env.support.extras import require_extra
from guinote_env.support.files import write_atomically
from guinote_train.runs.checkpoint import Checkpoint, is_run

FORMATS = ("safetensors", "onnx")
VECTORS_SUFFIX = ".vectors.jsonl"


def export(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    format: str | None = None,
    players: int | None = None,
    sample: bool = False,
    force: bool = False,
) -> Path:
    """Write the actor of a run's last checkpoint, a policy file, or "policy" for so many `players`.

    The format is "onnx" by default if `out` ends so. With `sample` the policy draws its actions
    at random. `force` lets it replace an earlier export, and never any other file.
    """
    path = Path(out)
    format = format or ("onnx" if path.suffix.lower() == ".onnx" else "safetensors")
    header, weights = _read(Path(run), players)
    if sample:
        header = header.model_copy(update={"plays": "sample"})
    if one_of("format", format.lower(), FORMATS) == "onnx":
        _write_onnx(path, header, weights, force)
    else:
        _check_free(path, "policy file", _is_policy, force)
        write_policy(path, header, weights)
    return path


def _read(source: Path, players: int | None) -> tuple[PolicyHeader, Arrays]:
    if not source.exists():
        if BUILT_IN.get(str(source).lower()) is not ShippedPolicy:
            raise GuinoteError(f"there is no run in {source}, and no such file: check its name")
        source = ShippedPolicy().path(Rules.players if players is None else players)
    is_policy = source.is_file() and not is_run(source)
    header, weights = read_policy(source) if is_policy else Checkpoint.read(source).policy()
    if players not in (None, header.players):
        raise GuinoteError(f"{source} is for {header.players} players: drop --players")
    return header, weights


def _write_onnx(path: Path, header: PolicyHeader, weights: Arrays, force: bool) -> None:
    require_extra("onnx", "ONNX", "torch", "onnx", "onnxscript")
    from guinote_train.exporting.onnx_model import is_exported_model, onnx_bytes
    from guinote_train.exporting.vectors import is_vectors_file, vectors_text

    vectors = path.with_suffix(VECTORS_SUFFIX)
    _check_free(path, "exported model", is_exported_model, force)
    _check_free(vectors, "file of test vectors", is_vectors_file, force)
    model = onnx_bytes(header, weights)
    write_atomically(vectors, vectors_text(CompiledPolicy(header, weights, str(path))).encode())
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
