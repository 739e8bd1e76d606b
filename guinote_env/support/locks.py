"""One writer at a time for each file, by a hidden lock file that lies beside it meanwhile."""

import os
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
    with _holding(file, wait_seconds):
        yield file.with_suffix(_DRAFT)


@contextmanager
def _holding(file: Path, wait_seconds: float) -> Iterator[None]:
    from filelock import FileLock

    lock = FileLock(file, is_singleton=True)
    with lock.acquire(wait_seconds, _POLL_SECONDS):
        try:
            yield
        finally:
            for leftover in (file.with_suffix(_DRAFT), file) if lock.lock_counter == 1 else ():
                with suppress(OSError):
                    leftover.unlink()


@lru_cache(maxsize=256)
def _clear_folder(folder: Path) -> None:
    """Of what killed writers left, once for each process. The system has freed their locks."""
    for file in folder.glob(f".*{_LOCK}"):
        with suppress(OSError), _holding(file, 0):
            pass
