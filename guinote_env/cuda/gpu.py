"""One GPU, through CuPy: its memory, and launching kernels without waiting for them."""

import math
import re
import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from guinote_env.cuda.ptx import Kind, RowKernel, ptx_of
from guinote_env.support.errors import GuinoteError, brief
from guinote_env.support.extras import require_extra

_THREADS_PER_BLOCK = 64


class DeviceArray(NamedTuple):
    """Contiguous memory that the GPU can reach, whichever library owns it."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def parameters(self) -> list[int]:
        """As Numba passes an array to a kernel. The first two would name its owner."""
        axes, itemsize = range(1, len(self.shape) + 1), self.dtype.itemsize
        strides = [itemsize * math.prod(self.shape[axis:]) for axis in axes]
        return [0, 0, math.prod(self.shape), itemsize, self.address, *self.shape, *strides]


class Gpu:
    def __init__(self, index: int) -> None:
        require_extra("cuda", "the engine on a GPU", "cupy")
        try:
            import cupy

            count, reason = cupy.cuda.runtime.getDeviceCount(), ""
        except (ImportError, RuntimeError) as error:
            count, reason = 0, f" ({' '.join(str(error).split())[:200]})"
        if index >= count:
            raise GuinoteError(
                f"there is no GPU cuda:{index} here{reason}: check that `nvidia-smi` lists it,"
                " or use the device cpu"
            )
        self.cupy, self.device = cupy, cupy.cuda.Device(index)
        self._functions: dict[tuple[RowKernel, tuple[Kind, ...]], Any] = {}

    def launch(
        self,
        kernel: RowKernel,
        size: int,
        arguments: Sequence[DeviceArray | int],
        stream: int | None = None,
    ) -> None:
        """Queue `kernel(row, *arguments)` for each row, by default on CuPy's current stream."""
        kinds: list[Kind] = []
        parameters = [size]
        for each in arguments:
            kinds.append((each.dtype, len(each.shape)) if isinstance(each, DeviceArray) else None)
            parameters += each.parameters() if isinstance(each, DeviceArray) else [each]
        blocks, key = math.ceil(size / _THREADS_PER_BLOCK), (kernel, tuple(kinds))
        with (
            self.device,
            nullcontext() if stream is None else self.cupy.cuda.ExternalStream(stream),
        ):
            if key not in self._functions:
                self._functions[key] = self._load(ptx_of(*key))
            self._functions[key]((blocks,), (_THREADS_PER_BLOCK,), tuple(map(np.int64, parameters)))

    def _load(self, ptx: bytes) -> Any:
        (name,) = re.findall(rb"\.entry (\S+)\(", ptx)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "kernel.ptx")  # CuPy reads PTX only from a file
            path.write_bytes(ptx)
            try:
                return self.cupy.RawModule(path=str(path)).get_function(name.decode())
            except RuntimeError as error:
                raise GuinoteError(
                    f"the GPU's driver cannot load the engine ({error}): upgrade the driver, or"
                    " install the cuda-toolkit package of the CUDA version that `nvidia-smi` shows"
                ) from error


def gpu_index(device: object) -> int | None:
    """From a name like "cuda:1", or torch's device. None is the CPU."""
    if not (found := re.fullmatch(r"cpu|(cuda)(?::(\d{1,3}))?", str(device).lower())):
        raise GuinoteError(f"device must be 'cpu', 'cuda' or 'cuda:N', not {brief(device)}")
    return int(found[2] or 0) if found[1] else None


@cache
def find_gpu(index: int) -> Gpu:
    return Gpu(index)


def differs_from_cpu(what: str) -> GuinoteError:
    return GuinoteError(
        f"on this GPU the engine gives another {what} than on the CPU, so it cannot be trusted:"
        " use the device cpu, and report this with your versions of the driver and numba-cuda"
    )
