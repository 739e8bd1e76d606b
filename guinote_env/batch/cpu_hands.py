"""A batch's hands in the CPU's memory. `GpuHands` has the same methods."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guinote_env.engine import rows as kernels
from guinote_env.engine.state import NONE, Ints, States
from guinote_env.support.errors import GuinoteError
from guinote_env.support.memory import check_memory
from guinote_env.support.threads import run_shared
from guinote_env.text.refusal import refusal

_NO_ACTIONS = np.empty(0, np.int64)
_NO_STATE, _NO_HISTORY = np.empty((0, 0), np.int8), np.empty((0, 0, 0), np.int8)


class Modes(NamedTuple):
    skip_forced: bool
    autoreset: bool
    reward_points: bool


def read_actions(actions: ArrayLike, size: int) -> Ints:
    try:
        numbers = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError) as error:  # ragged, or a tensor on a GPU
        raise GuinoteError(f"actions must be an array of {size} whole numbers: {error}") from None
    check_actions(numbers, size)
    return np.require(numbers, np.int64, ["C", "W"])


def check_actions(numbers: NDArray[Any], size: int) -> None:
    if numbers.shape != (size,) or numbers.dtype.kind not in "iu":
        raise GuinoteError(
            f"actions must be {size} whole numbers, one for each hand,"
            f" not {numbers.dtype} of shape {numbers.shape}"
        )


def refuse_illegal(states: States, legal: Ints, actions: Ints) -> None:
    row = kernels.first_illegal(legal, actions)
    if row != NONE:
        raise refusal(states, row, int(actions[row]), f"hand {row}: ")


class CpuHands:
    check_memory = staticmethod(check_memory)
    empty = staticmethod(np.empty)

    def __init__(self, modes: Modes, threads: int) -> None:
        self._modes, self._threads = modes, threads

    def read(self) -> tuple[States, Ints]:
        """The states, and the keys of their deals. After changing them, call `write`."""
        return self._states, self._keys

    def write(self, states: States, keys: Ints) -> None:
        self._states, self._keys = states, keys
        # Beside the states, so that checking and drawing actions need not walk through them.
        self._legal = states["legal"].copy()

    def owns(self, array: object) -> bool:
        """Whether a kernel can write into it."""
        return isinstance(array, np.ndarray) and array.flags.carray

    def host_array(self, array: ArrayLike) -> NDArray[Any]:
        return np.asarray(array)

    def accept(self, actions: ArrayLike, rows: Ints | None) -> Ints:
        """An action for every hand: NONE for those that are not among the `rows`."""
        if rows is None:
            numbers, legal = read_actions(actions, len(self._legal)), self._legal
        else:
            numbers, legal = np.full_like(self._legal, NONE), np.zeros_like(self._legal)
            numbers[rows], legal[rows] = read_actions(actions, len(rows)), self._legal[rows]
        refuse_illegal(self._states, legal, numbers)
        return numbers

    def check(self) -> None:
        """`accept` has raised already."""

    def step(self, actions: Ints | None, out: Sequence[Any]) -> None:
        *always, state, history = out
        run_shared(
            kernels.step_rows,
            len(self._legal),
            self._threads,
            _NO_ACTIONS if actions is None else actions,
            *(self._states, self._keys, self._legal, *self._modes, *always),
            _NO_STATE if state is None else state,
            _NO_HISTORY if history is None else history,
        )

    def random_actions(self, key: int) -> Ints:
        return kernels.pick_actions(self._legal, key)
