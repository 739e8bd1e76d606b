"""Finding a whole deal, and its play, that leads to what a player remembers.

Simulated annealing changes the story, and the engine replays it and counts what goes wrong.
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


class Story(NamedTuple):
    plays: Ints
    unseen: Ints  # in the order in which they fill the other hands and the stock
    times: Ints  # the trick from which each announcement is due, and last the player's seat


class Ledger(NamedTuple):
    """Room for one telling."""

    empty: Ints  # by seat, the positions of the deal that it has drawn and that have no card yet
    dealt: Ints  # one set of cards
    faults: Ints  # how many, and the first


@kernel.inline
def _blame(ledger: Ledger, fault: int) -> None:
    if ledger.faults[0] == 0:
        ledger.faults[1] = fault
    ledger.faults[0] += 1


@kernel
def _hand_over(state: State, ledger: Ledger, seat: int, cards: int) -> None:
    """Deal the cards to the seat in hindsight, as early as can be."""
    cards &= ~state.hands[seat]
    while cards:
        card, empty = lowest(cards), ledger.empty[seat]
        if empty == 0 or has(ledger.dealt[0], card):
            _blame(ledger, card)
        else:
            state.deals[0, lowest(empty)] = card
            ledger.empty[seat] &= empty - 1
            ledger.dealt[0] |= 1 << card
        state.hands[seat] |= 1 << card
        cards &= cards - 1


@kernel.inline
def _due(state: State, facts: Facts, story: Story, made: int) -> int:
    """An announcement that the mover could make now if he had its cards, or NONE."""
    held = state.hands[state.mover]
    for index, each in enumerate(facts.announcements):
        is_his = state.mover == seat_after(state, story.times[-1], each[PLACE])
        is_time = state.tricks_done >= story.times[index] and not (each[IS_HIDDEN] and state.stock)
        if is_his and is_time and not has(made, index):
            state.hands[state.mover] = held | each[CARDS_NEEDED]
            is_legal = has(legal_actions(state), each[ACTION])
            state.hands[state.mover] = held
            if is_legal:
                return index
    return NONE


@kernel
def _walk(state: State, facts: Facts, story: Story, ledger: Ledger, is_dealing: bool) -> None:
    """Play the story. The first walk deals each card as it is needed, and the second checks."""
    start_hand(state, 0)
    played, made, is_secret = 0, 0, False
    while True:
        due, cards, stock = _due(state, facts, story, made), 0, state.stock
        if due != NONE:
            each, made = facts.announcements[due], made | 1 << due
            action, cards, is_secret = each[ACTION], each[CARDS_NEEDED], each[IS_HIDDEN] == 1
        elif state.phase != PLAYING:
            action = ASK if state.phase == ASKING and not is_secret else PASS
        elif played < len(story.plays):
            action, cards, played = story.plays[played], 1 << story.plays[played], played + 1
        else:
            break
        if is_dealing:
            _hand_over(state, ledger, state.mover, cards)
        elif not has(state.legal, action):
            _blame(ledger, action)
        perform(state, action)
        for seat in range(state.players if state.stock < stock else 0):
            position = draw_position(state, stock, state.leader, seat)
            ledger.empty[seat] |= 0 if position == NONE else 1 << position
    for index, each in enumerate(facts.announcements):
        if not has(made, index):
            _blame(ledger, each[ACTION])


@kernel
def _misfit(state: State, facts: Facts, story: Story, ledger: Ledger) -> int:
    """0 if the story fits. `state` is then its world."""
    me, order = story.times[-1], state.deals[0]
    order[:] = NONE
    order[face_up_position(state)] = facts.face_up
    ledger.dealt[0], ledger.faults[0] = 1 << facts.face_up, 0
    for seat in range(MAX_SEATS):
        ledger.empty[seat] = ones(HAND_SIZE) << (HAND_SIZE * seat)
    _walk(state, facts, story, ledger, True)
    if state.mover != me:
        _blame(ledger, WRONG_TURN)
    _hand_over(state, ledger, me, facts.hand)
    if state.hands[me] != facts.hand:
        _blame(ledger, lowest(state.hands[me] & ~facts.hand))
    points_off = 0 if facts.points == NONE else abs(state.points[side_of(me)] - facts.points)
    if ledger.faults[0]:
        return points_off + _FAULT * ledger.faults[0] + _MISDEAL

    position = 0
    for card in story.unseen:
        if not has(ledger.dealt[0], card):
            while order[position] != NONE:
                position += 1
            order[position] = card
    ledger.faults[1] = WRONG_POINTS
    _walk(state, facts, story, ledger, False)
    return points_off + _FAULT * ledger.faults[0]


@kernel.inline
def _swap(items: Ints, size: int, key: int) -> None:
    if size > 1:
        first, second = below(derive(key, 1), size), below(derive(key, 2), size)
        items[first], items[second] = items[second], items[first]


@kernel.inline
def _vary(story: Story, facts: Facts, players: int, key: int) -> None:
    kind = below(derive(key, 0), 8)
    if kind < 5 and facts.loose_cards:
        _swap(story.plays, facts.loose_cards, key)
    elif kind < 7:
        _swap(story.unseen, len(story.unseen), key)
    else:
        index = below(derive(key, 1), len(story.times))
        limit = players if index == len(facts.announcements) else len(story.plays) // players + 1
        story.times[index] = below(derive(key, 2), limit)


@kernel.inline
def _copy(source: Story, target: Story) -> None:
    for items, room in zip(source, target):  # noqa: B905 (Numba's zip is not strict)
        for index in range(len(items)):
            room[index] = items[index]


@kernel
def anneal(world: States, facts: Facts, story: Story, key: int, steps: int) -> tuple[int, int]:
    """Return the least misfit that it met, and that story's first fault."""
    ledger = Ledger(np.empty(MAX_SEATS, np.int64), np.empty(1, np.int64), np.empty(2, np.int64))
    tried = Story(story.plays.copy(), story.unseen.copy(), story.times.copy())
    current = least = 1 << 30
    fault = NONE
    for step in range(steps):
        misfit = _misfit(world[0], facts, tried, ledger)
        if misfit < least:
            least, fault = misfit, ledger.faults[1]
        if misfit == 0:
            break
        if fraction(derive(key, -1 - step)) < np.exp(min(0, current - misfit) / _TEMPERATURE):
            current = misfit
            _copy(tried, story)
        _copy(story, tried)
        _vary(tried, facts, world[0].players, derive(key, step))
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
