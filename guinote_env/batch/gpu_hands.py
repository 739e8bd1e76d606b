"""A batch's hands in a GPU's memory. Stepping them only queues work, and never waits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guinote_env.batch.cpu_hands import Modes, check_actions, read_actions, refuse_illegal
from guinote_env.cuda.gpu import DeviceArray, find_gpu
from guinote_env.engine import gpu_rows as kernels
from guinote_env.engine.state import NONE, STATE, Ints, States
from guinote_env.support.errors import GuinoteError
from guinote_env.support.memory import in_words

_DLPACK_CUDA = 2


class GpuHands:
    def __init__(self, modes: Modes, index: int) -> None:
        self._modes, self._index = modes, index
        self._gpu = find_gpu(index)
        self._cupy = self._gpu.cupy

    def __getstate__(self) -> tuple[Any, ...]:
        return self._modes, self._index, self.read()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        modes, index, (states, keys) = state
        GpuHands.__init__(self, modes, index)
        self.write(states, keys)

    def check_memory(self, needed: int, what: str, fix: str) -> None:
        """Asking the driver what is free is too slow for every step, so `empty` reports a lack."""

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Any:
        try:
            with self._gpu.device:
                return self._cupy.empty(shape, dtype)
        except MemoryError:
            size = in_words(int(np.prod(shape)) * np.dtype(dtype).itemsize)
            raise GuinoteError(f"the GPU has no {size} free: lower the batch's size") from None

    def read(self) -> tuple[States, Ints]:
        self.check()
        return self._host_states(), self._keys.get()

    def write(self, states: States, keys: Ints) -> None:
        self._states, self._keys = self._copied(states.view(np.uint8)), self._copied(keys)
        self._legal = self._copied(states["legal"].copy())
        self._clear_refusals()

    def owns(self, array: Any) -> bool:
        is_here = isinstance(array, self._cupy.ndarray) and array.device == self._gpu.device
        return is_here and array.flags.c_contiguous and array.data.ptr % 8 == 0

    def host_array(self, array: ArrayLike) -> NDArray[Any]:
        return self._cupy.from_dlpack(array).get() if _is_on_a_gpu(array) else np.asarray(array)

    def accept(self, actions: ArrayLike, rows: Ints | None) -> Any:
        with self._gpu.device:
            if rows is None:
                numbers, legal = self._read_actions(actions, len(self._legal)), self._legal
            else:
                given, chosen = self._read_actions(actions, len(rows)), self._copied(rows)
                numbers = self._cupy.full_like(self._legal, NONE)
                legal = self._cupy.zeros_like(self._legal)
                numbers[chosen], legal[chosen] = given, self._legal[chosen]
        self._raise_if_refused()
        host_flag = DeviceArray(self._host_flag.ctypes.data, (1,), self._host_flag.dtype)
        arrays = map(_described, (legal, numbers, *self._refused, self._flags))
        self._gpu.launch(kernels.check_row, len(legal), [*arrays, host_flag])
        return numbers

    def check(self) -> None:
        self._gpu.device.synchronize()
        self._raise_if_refused()

    def step(self, actions: Any, out: Sequence[Any]) -> None:
        *always, state, history = out
        arguments: list[DeviceArray | int] = [
            _absent(1, np.int64) if actions is None else _described(actions),
            _described(self._flags),
            DeviceArray(self._states.data.ptr, self._legal.shape, STATE),
            *(_described(self._keys), _described(self._legal), *self._modes),
            *map(_described, always),
            _absent(2, np.int8) if state is None else _described(state),
            _absent(3, np.int8) if history is None else _described(history),
        ]
        self._gpu.launch(kernels.step_checked_row, len(self._legal), arguments)

    def random_actions(self, key: int) -> Any:
        actions = self.empty(self._legal.shape, np.int64)
        arguments = _described(self._legal), key, _described(actions)
        self._gpu.launch(kernels.pick_row, len(actions), arguments)
        return actions

    def _read_actions(self, actions: ArrayLike, size: int) -> Any:
        if not _is_on_a_gpu(actions):
            return self._copied(read_actions(actions, size))
        numbers = self._cupy.from_dlpack(actions)
        check_actions(numbers, size)
        if numbers.device != self._gpu.device:
            raise GuinoteError(f"the actions are on another GPU: move them to cuda:{self._index}")
        return self._cupy.ascontiguousarray(numbers, np.int64)

    def _raise_if_refused(self) -> None:
        if self._host_flag[0]:
            self._gpu.device.synchronize()
            legal, actions = (each.get() for each in self._refused)
            self._clear_refusals()
            refuse_illegal(self._host_states(), legal, actions)

    def _clear_refusals(self) -> None:
        self._refused = [self._copied(np.zeros(len(self._legal), np.int64)) for _ in range(2)]
        self._flags = self._copied(np.zeros(2, np.int64))
        # A kernel can write to pinned memory, so the host learns of a fault without asking.
        self._host_flag = np.ndarray(1, np.int64, self._cupy.cuda.alloc_pinned_memory(8))
        self._host_flag[0] = 0

    def _host_states(self) -> States:
        return self._states.get().view(STATE)

    def _copied(self, array: NDArray[Any]) -> Any:
        copy = self.empty(array.shape, array.dtype)
        with self._gpu.device:
            copy.set(array)
        return copy


def _is_on_a_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] == _DLPACK_CUDA


def _described(array: Any) -> DeviceArray:
    return DeviceArray(array.data.ptr, array.shape, array.dtype)


def _absent(axes: int, dtype: Any) -> DeviceArray:
    return DeviceArray(0, (0,) * axes, np.dtype(dtype))
