"""What one seat knows: a state with the rest erased, and the events that it saw."""

from guinote_env.engine.bits import lowest
from guinote_env.engine.cards import (
    ASK,
    CARDS,
    DECLARE,
    EXCHANGE,
    PASS,
    SING,
    SUIT_OF,
    exchange_card,
)
from guinote_env.engine.jit import kernel
from guinote_env.engine.play import draw_position, face_up_position, full_stock, hand_position
from guinote_env.engine.state import (
    ALL_DRAW,
    DEALT,
    HEARD_SING,
    HIDDEN_SING,
    MAX_SEATS,
    NONE,
    TRICK_WON,
    Bytes,
    State,
    States,
    log_entry,
    logged_action,
    seat_after,
    split_entry,
)

EVENT_KINDS = ("deal", "draw", "play", "trick", "sing", "exchange", "declare", "ask", "pass")
ON_DEAL, ON_DRAW, ON_PLAY, ON_TRICK, ON_SING, ON_EXCHANGE, ON_DECLARE, ON_ASK, ON_PASS = range(9)
MAX_EVENTS = 208


@kernel.inline
def _first_cards(state: State, deal: int, seat: int) -> int:
    """As a set, since the order in which they were dealt tells nothing."""
    cards = 0
    for position in range(hand_position(state, seat), hand_position(state, seat + 1)):
        cards |= 1 << state.deals[deal, position]
    return cards


@kernel
def erase(states: States, row: int, seat: int, views: States, view_row: int) -> None:
    """Copy a state into `views`, without all that `seat` has not seen."""
    views[view_row] = states[row]
    state, view = states[row], views[view_row]
    view.seat = seat
    if state.mover != seat:
        view.legal = 0
    for other in range(MAX_SEATS):
        if other != seat:
            view.hands[other] &= state.shown
            view.hidden_suits[other] = 0
    for deal in range(2):
        for position in range(CARDS):
            view.deals[deal, position] = NONE

    deal, stock = -1, 0
    for index in range(state.log_length):
        actor, code = split_entry(state.log[index])
        if code == DEALT:
            deal, stock = deal + 1, full_stock(state)
            cards = _first_cards(state, deal, seat)
            for position in range(hand_position(state, seat), hand_position(state, seat + 1)):
                view.deals[deal, position] = lowest(cards)
                cards &= cards - 1
            view.deals[deal, face_up_position(state)] = state.deals[deal, face_up_position(state)]
        elif code == ALL_DRAW:
            position = draw_position(state, stock, actor, seat)
            if position != NONE:
                view.deals[deal, position] = state.deals[deal, position]
            stock -= state.players
        elif HIDDEN_SING <= code < HEARD_SING and actor != seat:
            view.log[index] = log_entry(actor, HEARD_SING)


@kernel.inline
def _add(events: Bytes, length: int, kind: int, seat: int, detail: int) -> int:
    events[length, 0], events[length, 1], events[length, 2] = kind, seat, detail
    return length + 1


@kernel.inline
def _suit_heard(state: State, index: int, seat: int) -> int:
    """The suit of the cante at `index`, as far as `seat` could tell at that moment."""
    singer, code = split_entry(state.log[index])
    asked = split_entry(state.log[index + 1])[1] == ASK
    if singer != seat and (code >= HIDDEN_SING or asked):
        return NONE
    return logged_action(code) - SING


@kernel
def list_events(state: State, seat: int, events: Bytes) -> int:
    """Write a row (kind, seat, card or suit) for each event that `seat` saw; return how many."""
    length, deal, stock, face_up = 0, -1, 0, NONE
    for index in range(state.log_length):
        actor, code = split_entry(state.log[index])
        if code < CARDS:
            length = _add(events, length, ON_PLAY, actor, code)
        elif code == TRICK_WON:
            length = _add(events, length, ON_TRICK, actor, NONE)
        elif code == DEALT:
            deal, stock = deal + 1, full_stock(state)
            face_up = state.deals[deal, face_up_position(state)]
            length = _add(events, length, ON_DEAL, actor, face_up)
            cards = _first_cards(state, deal, seat)
            while cards:
                length = _add(events, length, ON_DRAW, seat, lowest(cards))
                cards &= cards - 1
        elif code == ALL_DRAW:
            position = draw_position(state, stock, actor, seat)
            if position != NONE:
                length = _add(events, length, ON_DRAW, seat, state.deals[deal, position])
            stock -= state.players
            if stock == 0:
                length = _add(events, length, ON_DRAW, seat_after(state, actor, -1), face_up)
        elif code == EXCHANGE:
            length = _add(events, length, ON_EXCHANGE, actor, face_up)
            face_up = exchange_card(state.deck, SUIT_OF[face_up])
        elif code == ASK:
            suit = split_entry(state.log[index - 1])[1] - SING
            length = _add(events, length, ON_ASK, actor, suit)
        elif code in (PASS, DECLARE):
            length = _add(events, length, ON_PASS if code == PASS else ON_DECLARE, actor, NONE)
        else:
            length = _add(events, length, ON_SING, actor, _suit_heard(state, index, seat))
    return length
