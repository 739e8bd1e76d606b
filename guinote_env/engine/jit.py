"""The decorator that compiles a kernel, with a disk cache that cannot go stale."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher
from numba.core.typing import make_concrete_template

import guinote_configs.rules
from guinote_env.engine.caching import KernelCache
from guinote_env.engine.callees import Callee, load_callee

Function = TypeVar("Function", bound=Callable[..., Any])


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """Machine code for a call from Python, and bitcode for a call from another kernel."""

    is_linked: bool

    def enable_caching(self) -> None:
        self._cache = KernelCache(self.py_func)
        self.callees: dict[tuple[Any, ...], Callee] = {}

    @property
    def is_cached(self) -> bool:
        return self._cache.is_writable

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile it anew for each width of integer, and even for each constant.
        widened = [numba.int64 if _is_signed(each) else each for each in args]
        parameters, args = self.fold_argument_types(widened, kws)
        if args not in self.callees:
            self.callees[args] = load_callee(self, args)
        signatures = [self.callees[args].signature]
        template = make_concrete_template(self.__name__, self.__name__, signatures)
        return template, parameters, args, {}

    def get_overload(self, sig: Any) -> Any:
        return self.callees[tuple(sig)].descriptor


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

    def linked(self, function: Function) -> Function:
        """Compile a large kernel once, and let all its callers share that machine code."""
        return self._compile(function, is_linked=True)

    def _compile(self, function: Function, is_linked: bool = False, **options: Any) -> Function:
        function.__qualname__ += f"_{self.digest}"
        options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        compiled = numba.njit(**options)(function)
        if isinstance(compiled, CPUDispatcher):  # not under NUMBA_DISABLE_JIT
            compiled.__class__, compiled.is_linked = Kernel, is_linked
            compiled.enable_caching()
        return cast(Function, compiled)


kernel = Compiler(Path(__file__).parent, files=[Path(guinote_configs.rules.__file__)])
