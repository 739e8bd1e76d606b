"""Writing files so that nothing is lost, and reading text as people save it."""

import codecs
import io
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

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


def text_lines(stream: BinaryIO, limit: int) -> Iterator[tuple[int, str | None]]:
    """Each line that is not blank, with its number. None stands for one over `limit` characters."""
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    is_wide = buffered.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding, errors = ("utf-16", "replace") if is_wide else ("utf-8", "surrogateescape")
    text, number = io.TextIOWrapper(buffered, encoding, errors), 0
    while line := text.readline(limit + 1):
        number += 1
        if len(line.rstrip("\n")) > limit:
            yield number, None
            while line and not line.endswith("\n"):
                line = text.readline(limit)
        elif line := _mended(line).strip().lstrip("\N{BOM}"):
            yield number, line


def _mended(line: str) -> str:
    """What is not UTF-8 was most likely saved by Windows."""
    try:
        line.encode()
    except UnicodeError:
        return line.encode(errors="surrogateescape").decode("cp1252", "replace")
    return line
