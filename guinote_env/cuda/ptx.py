"""A kernel of one row as PTX, the GPU's portable assembly. Compiling it needs no GPU."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias
from unittest.mock import patch

import numba
import numpy as np

from guinote_env.support.errors import GuinoteError
from guinote_env.support.extras import require_extra
from guinote_env.support.files import write_atomically

RowKernel: TypeAlias = Callable[..., None]  # its first argument is the row
# An array's type and number of axes, or None for a whole number.
Kind: TypeAlias = tuple[np.dtype[Any], int] | None

_OLDEST_GPU = (7, 5)  # the driver translates its PTX for any later one


def ptx_of(kernel: RowKernel, kinds: tuple[Kind, ...]) -> bytes:
    """From beside the kernel's machine code for the CPU, or else compiled and kept there."""
    # A kernel's name ends in a digest of all the sources that it may use.
    signature = hashlib.sha256(repr(kinds).encode() + Path(__file__).read_bytes()).hexdigest()[:12]
    folder = Path(kernel.stats.cache_path)  # type: ignore[attr-defined]
    path = folder / f"{kernel.__qualname__}-{signature}.ptx"
    with suppress(OSError):
        checksum, _, ptx = path.read_bytes().partition(b"\n")
        if checksum == _checksum(ptx):
            return ptx
    ptx = compile_ptx(kernel, kinds).encode()
    with suppress(GuinoteError):  # a folder that cannot be written costs only the next compilation
        write_atomically(path, _checksum(ptx) + b"\n" + ptx)
    return ptx


def compile_ptx(kernel: RowKernel, kinds: tuple[Kind, ...]) -> str:
    """Numba compiles each of the CPU's kernels that this one calls again, for the GPU."""
    require_extra("cuda", "compiling for a GPU", "numba_cuda")
    from numba import cuda

    def each_row(size: int, arguments: tuple[Any, ...]) -> None:
        row = cuda.grid(1)
        if row < size:
            kernel(row, *arguments)

    types = [
        numba.types.Array(numba.from_dtype(kind[0]), kind[1], "C") if kind else numba.int64
        for kind in kinds
    ]
    signature = numba.void(numba.int64, numba.types.Tuple(types))
    # For those callees Numba asks the driver which GPU there is, and there may be none.
    gpu = SimpleNamespace(compute_capability=_OLDEST_GPU)
    with patch.object(cuda.dispatcher, "get_current_device", return_value=gpu):
        return cuda.compile_ptx(each_row, signature, cc=_OLDEST_GPU)[0]


def _checksum(ptx: bytes) -> bytes:
    return b"// " + hashlib.sha256(ptx).hexdigest().encode()
