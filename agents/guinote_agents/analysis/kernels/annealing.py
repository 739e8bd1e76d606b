"""Finding a whole deal, and its play, that leads to what a player remembers.

Simulated annealing changes a candidate, and the engine replays it and counts the faults.
Seat 0 leads, and the player is whichever seat is to move at the end.
"""

from typing import NamedTuple

import numpy as np

from guinote_agents.analysis.kernels import kernel
from guinote_env.lowlevel import (
    ASK,
    ASKING,
    HAND_SIZE,
    MAX_SEATS,
    NONE,
    OVER,
    PASS,
    PLAYING,
    Ints,
    State,
    States,
    apply,
    below,
    derive,
    draw_position,
    face_up_position,
    fraction,
    has,
    legal_actions,
    lowest,
    ones,
    perform,
    pick,
    routine_action,
    seat_after,
    shuffle,
    side_of,
    sound_actions,
    start_hand,
)

# An announcement's columns: its place after the player, and the cards that it takes.
ACTION, PLACE, CARDS_NEEDED, IS_HIDDEN = range(4)
WRONG_POINTS, WRONG_TURN = -2, -3  # faults that are no action

_FAULT = 12  # in points
# More than the faults of play that a misdeal leaves uncounted, or the search would hide in one.
_MISDEAL = 20 * _FAULT
_TEMPERATURE = 2.5


class Facts(NamedTuple):
    hand: int
    face_up: int  # as it was dealt
    announcements: Ints
    points: int  # of the player's side, or NONE
    loose_cards: int  # how many of the first plays may change places


class Candidate(NamedTuple):
    plays: Ints
    unseen: Ints  # in the order in which they fill the other hands and the stock
    times: Ints  # the trick from which each announcement is due, and last the player's seat


class Buffers(NamedTuple):
    """Scratch arrays for one replay."""

    empty: Ints  # by seat, the positions of the deal that it has drawn and that have no card yet
    dealt: Ints  # one set of cards
    faults: Ints  # how many, and the first


@kernel.inline
def _add_fault(buffers: Buffers, fault: int) -> None:
    if buffers.faults[0] == 0:
        buffers.faults[1] = fault
    buffers.faults[0] += 1


@kernel
def _deal_to(state: State, buffers: Buffers, seat: int, cards: int) -> None:
    """Deal the cards to the seat in hindsight, as early as can be."""
    cards &= ~state.hands[seat]
    while cards:
        card, empty = lowest(cards), buffers.empty[seat]
        if empty == 0 or has(buffers.dealt[0], card):
            _add_fault(buffers, card)
        else:
            state.deals[0, lowest(empty)] = card
            buffers.empty[seat] &= empty - 1
            buffers.dealt[0] |= 1 << card
        state.hands[seat] |= 1 << card
        cards &= cards - 1


@kernel.inline
def _due(state: State, facts: Facts, candidate: Candidate, made: int) -> int:
    """An announcement that the mover could make now if he had its cards, or NONE."""
    held = state.hands[state.mover]
    for index, each in enumerate(facts.announcements):
        is_his = state.mover == seat_after(state, candidate.times[-1], each[PLACE])
        is_time = state.tricks_done >= candidate.times[index] and not (
            each[IS_HIDDEN] and state.stock
        )
        if is_his and is_time and not has(made, index):
            state.hands[state.mover] = held | each[CARDS_NEEDED]
            is_legal = has(legal_actions(state), each[ACTION])
            state.hands[state.mover] = held
            if is_legal:
                return index
    return NONE


@kernel
def _replay(
    state: State, facts: Facts, candidate: Candidate, buffers: Buffers, is_dealing: bool
) -> None:
    """Play the candidate. The first pass deals each card as it is needed, and the second checks."""
    start_hand(state, 0)
    played, made, is_secret = 0, 0, False
    while True:
        due, cards, stock = _due(state, facts, candidate, made), 0, state.stock
        if due != NONE:
            each, made = facts.announcements[due], made | 1 << due
            action, cards, is_secret = each[ACTION], each[CARDS_NEEDED], each[IS_HIDDEN] == 1
        elif state.phase != PLAYING:
            action = ASK if state.phase == ASKING and not is_secret else PASS
        elif played < len(candidate.plays):
            action, cards, played = (
                candidate.plays[played],
                1 << candidate.plays[played],
                played + 1,
            )
        else:
            break
        if is_dealing:
            _deal_to(state, buffers, state.mover, cards)
        elif not has(state.legal, action):
            _add_fault(buffers, action)
        perform(state, action)
        for seat in range(state.players if state.stock < stock else 0):
            position = draw_position(state, stock, state.leader, seat)
            buffers.empty[seat] |= 0 if position == NONE else 1 << position
    for index, each in enumerate(facts.announcements):
        if not has(made, index):
            _add_fault(buffers, each[ACTION])


@kernel
def _cost(state: State, facts: Facts, candidate: Candidate, buffers: Buffers) -> int:
    """0 if the candidate fits. `state` is then its world."""
    me, order = candidate.times[-1], state.deals[0]
    order[:] = NONE
    order[face_up_position(state)] = facts.face_up
    buffers.dealt[0], buffers.faults[0] = 1 << facts.face_up, 0
    for seat in range(MAX_SEATS):
        buffers.empty[seat] = ones(HAND_SIZE) << (HAND_SIZE * seat)
    _replay(state, facts, candidate, buffers, True)
    if state.mover != me:
        _add_fault(buffers, WRONG_TURN)
    _deal_to(state, buffers, me, facts.hand)
    if state.hands[me] != facts.hand:
        _add_fault(buffers, lowest(state.hands[me] & ~facts.hand))
    points_off = 0 if facts.points == NONE else abs(state.points[side_of(me)] - facts.points)
    if buffers.faults[0]:
        return points_off + _FAULT * buffers.faults[0] + _MISDEAL

    position = 0
    for card in candidate.unseen:
        if not has(buffers.dealt[0], card):
            while order[position] != NONE:
                position += 1
            order[position] = card
    buffers.faults[1] = WRONG_POINTS
    _replay(state, facts, candidate, buffers, False)
    return points_off + _FAULT * buffers.faults[0]


@kernel.inline
def _swap(items: Ints, size: int, key: int) -> None:
    if size > 1:
        first, second = below(derive(key, 1), size), below(derive(key, 2), size)
        items[first], items[second] = items[second], items[first]


@kernel.inline
def _mutate(candidate: Candidate, facts: Facts, players: int, key: int) -> None:
    kind = below(derive(key, 0), 8)
    if kind < 5 and facts.loose_cards:
        _swap(candidate.plays, facts.loose_cards, key)
    elif kind < 7:
        _swap(candidate.unseen, len(candidate.unseen), key)
    else:
        index = below(derive(key, 1), len(candidate.times))
        limit = (
            players if index == len(facts.announcements) else len(candidate.plays) // players + 1
        )
        candidate.times[index] = below(derive(key, 2), limit)


@kernel.inline
def _copy(source: Candidate, target: Candidate) -> None:
    for items, copy in zip(source, target):  # noqa: B905 (Numba's zip is not strict)
        for index in range(len(items)):
            copy[index] = items[index]


@kernel
def anneal(
    world: States, facts: Facts, candidate: Candidate, key: int, steps: int
) -> tuple[int, int]:
    """Return the least cost that it met, and that candidate's first fault."""
    buffers = Buffers(np.empty(MAX_SEATS, np.int64), np.empty(1, np.int64), np.empty(2, np.int64))
    tried = Candidate(candidate.plays.copy(), candidate.unseen.copy(), candidate.times.copy())
    current = least = 1 << 30
    fault = NONE
    for step in range(steps):
        cost = _cost(world[0], facts, tried, buffers)
        if cost < least:
            least, fault = cost, buffers.faults[1]
        if cost == 0:
            break
        if fraction(derive(key, -1 - step)) < np.exp(min(0, current - cost) / _TEMPERATURE):
            current = cost
            _copy(tried, candidate)
        _copy(candidate, tried)
        _mutate(tried, facts, world[0].players, derive(key, step))
    return least, fault


@kernel
def find_first_deal(world: States, points: Ints, key: int, tries: int) -> bool:
    """Play at random until a deal leaves these points, and seat 0 to lead the vuelta."""
    state = world[0]
    for attempt in range(tries):
        attempt_key = derive(key, attempt)
        shuffle(state.deals[0], state.deck, attempt_key)
        start_hand(state, attempt % state.players)
        while state.phase != OVER and not state.vuelta:
            action = routine_action(state)
            if action == NONE:
                action = pick(derive(attempt_key, -1 - state.log_length), sound_actions(state))
            apply(state, action)
        if state.vuelta and state.leader == 0 and (state.points == points).all():
            return True
    return False
