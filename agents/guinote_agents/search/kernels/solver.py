"""Perfect play with open hands, from the arrastre to the end of the deal: alpha-beta search.

It keeps its own stack, since Numba cannot cache a recursive function.
"""

from typing import Any, NamedTuple

import numpy as np

from guinote_agents.search.kernels import kernel
from guinote_agents.search.kernels.endings import best_case, deal_has_ended, final_value
from guinote_env.lowlevel import (
    ALL_CARDS,
    ASK,
    HIGHER_IN_SUIT,
    LAST_TRICK_POINTS,
    MAX_SEATS,
    PLAYING,
    POINTS,
    SCORING_CARDS,
    SMALL_DECK,
    STRENGTH,
    SUIT_OF,
    SUITS,
    Floats,
    State,
    States,
    apply,
    cante_cards,
    cante_points,
    count,
    derive,
    has,
    lowest,
    new_states,
    partner_of,
    side_of,
    sound_actions,
    winning_cards,
)

_MAX_DEPTH = 48  # 24 cards, a pass after each trick, and four cantes with their passes
_MEMORY_SIZE = 1 << 15
_FRAME = np.dtype(
    [("untried", "i8"), ("key", "i8")]
    + [(name, "f4") for name in ("low", "high", "first_low", "first_high", "best")],
    align=True,
)
_BOUNDS = np.dtype([("key", "i8"), ("low", "f4"), ("high", "f4")])


class Solver(NamedTuple):
    """Per-thread buffers for solving, at one kind of table."""

    chances: Floats
    states: States
    frames: States
    memory: States  # the transposition table


def new_solver(chances: Floats) -> Solver:
    memory = np.zeros(_MEMORY_SIZE * _BOUNDS.itemsize, np.uint8).view(_BOUNDS)
    return Solver(chances, new_states(_MAX_DEPTH), np.empty(_MAX_DEPTH, _FRAME), memory)


@kernel.inline
def cards_in_hands(state: State) -> int:
    return state.hands[0] | state.hands[1] | state.hands[2] | state.hands[3]


@kernel.inline
def open_handed_actions(state: State) -> int:
    """The actions worth trying: no `ask`, and one of each run of equal, worthless cards."""
    actions = sound_actions(state) & ~(1 << ASK)
    worthless = actions & ALL_CARDS & ~SCORING_CARDS
    others = cards_in_hands(state) & ~worthless | state.trick_cards
    rest = worthless
    while rest:
        card = lowest(rest)
        rest &= rest - 1
        # Among worthless cards, strength rises with the number.
        next_up = (worthless | others & ~SCORING_CARDS) & HIGHER_IN_SUIT[card]
        if next_up and has(worthless, lowest(next_up)):
            actions &= ~(1 << card)
    return actions


@kernel.inline
def _most_promising(state: State, actions: int) -> int:
    if actions & ~ALL_CARDS:
        return lowest(actions & ~ALL_CARDS)
    winners, best, best_promise = winning_cards(state), 0, -100
    feeds_partner = state.trick_size > 0 and state.best_seat == partner_of(state.mover)
    in_hands = cards_in_hands(state)
    while actions:
        card = lowest(actions)
        actions &= actions - 1
        if state.trick_size == 0:
            promise = POINTS[card] + 20 * (HIGHER_IN_SUIT[card] & in_hands == 0)
        elif feeds_partner or has(winners, card):
            promise = 20 + POINTS[card] - 12 * (SUIT_OF[card] == state.trump)
        else:
            promise = -STRENGTH[card]
        if promise > best_promise:
            best, best_promise = card, promise
    return best


@kernel.inline
def _ceiling(state: State, side: int, at_stake: int, chances: Floats) -> float:
    """The side's chance if it took every trick and sang every pair."""
    points = state.points[side] + at_stake
    for seat in range(side, state.players, 2):
        for suit in range(SUITS):
            if state.hands[seat] & cante_cards(suit) == cante_cards(suit):
                is_sung = has(state.sung | state.hidden_suits[seat], suit)
                points += 0 if is_sung else cante_points(state, suit)
    return best_case(chances, points, state.points[1 - side], state.vuelta)


@kernel.inline
def _position_key(state: State) -> int:
    key = state.points[0] | state.points[1] << 9 | state.cante_points[0] << 18
    key |= state.cante_points[1] << 25 | state.mover << 32 | state.trump << 34
    key |= state.vuelta << 36 | state.singers << 37 | state.auto_declare << 41
    key |= state.auto_announce << 42 | state.many_cantes << 43
    for seat in range(MAX_SEATS):
        key = derive(key, state.hands[seat] | (state.sung | state.hidden_suits[seat]) << 48)
    return key | 1


@kernel.inline
def _known_bounds(solver: Solver, state: State, frame: Any) -> tuple[Any, Any]:
    """Between tricks, what the points at stake and earlier searches say of the value."""
    frame.key = 0
    # The small game is won by more points, not by 101.
    if state.trick_size or state.phase != PLAYING or state.deck == SMALL_DECK:
        return np.float32(0), np.float32(1)
    at_stake, scoring = LAST_TRICK_POINTS, cards_in_hands(state) & SCORING_CARDS
    while scoring:
        at_stake += POINTS[lowest(scoring)]
        scoring &= scoring - 1
    low = np.float32(1) - np.float32(_ceiling(state, 1, at_stake, solver.chances))
    high = np.float32(_ceiling(state, 0, at_stake, solver.chances))
    if count(state.hands[state.mover]) > 2:
        frame.key = _position_key(state)
        known = solver.memory[frame.key >> 1 & _MEMORY_SIZE - 1]
        if known.key == frame.key:
            return max(low, known.low), min(high, known.high)
    return low, high


@kernel.inline
def _remember(solver: Solver, frame: Any) -> None:
    known = solver.memory[frame.key >> 1 & _MEMORY_SIZE - 1]
    if known.key != frame.key:
        known.key, known.low, known.high = frame.key, 0, 1
    if frame.best > frame.first_low:
        known.low = frame.best
    if frame.best < frame.first_high:
        known.high = frame.best


@kernel
def solve(solver: Solver, worlds: States, row: int, vuelta: int) -> float:
    """Side 0's chance of winning. The stock must be empty, or the deal `vuelta` over."""
    states, frames = solver.states, solver.frames
    states[0] = worlds[row]
    frames[0].low, frames[0].high = 0, 1
    depth, is_new, value = 0, True, np.float32(0)
    while depth >= 0:
        state, frame = states[depth], frames[depth]
        wants_more = side_of(state.mover) == 0
        if is_new:
            is_new = False
            if deal_has_ended(state, vuelta):
                depth, value = depth - 1, np.float32(final_value(state, solver.chances))
                continue
            low, high = _known_bounds(solver, state, frame)
            if low >= min(high, frame.high) or high <= frame.low:
                depth, value = depth - 1, np.float32(high if high <= frame.low else low)
                continue
            frame.low = frame.first_low = max(frame.low, low)
            frame.high = frame.first_high = min(frame.high, high)
            frame.best, frame.untried = low if wants_more else high, open_handed_actions(state)
        elif wants_more:
            frame.best, frame.low = max(frame.best, value), max(frame.low, value)
        else:
            frame.best, frame.high = min(frame.best, value), min(frame.high, value)

        if frame.untried == 0 or frame.low >= frame.high:
            if frame.key:
                _remember(solver, frame)
            depth, value = depth - 1, frame.best
            continue
        action = _most_promising(state, frame.untried)
        frame.untried &= ~(1 << action)
        depth, is_new = depth + 1, True
        states[depth] = state
        frames[depth].low, frames[depth].high = frame.low, frame.high
        apply(states[depth], action)
    return value  # type: ignore[return-value]


@kernel.inline
def is_solvable(state: State, cards: int) -> bool:
    """Whether the stock is empty, and no more than so many cards are left to play."""
    left = state.deck - state.tricks_done * state.players - state.trick_size
    return state.stock == 0 and left <= cards
