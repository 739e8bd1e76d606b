"""One writer at a time for each file, by a hidden lock file that lies beside it meanwhile.

The system frees a lock however its process ends, which tells a dead writer's draft from a live one.
"""

import errno
import glob
import os
import secrets
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

_SUFFIX = ".guinote-lock"
_POLL_SECONDS = 0.002
_held: ContextVar[tuple[Path, ...]] = ContextVar("held", default=())


def new_draft(path: Path) -> Path:
    """A name to write under while holding the lock of `path`."""
    return _lock_of(path).with_suffix(f".{secrets.token_hex(4)}.tmp")


@contextmanager
def locked(path: Path, wait_seconds: float) -> Iterator[None]:
    """Raises BlockingIOError if another writer keeps the file for longer. It may be nested."""
    lock = _lock_of(path)
    if lock in _held.get():
        yield
        return
    _clear_folder(lock.parent)
    deadline = time.monotonic() + wait_seconds
    while (file := _try_lock(lock)) is None:
        if time.monotonic() > deadline:
            raise BlockingIOError(
                errno.EAGAIN, "another process is writing it: wait for that, or choose another file"
            )
        time.sleep(_POLL_SECONDS)
    token = _held.set((*_held.get(), lock))
    try:
        yield
    finally:
        _release(lock, file)
        _held.reset(token)


def _lock_of(path: Path) -> Path:
    checksum = zlib.crc32(os.fsencode(path.name))  # since a long name is cut
    return path.absolute().parent / f".{path.name[:48]}.{checksum:08x}{_SUFFIX}"


def _try_lock(lock: Path) -> BinaryIO | None:
    """The open lock file, or None if it is taken. A killed holder's drafts are deleted."""
    from filelock import lock_descriptor

    file = lock.open("ab", buffering=0)
    try:
        is_ours = lock_descriptor(file.fileno(), blocking=False)
    except OSError:
        return file  # some network file systems have no locks, and must still be written to
    with suppress(OSError):
        # Its last holder may have deleted it since it was opened.
        if is_ours and os.path.samestat(found := os.fstat(file.fileno()), lock.stat()):
            if found.st_size:
                _delete_drafts(lock)
            with suppress(OSError):  # a full disk
                file.write(b"\n")  # tells the next holder that this one never let go
            return file
    file.close()
    return None


def _delete_drafts(lock: Path) -> None:
    for draft in lock.parent.glob(f"{glob.escape(lock.stem)}.*.tmp"):
        with suppress(OSError):
            draft.unlink()


def _release(lock: Path, file: BinaryIO) -> None:
    if os.name == "nt":  # which deletes no open file, and so none that another has locked
        file.close()
    with file, suppress(OSError):
        lock.unlink()


@lru_cache(maxsize=256)
def _clear_folder(folder: Path) -> None:
    """Of what killed writers left, once for each process."""
    for lock in folder.glob(f".*{_SUFFIX}"):
        with suppress(OSError):
            if file := _try_lock(lock):
                _release(lock, file)
