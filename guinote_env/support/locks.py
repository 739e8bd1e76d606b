"""One writer at a time for each file, by a hidden lock file that lies beside it meanwhile."""

import errno
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

_LOCK, _DRAFT = ".guinote-lock", ".guinote-draft"
_POLL_SECONDS = 0.002


@contextmanager
def locked(path: Path, wait_seconds: float) -> Iterator[Path]:
    """Gives the name for a draft. It may be nested, and raises TimeoutError."""
    checksum = zlib.crc32(os.fsencode(path.name))  # since a long name is cut
    file = path.absolute().parent / f".{path.name[:48]}.{checksum:08x}{_LOCK}"
    _clear_folder(file.parent)
    with _holding(file, wait_seconds) as draft:
        yield draft


@contextmanager
def _holding(file: Path, wait_seconds: float) -> Iterator[Path]:
    from filelock import FileLock

    lock, draft = FileLock(file, is_singleton=True), file.with_suffix(_DRAFT)
    try:
        lock.acquire(wait_seconds, _POLL_SECONDS)
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.ENOTSUP):
            raise
        # Some network file systems refuse locks, and must still be written to.
        draft = file.with_suffix(f".{secrets.token_hex(4)}{_DRAFT}")
    try:
        yield draft
    finally:
        for leftover in (draft, file) if lock.lock_counter <= 1 else ():
            with suppress(OSError):
                leftover.unlink()
        lock.release()


@lru_cache(maxsize=256)
def _clear_folder(folder: Path) -> None:
    """Of what killed writers left, once for each process. The system has freed their locks."""
    for file in folder.glob(f".*{_LOCK}"):
        with suppress(OSError), _holding(file, 0):
            pass
