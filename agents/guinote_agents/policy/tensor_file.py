"""Safetensors files with a JSON header, written atomically and read with suspicion."""

import hashlib
import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from guinote_env import GuinoteError
from guinote_env.support.errors import brief
from guinote_env.support.files import Where, blaming, write_atomically

Arrays: TypeAlias = dict[str, NDArray[Any]]

MAX_BYTES = 2**31
MAX_HEADER_BYTES = 2**20
HEADER_KEY = "guinote"
_FIXES = {
    "policy": "a policy file is made by `guinote export`",
    "onnx": "an ONNX policy is made by `guinote export`",
    "checkpoint": "a checkpoint is made by `guinote train`",
    "weights": "a run's kept actor is made by `guinote train`, and named like RUN@0.5",
    "evaluation": "an evaluation's checkpoint starts as a path that does not exist yet",
}


def release() -> str:
    return version("guinote")


def kind_of(path: Path) -> str | None:
    """What a file says it is, like "checkpoint"."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return json.loads(file.metadata()[HEADER_KEY])["format"].removeprefix("guinote-")
    except Exception:  # whoever then reads the file says what is wrong with it
        return None


def digest_of(arrays: Mapping[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()


def file_digest(path: Path) -> str:
    """Its SHA-256."""
    with blaming("read", path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_tensors(
    path: Path, kind: str, format_version: int, header: Mapping[str, Any], arrays: Arrays
) -> None:
    stamp = {"format": f"guinote-{kind}", "format_version": format_version}
    text = json.dumps({**stamp, **header, "tensors_sha256": digest_of(arrays)})
    content = safetensors.numpy.save(arrays, {HEADER_KEY: text})
    if len(content) > MAX_BYTES or _header_size(content) > MAX_HEADER_BYTES:
        raise GuinoteError(
            f"cannot write {path}, as it could not be read back: such a file holds up to"
            f" {MAX_BYTES:,} bytes, and a header of 1 MiB. Use a smaller network"
        )
    write_atomically(path, content)


def _header_size(start: bytes) -> int:
    return int.from_bytes(start[:8], "little")


def read_tensors(path: Path, kind: str, format_version: int) -> tuple[dict[str, Any], Arrays]:
    """The header and the arrays of a file of this kind, up to this version of its format."""
    try:
        _check_size(path, kind)
        with safetensors.safe_open(path, "numpy") as file:
            header = header_in(path, kind, format_version, file.metadata() or {})
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except OSError as error:
        raise GuinoteError(f"cannot read {path}: {error.strerror or error}") from error
    except (safetensors.SafetensorError, TypeError) as error:
        raise damaged(path, kind, str(error)) from error
    if header.pop("tensors_sha256", None) != digest_of(arrays):
        raise damaged(path, kind, "its checksum is wrong")
    return header, arrays


def damaged(path: Where, kind: str, detail: str) -> GuinoteError:
    return GuinoteError(
        f"{path} is truncated or damaged ({detail}): get a new copy; {_FIXES[kind]}"
    )


def foreign(path: Where, kind: str, what: str) -> GuinoteError:
    return GuinoteError(f"{path} is not a Guiñote {kind} file ({what}): {_FIXES[kind]}")


def _check_size(path: Path, kind: str) -> None:
    size = path.stat().st_size
    if not path.is_file():
        raise foreign(path, kind, "it is a folder" if path.is_dir() else "it is no plain file")
    if size > MAX_BYTES:
        raise foreign(path, kind, f"it is over the limit of {MAX_BYTES:,} bytes")
    with path.open("rb") as file:
        start = file.read(9)
    if len(start) < 9:
        raise damaged(path, kind, f"it has only {size} bytes")
    if start[8:] != b"{" or _header_size(start) > MAX_HEADER_BYTES:
        raise foreign(path, kind, "it has no safetensors header of up to 1 MiB")


def header_in(
    path: Where, kind: str, format_version: int, metadata: Mapping[str, str]
) -> dict[str, Any]:
    """From the metadata of a safetensors file or an ONNX model."""
    if len(metadata.get(HEADER_KEY, "")) > MAX_HEADER_BYTES:
        raise foreign(path, kind, "its header is over 1 MiB")
    try:
        header = json.loads(metadata[HEADER_KEY])
        found_format, found_version = header.pop("format"), header.pop("format_version")
    except (KeyError, ValueError, TypeError, AttributeError, RecursionError):
        raise foreign(path, kind, "it has no Guiñote header") from None
    if found_format != f"guinote-{kind}":
        raise foreign(path, kind, f"its format is {brief(found_format)}")
    if found_version not in range(1, format_version + 1):
        raise GuinoteError(
            f"{path} has format version {brief(found_version)}, and this release reads up to"
            f" {format_version}: upgrade guinote"
        )
    return header
