"""The state: one hand as a flat struct, with its log of what happened."""

import operator
from typing import Any, TypeAlias

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import lower_builtin
from numpy.typing import NDArray

from guinote_configs.rules import HOUSE_RULES, OPTIONS
from guinote_env.engine.cards import CARDS, SING
from guinote_env.engine.jit import kernel

# One state, and an array of them. Type checkers cannot see a structured dtype's fields.
State: TypeAlias = Any
States: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.int8]
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]

NONE = -1  # no seat, no card, or a card that is not known
MAX_SEATS = 4
TO_WIN = 101

# Phases: what the mover's turn is for.
PLAYING = 0  # a card; the winner of the last trick may announce first
BEFORE_LAST_DRAW = 1
PARTNER_ANNOUNCES = 2
ASKING = 3
OVER = 4

# A log entry is a seat and one of these codes, or an action.
HIDDEN_SING = 56  # plus the suit
HEARD_SING = 60  # a hidden 20 whose suit has been erased
TRICK_WON = 61
ALL_DRAW = 62  # starting with the entry's seat
DEALT = 63  # and the entry's seat leads
# The longest deal has 48 cards, 24 tricks, 18 draws, 6 announcements and its own entry.
LOG_SIZE = 2 * 97 + 4


def _without_padding(fields: list[Any]) -> np.dtype[np.void]:
    """Name the bytes that alignment adds, so that copies keep them: views are compared as bytes."""
    spare = np.dtype(fields, align=True).itemsize - np.dtype(fields).itemsize
    return np.dtype([*fields, ("spare", "i1", (spare,))] if spare else fields, align=True)


# Wide fields come first, which leaves no gaps, and then those that every turn uses, so that they
# share cache lines.
STATE = _without_padding(
    [
        ("legal", "i8"),  # the mover's actions
        ("hands", "i8", MAX_SEATS),
        ("played", "i8", MAX_SEATS),  # in this deal, the open trick included
        ("ruled_out", "i8", MAX_SEATS),  # what each seat's arrastre plays prove it lacks
        ("shown", "i8"),  # cards that everybody has seen in a hand
        ("trick_cards", "i8"),
        ("points", "i2", 2),
        ("log_length", "i2"),
        ("cante_points", "i1", 2),  # in this deal
        *((name, "?" if name in HOUSE_RULES else "i1") for name in OPTIONS),
        ("phase", "i1"),
        ("mover", "i1"),
        ("winner", "i1"),
        ("vuelta", "i1"),  # also the index of the deal in play
        ("trump", "i1"),
        ("face_up", "i1"),
        ("stock", "i1"),  # cards left to draw, the face-up one included
        ("tricks_done", "i1"),
        ("leader", "i1"),  # of the open trick, and so the winner of the last one
        ("trick_size", "i1"),
        ("trick_points", "i1"),
        ("best_card", "i1"),
        ("best_seat", "i1"),
        ("trick", "i1", MAX_SEATS),  # in order of play
        ("sung", "i1"),  # suits that everybody knows were sung
        ("singers", "i1"),  # seats that have sung since the last trick
        ("hidden_suits", "i1", MAX_SEATS),  # of each seat's hidden 20s
        ("hidden_count", "i1", MAX_SEATS),
        ("log", "u1", LOG_SIZE),
        ("deals", "i1", (2, CARDS)),
        ("seat", "i1"),  # in an erased state, whose view it is
        ("first_leader", "i1"),
    ]
)


def _store_state(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """`states[row] = state` as one move. Numba's takes an instruction for every byte."""
    states, row, state = signature.args
    target = context.get_function(operator.getitem, state(states, row))(builder, arguments[:2])
    cgutils.raw_memmove(builder, target, arguments[2], cgutils.intp_t(STATE.itemsize), 1)


lower_builtin(operator.setitem, numba.types.Array, numba.types.Integer, numba.from_dtype(STATE))(
    _store_state
)


def new_states(size: int) -> States:
    """An uninitialised array of states."""
    # NumPy builds and copies structured arrays field by field, which is far slower.
    return np.frombuffer(np.empty(size * STATE.itemsize, np.uint8), STATE)


def states_from(content: bytes) -> States:
    return np.frombuffer(bytearray(content), STATE)


@kernel.inline
def seat_after(state: State, seat: int, steps: int) -> int:
    return (seat + steps) & (state.players - 1)


@kernel.inline
def partner_of(seat: int) -> int:
    return seat ^ 2


@kernel.inline
def side_of(seat: int) -> int:
    return seat & 1


@kernel.inline
def log_entry(seat: int, code: int) -> int:
    return seat << 6 | code


@kernel.inline
def split_entry(entry: int) -> tuple[int, int]:
    """The seat and the code."""
    return (entry & 0xFF) >> 6, entry & 63


@kernel.inline
def write_log(state: State, seat: int, code: int) -> None:
    state.log[state.log_length] = log_entry(seat, code)
    state.log_length += 1


@kernel.inline
def logged_action(code: int) -> int:
    """The action behind a log code, or NONE."""
    if code < HIDDEN_SING:
        return code
    return SING + code - HIDDEN_SING if code < HEARD_SING else NONE
