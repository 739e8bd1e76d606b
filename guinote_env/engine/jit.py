"""The decorator that compiles a kernel, with a disk cache that cannot go stale."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

import guinote_configs.rules

Function = TypeVar("Function", bound=Callable[..., Any])


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Takes every signed integer from another kernel as an int64.

    Numba would compile it anew for each width, and even for each constant, that it is given.
    """

    def get_call_template(self, args: Any, kws: Any) -> Any:
        widened = [numba.int64 if _is_signed(each) else each for each in args]
        return super().get_call_template(widened, kws)


def _is_signed(kind: Any) -> bool:
    return isinstance(kind, numba.types.Integer) and kind.signed


class Compiler:
    """Compiles kernels that use only code from `folder`, from `files` and from those of `base`.

    Numba checks a cached function against its own file alone, though the machine code holds
    its callees and constants too. It names the cache after the function, so a digest of all
    these sources goes into that name.
    """

    def __init__(
        self, folder: Path, base: "Compiler | None" = None, files: Sequence[Path] = ()
    ) -> None:
        digest = hashlib.sha256(base.digest.encode() if base else b"")
        for source in (*sorted(folder.rglob("*.py")), *files):
            digest.update(source.read_bytes())
        self.digest: str = digest.hexdigest()[:12]

    def __call__(self, function: Function) -> Function:
        """Compile a kernel that Python may call."""
        return self._compile(function)

    def inline(self, function: Function) -> Function:
        """Compile a small kernel into each of its callers."""
        return self._compile(function, forceinline=True)

    def merged(self, function: Function) -> Function:
        """Compile a kernel only as part of its caller.

        Each compiled kernel optimises all its callees anew, so a long chain of them starts slowly.
        """
        return self._compile(function, inline="always")

    def _compile(self, function: Function, **options: Any) -> Function:
        function.__qualname__ += f"_{self.digest}"
        compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
        if isinstance(compiled, CPUDispatcher):  # not under NUMBA_DISABLE_JIT
            compiled.__class__ = _Kernel
        return cast(Function, compiled)


kernel = Compiler(Path(__file__).parent, files=[Path(guinote_configs.rules.__file__)])
