"""Writing files so that nothing is lost, and reading text as people save it."""

import io
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import webencodings

from guinote_env.support.errors import GuinoteError, WrongArgument, brief
from guinote_env.support.locks import locked

Where: TypeAlias = str | os.PathLike[str]

FOLDER_LOCK = ".lock"
_WAIT_SECONDS = 10.0  # for another program to let go of a file
_ENCODINGS = ("utf-8", "windows-1252", "latin-1")
_TAKEN = "another process is writing it: wait for that, or choose another file"


def typed_path(text: Where) -> Path:
    """A path where no shell has expanded `~`. Pathlib raises for an unknown user."""
    if not isinstance(text, str | os.PathLike) or "\0" in str(text):
        raise WrongArgument(f"expected the path of a file or folder, not {brief(text)}")
    return Path(os.path.expanduser(text))  # noqa: PTH111


@contextmanager
def blaming(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GuinoteError(f"cannot {verb} {path}: {error.strerror or error}") from error


@contextmanager
def sole_writer(path: Path, wait_seconds: float = 0.1) -> Iterator[Path]:
    """Keep other writers away until the file is written. Gives the name for its draft."""
    with ExitStack() as stack:
        with blaming("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft = stack.enter_context(locked(path, wait_seconds))
            except TimeoutError:
                raise OSError(_TAKEN) from None
        yield draft


@contextmanager
def sole_user(folder: Path, if_taken: str, mode: int = 0o777) -> Iterator[None]:
    """Make a folder, and hold a lock on it that the system frees however this process ends."""
    import filelock

    with ExitStack() as stack:
        with blaming("write in", folder):
            folder.mkdir(mode, parents=True, exist_ok=True)
            try:
                stack.enter_context(filelock.FileLock(folder / FOLDER_LOCK, blocking=False))
            except filelock.Timeout:
                raise GuinoteError(if_taken) from None
        yield


@contextmanager
def atomic_writer(path: Path) -> Iterator[Callable[[bytes], None]]:
    """Leave the old file or the whole new one, whenever the process or the machine dies."""

    def write(content: bytes) -> None:
        with blaming("write", path):
            file.write(content)

    with sole_writer(path, _WAIT_SECONDS) as draft:
        with blaming("write", path):
            draft.unlink(missing_ok=True)  # a killed writer's
            file = draft.open("xb")
        try:
            yield write
            with blaming("write", path):
                file.flush()
                os.fsync(file.fileno())
                file.close()
                _replace(draft, path)
        finally:
            file.raw.close()


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while any program has the file open, and most do only for a moment."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if time.monotonic() > deadline:
                raise GuinoteError(
                    f"cannot replace {path} ({error.strerror}): close the program that has it"
                    " open, or choose another file"
                ) from error
            time.sleep(0.05)


def write_atomically(path: Path, content: bytes) -> None:
    with atomic_writer(path) as write:
        write(content)


def append_lines(path: Path, content: bytes) -> None:
    """Add all of them or none, even on a full disk. Several processes may share the file."""
    with sole_writer(path, _WAIT_SECONDS), blaming("write", path), path.open("a+b", 0) as file:
        length = file.tell()
        file.seek(max(0, length - 1))
        if file.read(1) not in (b"", b"\n"):  # as some editors leave it
            content = b"\n" + content
        try:
            while content:
                content = content[file.write(content) :]
        except BaseException:
            file.truncate(length)
            raise


def check_writable(path: Path, *endings: str) -> None:
    """Before long work whose result goes there. `endings` keep a slip from replacing a policy."""
    if endings and path.suffix.lower() not in endings:
        raise GuinoteError(f"cannot write {path}: end its name in {' or '.join(endings)}")
    with blaming("write", path):
        folder = next((each for each in path.absolute().parents if each.exists()), path)
        is_writable = not path.is_dir() and folder.is_dir() and os.access(folder, os.W_OK)
    if not is_writable:
        raise GuinoteError(f"cannot write {path}: name a file in a folder that you may write in")


def decoded(content: bytes) -> str:
    """A small file's text, without the spaces around its lines."""
    lines = dict(text_lines([content], len(content)))
    return "\n".join(lines.get(number) or "" for number in range(1, max(lines, default=0) + 1))


def text_lines(chunks: Iterable[bytes], limit: int) -> Iterator[tuple[int, str | None]]:
    """Each line that is not blank, with its number. None stands for one over `limit` characters.

    It may be in UTF-8, UTF-16 or Windows-1252, with any kind of line end.
    """
    line_ends, number, line = io.IncrementalNewlineDecoder(None, translate=True), 1, ""
    for text in map(line_ends.decode, chain(_without_utf16(chunks), "\n")):
        for piece in io.StringIO(text):
            if len(line) <= limit:
                line += piece.removesuffix("\n")
                if len(line) > limit:
                    yield number, None
            if piece.endswith("\n"):
                if len(line) <= limit and (line := _decoded_line(line)):
                    yield number, line
                number, line = number + 1, ""


def _without_utf16(chunks: Iterable[bytes]) -> Iterator[str]:
    """Only so that a stream can be cut into lines: UTF-16 writes their ends as two bytes."""
    try:
        yield from webencodings.iter_decode(chunks, "utf-8", errors="surrogateescape")[0]
    except UnicodeDecodeError:
        raise GuinoteError("its UTF-16 text is truncated or damaged: get a new copy") from None


def _decoded_line(line: str) -> str:
    """Each by itself, since files that were joined may differ, and have a BOM at each joint."""
    from bs4 import UnicodeDammit

    content = f"{line}\n".encode(errors="surrogateescape")
    return (UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup or "").strip()
