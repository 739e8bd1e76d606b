"""Writing files so that nothing is lost, and reading text as people save it."""

import codecs
import io
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import webencodings

from guinote_env.support.errors import GuinoteError

Where: TypeAlias = str | os.PathLike[str]


def typed_path(text: Where) -> Path:
    """A path where no shell has expanded `~`. Pathlib raises for an unknown user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


@contextmanager
def blaming(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GuinoteError(f"cannot {verb} {path}: {error.strerror or error}") from error


@contextmanager
def atomic_writer(path: Path) -> Iterator[Callable[[bytes], None]]:
    """Leave the old file or the whole new one, whenever the process or the machine dies."""
    draft = path.parent / f".{path.name[:64]}.{secrets.token_hex(4)}.tmp"
    with blaming("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("wb")

    def write(content: bytes) -> None:
        with blaming("write", path):
            file.write(content)

    try:
        yield write
        with blaming("write", path):
            file.flush()
            os.fsync(file.fileno())
            file.close()
            draft.replace(path)
    finally:
        file.raw.close()
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with atomic_writer(path) as write:
        write(content)


def check_writable(path: Path, *endings: str) -> None:
    """Before long work whose result goes there. `endings` keep a slip from replacing a policy."""
    if endings and path.suffix.lower() not in endings:
        raise GuinoteError(f"cannot write {path}: end its name in {' or '.join(endings)}")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise GuinoteError(f"cannot write {path}: name a file in a folder that you may write in")


def _as_windows(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("guinote.windows", _as_windows)


def decoded(chunks: Iterable[bytes]) -> Iterator[str]:
    """Text as editors save it: in UTF-8, UTF-16 or Windows-1252, with any kind of line end."""
    texts, _ = webencodings.iter_decode(chunks, "utf-8", errors="guinote.windows")
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(line_ends.decode, texts)
    yield line_ends.decode("", final=True)


def text_lines(stream: BinaryIO, limit: int) -> Iterator[tuple[int, str | None]]:
    """Each line that is not blank, with its number. None stands for one over `limit` characters."""
    number, line = 1, ""
    for text in chain(decoded(iter(stream.read1, b"")), "\n"):  # type: ignore[attr-defined]
        for piece in io.StringIO(text):
            if len(line) <= limit:
                line += piece.removesuffix("\n")
                if len(line) > limit:
                    yield number, None
            if piece.endswith("\n"):
                # Files that were joined have a BOM at each joint.
                if len(line) <= limit and (line := line.strip().lstrip("\N{BOM}")):
                    yield number, line
                number, line = number + 1, ""
