"""Thousands of hands stepped in one compiled call, for trainers."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guinote_env.batch.snapshot import Snapshot
from guinote_env.engine import rows as kernels
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.chance import derive, derive_range
from guinote_env.engine.observation_v1 import HISTORY_SHAPE, OBSERVATION_SIZE, STATE_SIZE
from guinote_env.engine.state import NONE, STATE, Bytes, Floats, Ints, new_states, states_from
from guinote_env.game.hand import Game
from guinote_env.game.observations import DEFAULT_VERSION, check_version
from guinote_env.game.rules import Rules, blank_states, rules_from
from guinote_env.game.views import Views
from guinote_env.support.errors import GuinoteError, brief, one_of, whole_number
from guinote_env.support.memory import check_memory
from guinote_env.support.seeds import key_from
from guinote_env.support.threads import run_shared, thread_count
from guinote_env.text.refusal import refusal

MAX_SIZE = 2**24
_BYTES_PER_ROW = STATE.itemsize + 32  # with its keys, and its number and action in a step
REWARDS = ("win", "points")
_NO_ACTIONS = np.empty(0, np.int64)
_NO_STATE, _NO_HISTORY = np.empty((0, 0), np.int8), np.empty((0, 0, 0), np.int8)


class Step(NamedTuple):
    """One row for each hand. docs/environments.md has the shapes."""

    observation: Bytes
    action_mask: Bytes
    to_move: Bytes
    reward: Floats
    done: NDArray[np.bool_]
    points: NDArray[np.int16]
    state: Bytes | None
    history: Bytes | None


def read_actions(actions: ArrayLike, size: int) -> Ints:
    try:
        numbers = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError) as error:  # ragged, or a tensor on a GPU
        raise GuinoteError(f"actions must be an array of {size} whole numbers: {error}") from None
    if numbers.shape != (size,) or numbers.dtype.kind not in "iu":
        raise GuinoteError(
            f"actions must be {size} whole numbers, one for each hand,"
            f" not {numbers.dtype} of shape {numbers.shape}"
        )
    return np.require(numbers, np.int64, ["C", "W"])


class Batch:
    """`size` independent hands. A list of rules is dealt out over the rows in turn.

    With `autoreset`, a hand that ends is replaced in the same step: `reward`, `done` and `points`
    are the old hand's, and the rest is the new one's. Without it, the hand stays as it ended.
    """

    def __init__(
        self,
        rules: Rules | Sequence[Rules] | None = None,
        size: int = 4096,
        seed: int | None = None,
        *,
        skip_forced: bool = False,
        autoreset: bool = True,
        reward: Literal["win", "points"] = "win",
        state: bool = False,
        history: bool = False,
        observation_version: int = DEFAULT_VERSION,
        threads: int | None = None,
    ) -> None:
        size = whole_number("size", size, 1, MAX_SIZE)
        check_version(observation_version)
        self._threads = thread_count("threads", threads)
        self._autoreset = bool(autoreset)
        self._modes = bool(skip_forced), self._autoreset, one_of("reward", reward, REWARDS) != "win"
        self._layout: tuple[Any, ...] = (
            ((size, OBSERVATION_SIZE), np.int8),
            ((size, ACTIONS), np.int8),
            ((size,), np.int8),
            ((size, 2), np.float32),
            ((size,), np.bool_),
            ((size, 2), np.int16),
            ((size, STATE_SIZE), np.int8) if state else None,
            ((size, *HISTORY_SHAPE), np.int8) if history else None,
        )
        self._step_bytes = sum(
            math.prod(shape) * np.dtype(kind).itemsize for shape, kind in filter(None, self._layout)
        )
        check_memory(
            size * _BYTES_PER_ROW + self._step_bytes, f"a batch of {size:,} hands", "lower its size"
        )
        tables = rules if isinstance(rules, Sequence) and len(rules) else [rules]
        blanks = b"".join(blank_states(rules_from(table)).tobytes() for table in tables)  # type: ignore[arg-type]
        self._states = new_states(size)
        every_row = np.arange(size)
        kernels.copy_rows(states_from(blanks), every_row % len(tables), self._states, every_row)
        # Beside the states, so that checking and drawing actions need not walk through them.
        self._legal = np.empty(size, np.int64)
        self._reseed(key_from(seed))
        self._deal(every_row)

    def _reseed(self, key: int) -> None:
        self._keys = derive_range(key, 0, len(self))
        self._action_key = derive(key, -1)

    def _deal(self, rows: Ints) -> None:
        kernels.deal_rows(self._states, self._keys, rows)
        self._legal[rows] = self._states["legal"][rows]

    def __len__(self) -> int:
        return len(self._states)

    def reset(self, seed: int | None = None, *, rows: ArrayLike | None = None) -> Step:
        """Deal new hands, in all rows or in some. With a seed, they are those of a new batch."""
        chosen = self._rows(rows)
        if seed is not None and rows is None:
            self._reseed(key_from(seed))
        elif seed is not None:
            self._keys[chosen] = derive_range(key_from(seed), 0, len(self))[chosen]
        self._deal(chosen)
        return self.observe()

    def observe(self, *, out: Step | None = None) -> Step:
        """The hands as they stand, with no reward."""
        return self._run(_NO_ACTIONS, out)

    def step(
        self, actions: ArrayLike, *, rows: ArrayLike | None = None, out: Step | None = None
    ) -> Step:
        """Apply one action in each hand. If any is illegal, raise and change nothing.

        With `rows` there is an action for each of those, and the other hands wait.
        The arrays are new ones, unless `out` gives an earlier result to write over.
        """
        if rows is None:
            numbers, legal = read_actions(actions, len(self)), self._legal
        else:
            chosen = self._rows(rows)
            numbers, legal = np.full(len(self), NONE), np.zeros_like(self._legal)
            numbers[chosen], legal[chosen] = read_actions(actions, len(chosen)), self._legal[chosen]
            if np.bincount(chosen).max(initial=0) > 1:
                raise GuinoteError("rows names a hand twice: a step has one action for each")
        row = kernels.first_illegal(legal, numbers)
        if row != NONE:
            raise refusal(self._states, row, int(numbers[row]), f"hand {row}: ")
        return self._run(numbers, out)

    def _run(self, actions: Ints, out: Step | None) -> Step:
        if out is None:
            check_memory(self._step_bytes, "another Step", "reuse the last one, with out=step")
            out = Step(*(part and np.empty(*part) for part in self._layout))
        else:
            self._check_buffers(out)
        run_shared(
            kernels.step_rows,
            len(self),
            self._threads,
            *(self._states, self._keys, self._legal, actions, *self._modes, *out[:6]),
            _NO_STATE if out.state is None else out.state,
            _NO_HISTORY if out.history is None else out.history,
        )
        return out

    def _check_buffers(self, out: Step) -> None:
        if not isinstance(out, Step):
            raise GuinoteError(f"out must be a Step that this batch returned, not {brief(out)}")
        for name, array, part in zip(Step._fields, out, self._layout, strict=True):
            if isinstance(array, np.ndarray):
                fits = array.flags.carray and (array.shape, array.dtype) == part
            else:
                fits = array is None and part is None
            if not fits:
                wanted = f"a contiguous {np.dtype(part[1])} array of {part[0]}" if part else "None"
                raise GuinoteError(f"out.{name} must be {wanted}, as this batch returns it")

    def random_actions(self) -> Ints:
        """One legal action for each hand, uniformly, from the batch's seed."""
        self._action_key = derive(self._action_key, -2)
        return kernels.pick_actions(self._legal, self._action_key)

    def views(self, rows: ArrayLike | None = None) -> Views:
        """The movers' views, as an agent's `act_batch` takes them."""
        chosen = self._rows(rows)
        erased = new_states(len(chosen))
        kernels.erase_rows(self._states, chosen, erased)
        return Views._of(erased)

    def game(self, row: int) -> Game:
        """A copy of one hand."""
        return Game._of(self._states, whole_number("row", row, 0, len(self) - 1))

    def snapshot(self, rows: ArrayLike | None = None) -> Snapshot:
        """A copy of the hands, with the deals that would follow them."""
        chosen = self._rows(rows)
        states = new_states(len(chosen))
        kernels.copy_rows(self._states, chosen, states, np.arange(len(chosen)))
        return Snapshot(states, self._keys[chosen])

    def restore(self, source: Snapshot | Game, rows: ArrayLike | None = None) -> Step:
        """Put a snapshot's hands into the rows. A game, or a single hand, goes into each.

        With `autoreset`, one that is over is replaced at once, as if it had just ended.
        """
        chosen = self._rows(rows)
        if isinstance(source, Game):
            states, keys = source._state, self._keys[chosen]
        elif isinstance(source, Snapshot):
            states, keys = source._states, source._keys
        else:
            raise GuinoteError(f"restore takes a Snapshot or a Game, not {brief(source)}")
        if len(states) not in (1, len(chosen)):
            raise GuinoteError(
                f"cannot put {len(states)} hands into {len(chosen)} rows: give `rows`"
            )
        kernels.copy_rows(
            states, np.arange(len(chosen)) % max(1, len(states)), self._states, chosen
        )
        self._keys[chosen] = keys
        step = self.observe()
        if self._autoreset and step.done.any():
            done, points = step.done.copy(), step.points.copy()
            self._deal(np.flatnonzero(done))
            return self.observe(out=step)._replace(done=done, points=points)
        return step

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._states = states_from(self._states.tobytes())
        twin._keys, twin._legal = self._keys.copy(), self._legal.copy()
        return twin

    __copy__ = copy

    def _rows(self, rows: ArrayLike | None) -> Ints:
        if rows is None:
            return np.arange(len(self))
        try:
            wanted = np.asarray(rows)
            return np.arange(len(self))[wanted if wanted.size else []].reshape(-1)
        except (IndexError, ValueError, TypeError):
            raise GuinoteError(
                f"rows must be numbers under {len(self)} or a mask of that size, not {brief(rows)}"
            ) from None
