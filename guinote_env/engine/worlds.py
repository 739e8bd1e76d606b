"""Sampling whole deals that one seat cannot tell from the real ones.

Each attempt places the cards that the seat has since seen, shares out the others, and replays
the log. The first two steps are uniform and know about voids and hidden 20s. The replay rejects
what they do not know about: that silence proves something when announcements are automatic.
"""

import numpy as np
from numpy.typing import NDArray

from guinote_env.engine.bits import count, has, lowest, nth, ones
from guinote_env.engine.cards import (
    CARDS,
    EXCHANGE,
    HAND_SIZE,
    SING,
    SUIT_OF,
    SUITS,
    cante_cards,
    deck_cards,
    exchange_card,
    hand_size,
)
from guinote_env.engine.chance import derive, fraction, pick, shuffle
from guinote_env.engine.jit import kernel
from guinote_env.engine.play import (
    allows,
    apply,
    draw_position,
    face_up_position,
    full_stock,
    hand_position,
    start_hand,
)
from guinote_env.engine.state import (
    ALL_DRAW,
    DEALT,
    HEARD_SING,
    HIDDEN_SING,
    MAX_SEATS,
    NONE,
    Bytes,
    Ints,
    State,
    States,
    log_entry,
    logged_action,
    split_entry,
)

Log = NDArray[np.uint8]

# Far more than any real view needs. They only bound the search for an impossible one.
_ATTEMPTS = 1_000
_ATTEMPTS_WITH_AUTO_ANNOUNCE = 500_000


@kernel
def _place_seen(view: State, order: Bytes, start: int, stop: int, free: Ints, key: int) -> bool:
    """Put each card that came out of a hand at a position that the hand had been given by then.

    Leaves in `free` each seat's positions that are still empty.
    """
    placed = deck_cards(view.deck) & ~_unplaced(view, order)
    for seat in range(MAX_SEATS):
        is_other = seat != view.seat and seat < view.players
        free[seat] = ones(hand_size(view.deck)) << hand_position(view, seat) if is_other else 0
    stock = full_stock(view)
    for index in range(start, stop):
        actor, code = split_entry(view.log[index])
        seen = 0
        if code < CARDS:
            seen = 1 << code
        elif code < EXCHANGE:
            seen = cante_cards(code - SING)
        elif code == EXCHANGE:
            seen = 1 << exchange_card(view.deck, SUIT_OF[order[face_up_position(view)]])
        elif code == ALL_DRAW:
            for seat in range(view.players):
                position = draw_position(view, stock, actor, seat)
                if seat != view.seat and position != NONE:
                    free[seat] |= 1 << position
            stock -= view.players
        while seen & ~placed:
            if free[actor] == 0:
                return False
            card = lowest(seen & ~placed)
            free[actor] = _put(order, card, free[actor], key)
            placed |= 1 << card
    return True


@kernel.inline
def _put(order: Bytes, card: int, positions: int, key: int) -> int:
    """Put the card at one of the positions, and return the others."""
    position = pick(derive(key, card), positions)
    order[position] = card
    return positions & ~(1 << position)


@kernel.inline
def _unplaced(view: State, order: Bytes) -> int:
    cards = deck_cards(view.deck)
    for position in range(view.deck):
        if order[position] != NONE:
            cards &= ~(1 << order[position])
    return cards


@kernel
def _place_anywhere(view: State, order: Bytes, key: int) -> None:
    cards, positions = _unplaced(view, order), 0
    for position in range(view.deck):
        positions |= (order[position] == NONE) << position
    while cards:
        positions = _put(order, lowest(cards), positions, key)
        cards &= cards - 1


@kernel
def _guess_twenties(
    view: State, start: int, stop: int, suits: int, unseen: int, allowed: Ints, script: Log
) -> bool:
    """Take the base-4 digits of `suits` for the hidden 20s, if their singers could have them.

    Writes them into `script`, and the unseen cards that each seat may then hold into `allowed`.
    """
    for seat in range(MAX_SEATS):
        allowed[seat] = unseen & ~view.ruled_out[seat]
    for index in range(start, stop):
        singer, code = split_entry(view.log[index])
        if code != HEARD_SING:
            continue
        suit, suits = suits % SUITS, suits // SUITS
        possible = allowed[singer] | (view.hands[singer] if stop == view.log_length else 0)
        for later in range(index, stop):
            actor, code = split_entry(view.log[later])
            if actor == singer and code < CARDS:
                possible |= 1 << code
        if cante_cards(suit) & ~possible:
            return False
        script[index] = log_entry(singer, HIDDEN_SING + suit)
        for seat in range(MAX_SEATS):
            if seat != singer:
                allowed[seat] &= ~cante_cards(suit)
    return True


@kernel.inline
def _other_seats(view: State) -> tuple[int, int, int]:
    return (view.seat + 1) % MAX_SEATS, (view.seat + 2) % MAX_SEATS, (view.seat + 3) % MAX_SEATS


@kernel.inline
def _ways_by_taker(
    view: State, allowed: Ints, ways: Ints, card: int, size: int, a: int, b: int
) -> tuple[int, int, int]:
    first, second, third = _other_seats(view)
    return (
        ways[size - 1, a - 1, b] if a > 0 and has(allowed[first], card) else 0,
        ways[size - 1, a, b - 1] if b > 0 and has(allowed[second], card) else 0,
        ways[size - 1, a, b] if has(allowed[third], card) else 0,
    )


@kernel
def _count_sharings(view: State, unseen: int, allowed: Ints, free: Ints, ways: Ints) -> int:
    """Count the ways to fill the other three hands.

    `ways[size, a, b]` is for the lowest `size` unseen cards, of which the first of those seats
    takes `a`, the second `b` and the third the rest.
    """
    first, second, _ = _other_seats(view)
    ways[0] = 0
    ways[0, 0, 0] = 1
    for size in range(1, count(unseen) + 1):
        card = nth(unseen, size - 1)
        for a in range(count(free[first]) + 1):
            for b in range(count(free[second]) + 1):
                to_first, to_second, to_third = _ways_by_taker(
                    view, allowed, ways, card, size, a, b
                )
                ways[size, a, b] = to_first + to_second + to_third
    return ways[count(unseen), count(free[first]), count(free[second])]


@kernel
def _place_in_arrastre(
    view: State, order: Bytes, start: int, stop: int, free: Ints, script: Log, key: int
) -> bool:
    unseen = _unplaced(view, order)
    allowed = np.empty(MAX_SEATS, np.int64)
    ways = np.empty((3 * HAND_SIZE + 1, HAND_SIZE + 1, HAND_SIZE + 1), np.int64)
    guesses = 1
    for index in range(start, stop):
        if split_entry(view.log[index])[1] == HEARD_SING:
            guesses *= SUITS

    chosen, total = NONE, 0
    for suits in range(guesses):
        if _guess_twenties(view, start, stop, suits, unseen, allowed, script):
            weight = _count_sharings(view, unseen, allowed, free, ways)
            total += weight
            if fraction(derive(key, -1 - suits)) * total < weight:
                chosen = suits
    if chosen == NONE:
        return False
    if guesses > 1:
        _guess_twenties(view, start, stop, chosen, unseen, allowed, script)
        _count_sharings(view, unseen, allowed, free, ways)

    first, second, third = _other_seats(view)
    for size in range(count(unseen), 0, -1):
        card, a, b = nth(unseen, size - 1), count(free[first]), count(free[second])
        to_first, to_second, _ = _ways_by_taker(view, allowed, ways, card, size, a, b)
        draw = fraction(derive(key, CARDS + card)) * ways[size, a, b]
        taker = first if draw < to_first else second if draw < to_first + to_second else third
        free[taker] = _put(order, card, free[taker], key)
    return True


@kernel
def _replays(world: State, script: Log, stop: int) -> bool:
    start_hand(world, world.first_leader)
    while world.log_length < stop:
        action = logged_action(split_entry(script[world.log_length])[1])
        if not allows(world.legal, action):
            return False
        apply(world, action)
    while stop and world.log[stop - 1] == script[stop - 1]:  # np.array_equal is slow to compile
        stop -= 1
    return stop == 0


@kernel
def _sample_deal(
    view: State, world: State, deal: int, start: int, stop: int, script: Log, key: int
) -> bool:
    order = world.deals[deal]
    free = np.empty(MAX_SEATS, np.int64)
    is_current = deal == view.vuelta
    for attempt in range(_ATTEMPTS_WITH_AUTO_ANNOUNCE if view.auto_announce else _ATTEMPTS):
        attempt_key = derive(key, attempt)
        for position in range(CARDS):
            order[position] = view.deals[deal, position]
        if not _place_seen(view, order, start, stop, free, attempt_key):
            return False
        if is_current and view.stock > 0:
            _place_anywhere(view, order, attempt_key)
        elif not _place_in_arrastre(view, order, start, stop, free, script, attempt_key):
            return False
        if _replays(world, script, stop) and (not is_current or world.log_length == stop):
            return True
    return False


@kernel.linked
def sample_world(views: States, row: int, worlds: States, world_row: int, key: int) -> bool:
    """Write into `worlds` a state that gives this view. False if there is none."""
    worlds[world_row] = views[row]
    view, world = views[row], worlds[world_row]
    world.seat = NONE
    script = view.log.copy()
    shuffle(world.deals[1], view.deck, derive(key, 2))
    first_stop = 1
    while first_stop < view.log_length and split_entry(view.log[first_stop])[1] != DEALT:
        first_stop += 1
    if not _sample_deal(view, world, 0, 0, first_stop, script, derive(key, 0)):
        return False
    return not view.vuelta or _sample_deal(
        view, world, 1, first_stop, view.log_length, script, derive(key, 1)
    )
