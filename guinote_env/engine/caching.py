"""Numba's disk cache, made so that a fault in it costs a compilation and no more."""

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


class KernelCache(caching.Cache):  # type: ignore[misc]
    _impl_class = KernelFormat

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
