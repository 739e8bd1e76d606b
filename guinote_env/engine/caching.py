"""Numba's disk cache, made so that a fault in it costs a compilation and no more."""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core import caching


class _ReadOnly:
    def ensure_cache_path(self) -> None:
        """A cache that was filled while an image was built can still be read."""


class _ReadOnlyChosen(_ReadOnly, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    pass


class _ReadOnlyInTree(_ReadOnly, caching.InTreeCacheLocator):  # type: ignore[misc]
    pass


class KernelFormat(caching.CompileResultCacheImpl):  # type: ignore[misc]
    # Numba takes the first folder that it can write in, and fails if there is none.
    _locator_classes = (*caching.CacheImpl._locator_classes, _ReadOnlyChosen, _ReadOnlyInTree)


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Damage inside machine code or bitcode leaves a sound pickle, and crashes the process."""

    def _save_data(self, name: str, data: Any) -> None:
        content = self._dump(data)
        super()._save_data(name, (zlib.crc32(content), content))

    def _load_data(self, name: str) -> Any:
        checksum, content = super()._load_data(name)
        return pickle.loads(content) if zlib.crc32(content) == checksum else None


class KernelCache(caching.Cache):  # type: ignore[misc]
    _impl_class = KernelFormat

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    @property
    def is_writable(self) -> bool:
        return not isinstance(self._impl.locator, _ReadOnly)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            try:
                self.flush()
            except OSError:
                self.disable()
            return None
        # Two processes that save at once may give one file's name to two signatures.
        return found if found and found.signature.args == tuple(sig) else None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)
