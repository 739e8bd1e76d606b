"""Thousands of hands stepped in one compiled call, for trainers."""

import copy
import math
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guinote_configs.rules import HOUSE_RULES
from guinote_env.batch.cpu_hands import CpuHands, Modes
from guinote_env.batch.gpu_hands import GpuHands
from guinote_env.batch.snapshot import Snapshot
from guinote_env.cuda.gpu import differs_from_cpu, gpu_index
from guinote_env.engine import rows as kernels
from guinote_env.engine.cards import ACTIONS, SMALL_DECK
from guinote_env.engine.chance import derive, derive_range
from guinote_env.engine.observation_v1 import HISTORY_SHAPE, OBSERVATION_SIZE, STATE_SIZE
from guinote_env.engine.state import STATE, Bytes, Floats, Ints, new_states, states_from
from guinote_env.game.hand import Game
from guinote_env.game.observations import DEFAULT_VERSION, check_version
from guinote_env.game.rules import ALL_DECKS, PLAYERS, Rules, blank_states, rules_from
from guinote_env.game.views import Views
from guinote_env.support.errors import GuinoteError, brief, one_of, whole_number
from guinote_env.support.memory import check_memory
from guinote_env.support.seeds import key_from
from guinote_env.support.threads import thread_count

MAX_SIZE = 2**24
_BYTES_PER_ROW = STATE.itemsize + 32  # with its keys, and its number and action in a step
REWARDS = ("win", "points")
_CHECKED_HANDS, _CHECKED_TURNS = 384, 100


class Step(NamedTuple):
    """What a `Batch` returns: arrays with one row for each hand.

    Attributes:
        observation: The mover's observation: int8, of shape (size, 1008).
        action_mask: The mover's legal actions: int8, of shape (size, 56).
        to_move: The mover's seat, or -1 in a finished hand.
        reward: For sides 0 and 1, of shape (size, 2). It is 0 except in the step that ends a hand.
        done: Whether the hand has ended.
        points: Of sides 0 and 1, of shape (size, 2).
        state: With `state=True` the full state, of shape (size, 1268). Otherwise None.
        history: With `history=True` the mover's events, of shape (size, 208, 3). Otherwise None.
    """

    observation: Bytes
    action_mask: Bytes
    to_move: Bytes
    reward: Floats
    done: NDArray[np.bool_]
    points: NDArray[np.int16]
    state: Bytes | None
    history: Bytes | None


class Batch:
    """Many independent hands that one compiled call steps together, for self-play trainers.

    You choose the action of whichever seat is to move in each hand. A side may move twice in a row,
    so take a value's sign from `to_move % 2`.

    Args:
        rules: The table's rules, or a list of them, which the rows take in turn. By default
            `Rules()`.
        size: How many hands, up to 2**24.
        seed: Decides the deals and `random_actions`. None gives random ones.
        skip_forced: After each action, also play the turns that have only one legal action.
        autoreset: Replace a hand that ends in the same step: `reward`, `done` and `points` are then
            the old hand's, and the rest is the new one's. If false, the hand stays as it ended
            until `reset`.
        reward: "win" pays 1 to the winners and -1 to the losers. "points" pays each side its points
            less the other's.
        state: Also return the full state, with every seat's cards, for a critic.
        history: Also return the events that the mover has seen.
        observation_version: Of the observation's layout.
        threads: By default one for each core. The results do not depend on it.
        device: "cpu", or "cuda" to keep the hands on a GPU. The arrays are then CuPy's.

    Raises:
        GuinoteError: An argument is bad, or the batch would not fit in free memory.

    Examples:
        >>> from guinote_env import Batch, Rules
        >>> batch = Batch(Rules(players=4), size=64, seed=0)
        >>> step = batch.reset()
        >>> for _ in range(100):
        ...     step = batch.step(batch.random_actions(), out=step)
        >>> step.observation.shape, step.reward.shape
        ((64, 1008), (64, 2))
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
        device: str = "cpu",
    ) -> None:
        size = whole_number("size", size, 1, MAX_SIZE)
        check_version(observation_version)
        threads, index = thread_count("threads", threads), gpu_index(device)
        self._size, self._autoreset = size, bool(autoreset)
        modes = Modes(
            bool(skip_forced), bool(autoreset), one_of("reward", reward, REWARDS) != "win"
        )
        self._hands = CpuHands(modes, threads) if index is None else GpuHands(modes, index)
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
        on_host = size * _BYTES_PER_ROW + self._step_bytes * (index is None)
        check_memory(on_host, f"a batch of {size:,} hands", "lower its size")
        tables = rules if isinstance(rules, Sequence) and len(rules) else [rules]
        blanks = b"".join(blank_states(rules_from(table)).tobytes() for table in tables)  # type: ignore[arg-type]
        states, every_row, key = new_states(size), np.arange(size), key_from(seed)
        kernels.copy_rows(states_from(blanks), every_row % len(tables), states, every_row)
        keys, self._action_key = derive_range(key, 0, size), derive(key, -1)
        kernels.deal_rows(states, keys, every_row)
        if index is not None:
            _check_gpu(index, modes)
        self._hands.write(states, keys)

    def __len__(self) -> int:
        return self._size

    def reset(self, seed: int | None = None, *, rows: ArrayLike | None = None) -> Step:
        """Deal new hands.

        Args:
            seed: With one, the hands are those of a new batch with that seed.
            rows: The rows to deal, as numbers or as a mask. By default all.

        Returns:
            The arrays of the whole batch.
        """
        chosen, (states, keys) = self._rows(rows), self._hands.read()
        if seed is not None:
            keys[chosen] = derive_range(key_from(seed), 0, len(self))[chosen]
        if seed is not None and rows is None:
            self._action_key = derive(key_from(seed), -1)
        kernels.deal_rows(states, keys, chosen)
        self._hands.write(states, keys)
        return self.observe()

    def observe(self, *, out: Step | None = None) -> Step:
        """The hands as they stand, with no reward.

        Args:
            out: An earlier result to write over. By default the arrays are new.
        """
        out = self._buffers(out)
        self._hands.step(None, out)
        return out

    def step(
        self, actions: ArrayLike, *, rows: ArrayLike | None = None, out: Step | None = None
    ) -> Step:
        """Apply one action in each hand.

        Args:
            actions: An action's number for each hand, or for each of `rows`.
            rows: The hands that move, as numbers or as a mask, while the others wait. By default
                all.
            out: An earlier result to write over. By default the arrays are new.

        Returns:
            The arrays of the whole batch, after the actions.

        Raises:
            IllegalAction: An action is not legal, and no hand has changed. On a GPU a later call
                raises it, and no hand moves until then.
        """
        chosen = None if rows is None else self._rows(rows)
        if chosen is not None and np.bincount(chosen).max(initial=0) > 1:
            raise GuinoteError("rows names a hand twice: a step has one action for each")
        out = self._buffers(out)
        self._hands.step(self._hands.accept(actions, chosen), out)
        return out

    def check(self) -> None:
        """Wait for a GPU to finish its steps, and raise if one of them had an illegal action."""
        self._hands.check()

    def _buffers(self, out: Step | None) -> Step:
        if out is not None:
            self._check_buffers(out)
            return out
        fix = "reuse the last one, with out=step"
        self._hands.check_memory(self._step_bytes, "another Step", fix)
        arrays: list[Any] = [part and self._hands.empty(*part) for part in self._layout]
        return Step(*arrays)

    def _check_buffers(self, out: Step) -> None:
        if not isinstance(out, Step):
            raise GuinoteError(f"out must be a Step that this batch returned, not {brief(out)}")
        for name, array, part in zip(Step._fields, out, self._layout, strict=True):
            if array is not None and self._hands.owns(array):
                fits = (array.shape, array.dtype) == part
            else:
                fits = array is None and part is None
            if not fits:
                wanted = f"a contiguous {np.dtype(part[1])} array of {part[0]}" if part else "None"
                raise GuinoteError(f"out.{name} must be {wanted}, as this batch returns it")

    def random_actions(self) -> Ints:
        """One legal action for each hand, uniformly, from the batch's seed."""
        self._action_key = derive(self._action_key, -2)
        return self._hands.random_actions(self._action_key)

    def views(self, rows: ArrayLike | None = None) -> Views:
        """The movers' views, as an agent's `act_batch` takes them.

        Args:
            rows: The hands to look at, as numbers or as a mask. By default all.
        """
        chosen = self._rows(rows)
        erased = new_states(len(chosen))
        kernels.erase_rows(self._hands.read()[0], chosen, erased)
        return Views._of(erased)

    def game(self, row: int) -> Game:
        """A copy of one hand, with all its cards.

        Args:
            row: Its place in the batch, from 0.
        """
        return Game._of(self._hands.read()[0], whole_number("row", row, 0, len(self) - 1))

    def snapshot(self, rows: ArrayLike | None = None) -> Snapshot:
        """Copy hands out, with the deals that would follow them, for `restore`.

        Args:
            rows: The hands to copy, as numbers or as a mask. By default all.
        """
        chosen, (states, keys) = self._rows(rows), self._hands.read()
        copied = new_states(len(chosen))
        kernels.copy_rows(states, chosen, copied, np.arange(len(chosen)))
        return Snapshot(copied, keys[chosen])

    def restore(self, source: Snapshot | Game, rows: ArrayLike | None = None) -> Step:
        """Put hands into the batch.

        With `autoreset`, one that is over is replaced at once, as if it had just ended.

        Args:
            source: A snapshot with a hand for each of the rows. A game, or a snapshot of one hand,
                is copied into them all.
            rows: The rows to fill, as numbers or as a mask. By default all.

        Returns:
            The arrays of the whole batch.

        Raises:
            GuinoteError: The numbers of hands and rows do not match.
        """
        chosen, (own_states, own_keys) = self._rows(rows), self._hands.read()
        if isinstance(source, Game):
            states, keys = source._state, own_keys[chosen]
        elif isinstance(source, Snapshot):
            states, keys = source._states, source._keys
        else:
            raise GuinoteError(f"restore takes a Snapshot or a Game, not {brief(source)}")
        if len(states) not in (1, len(chosen)):
            raise GuinoteError(
                f"cannot put {len(states)} hands into {len(chosen)} rows: give `rows`"
            )
        kernels.copy_rows(states, np.arange(len(chosen)) % max(1, len(states)), own_states, chosen)
        own_keys[chosen] = keys
        self._hands.write(own_states, own_keys)
        step = self.observe()
        if self._autoreset and step.done.any():
            return self.reset(rows=step.done)._replace(done=step.done, points=step.points)
        return step

    def copy(self) -> Self:
        """A separate batch with the same hands, and the same deals to come."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _hands=copy.copy(self._hands))
        states, keys = self._hands.read()
        twin._hands.write(states_from(states.tobytes()), keys.copy())
        return twin

    __copy__ = copy

    def _rows(self, rows: ArrayLike | None) -> Ints:
        if rows is None:
            return np.arange(len(self))
        try:
            wanted = self._hands.host_array(rows)
            return np.arange(len(self))[wanted if wanted.size else []].reshape(-1)
        except (IndexError, ValueError, TypeError):
            raise GuinoteError(
                f"rows must be numbers under {len(self)} or a mask of that size, not {brief(rows)}"
            ) from None


@cache
def _check_gpu(index: int, modes: Modes) -> None:
    """Play the same hands there and on the CPU, under many rules. Raises if anything differs."""
    options = [{}, *({name: True} for name in HOUSE_RULES)]
    tables = [
        Rules(players=players, deck=deck, **each)
        for players in PLAYERS
        for deck in ALL_DECKS
        if deck != SMALL_DECK or players == 2
        for each in options
    ]
    on_cpu = Batch(tables, _CHECKED_HANDS, 0, state=True, history=True)
    on_gpu, start = on_cpu.copy(), on_cpu._hands.read()
    on_cpu._hands, on_gpu._hands = CpuHands(modes, 1), GpuHands(modes, index)
    on_gpu._hands.write(*start)
    on_cpu._hands.write(*start)
    for _ in range(_CHECKED_TURNS):
        expected, found = (each.step(each.random_actions()) for each in (on_cpu, on_gpu))
        for name, right, array in zip(Step._fields, expected, found, strict=True):
            if not np.array_equal(right, on_gpu._hands.host_array(array)):  # type: ignore[arg-type]
                raise differs_from_cpu(name)
