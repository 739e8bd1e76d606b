"""Version 1 of the arrays that a seat and a critic are given. Released: it never changes.

Every field is built as bits and spread to bytes a row of 48 at a time.
"""

from guinote_env.engine.bits import ROW, ones, spread_actions, spread_row
from guinote_env.engine.cards import CARDS, SUIT_OF, SUITS, deck_cards
from guinote_env.engine.jit import kernel
from guinote_env.engine.knowledge import MAX_EVENTS, list_events
from guinote_env.engine.legal import winning_cards
from guinote_env.engine.state import MAX_SEATS, NONE, Bytes, State, seat_after, side_of

_POINT_FIELDS = {"tens": 33, "units": 9, "cantes": 6}
_OBSERVATION_SIZES = {
    "hand": CARDS,
    "unseen": CARDS,
    "face_up": CARDS,
    "trick": CARDS,
    "winning": CARDS,
    "played": MAX_SEATS * CARDS,
    "shown": MAX_SEATS * CARDS,
    "ruled_out": MAX_SEATS * CARDS,
    **{f"our_{name}": size for name, size in _POINT_FIELDS.items()},
    **{f"their_{name}": size for name, size in _POINT_FIELDS.items()},
    "stock": 36,
    "mover": MAX_SEATS,
    "leader": MAX_SEATS,
    "best_seat": MAX_SEATS,
    "trump": SUITS,
    "suit_led": SUITS,
    "sung": SUITS,
    "my_hidden_20s": SUITS,
    "hidden_20s": MAX_SEATS * 3,
    "singers": MAX_SEATS,
    "phase": 5,
    "arrastre": 1,
    "vuelta": 1,
    "four_players": 1,
    "deck": 3,
    "rules": 5,
}
_SECRET_SIZES = {
    "hands": MAX_SEATS * CARDS,
    "draw_order": CARDS,
    "hidden_suits": MAX_SEATS * SUITS,
    "seat": MAX_SEATS,
}


def _lay_out(sizes: dict[str, int]) -> dict[str, slice]:
    fields, start = {}, 0
    for name, size in sizes.items():
        fields[name] = slice(start, start + size)
        start += size
    return fields


OBSERVATION_FIELDS = _lay_out(_OBSERVATION_SIZES)
STATE_FIELDS = _lay_out(_OBSERVATION_SIZES | _SECRET_SIZES)
OBSERVATION_SIZE = sum(_OBSERVATION_SIZES.values())
STATE_SIZE = OBSERVATION_SIZE + sum(_SECRET_SIZES.values())
HISTORY_SHAPE = (MAX_EVENTS, 3)

_PLAYED, _SHOWN, _RULED_OUT, _POINTS, _TURN, _TABLE, _HANDS, _DRAW_ORDER, _HIDDEN_SUITS, _SEAT = (
    STATE_FIELDS[name].start
    for name in (
        *("played", "shown", "ruled_out", "our_tens", "stock", "trump"),
        *("hands", "draw_order", "hidden_suits", "seat"),
    )
)


@kernel.inline
def _seat_at(state: State, observer: int, place: int) -> int:
    """The seat `place` turns after the observer. A table of two has two empty ones."""
    return seat_after(state, observer, place) if place < state.players else place


@kernel.inline
def _place_bit(state: State, observer: int, seat: int) -> int:
    return 0 if seat == NONE else 1 << seat_after(state, seat, -observer)


@kernel.inline
def _points_row(state: State, side: int) -> int:
    points = state.points[side]
    return ones(points // 10) | ones(points % 10) << 33 | ones(state.cante_points[side] // 20) << 42


@kernel.inline
def _turn_row(state: State, observer: int) -> int:
    return (
        ones(state.stock)
        | _place_bit(state, observer, state.mover) << 36
        | _place_bit(state, observer, state.leader) << 40
        | _place_bit(state, observer, state.best_seat) << 44
    )


@kernel.inline
def _table_row(state: State, observer: int) -> int:
    row = 1 << state.trump
    row |= (1 << SUIT_OF[state.trick[0]] if state.trick_size else 0) << 4
    row |= state.sung << 8 | state.hidden_suits[observer] << 12
    for place in range(MAX_SEATS):
        seat = _seat_at(state, observer, place)
        row |= ones(state.hidden_count[seat]) << (16 + 3 * place)
        row |= (state.singers >> seat & 1) << (28 + place)
    row |= 1 << (32 + state.phase) | (state.stock == 0) << 37 | state.vuelta << 38
    row |= (state.players == 4) << 39
    row |= (state.deck == 36) << 40 | (state.deck == 40) << 41 | (state.deck == 48) << 42
    row |= state.auto_declare << 43 | state.auto_announce << 44
    return row | state.open_cantes << 45 | state.many_cantes << 46 | state.exchange_any << 47


@kernel.inline
def write_observation(state: State, observer: int, out: Bytes) -> None:
    unplayed = deck_cards(state.deck)
    for seat in range(MAX_SEATS):
        unplayed &= ~state.played[seat]
    face_up = 0 if state.face_up == NONE else 1 << state.face_up
    hand = state.hands[observer]
    spread_row(out, 0, hand)
    spread_row(out, ROW, unplayed & ~(hand | face_up | state.shown))
    spread_row(out, 2 * ROW, face_up)
    spread_row(out, 3 * ROW, state.trick_cards)
    spread_row(out, 4 * ROW, winning_cards(state) & unplayed if state.trick_size else 0)
    for place in range(MAX_SEATS):
        seat = _seat_at(state, observer, place)
        spread_row(out, _PLAYED + ROW * place, state.played[seat])
        spread_row(out, _SHOWN + ROW * place, state.hands[seat] & state.shown)
        spread_row(out, _RULED_OUT + ROW * place, state.ruled_out[seat] & unplayed)
    spread_row(out, _POINTS, _points_row(state, side_of(observer)))
    spread_row(out, _POINTS + ROW, _points_row(state, 1 - side_of(observer)))
    spread_row(out, _TURN, _turn_row(state, observer))
    spread_row(out, _TABLE, _table_row(state, observer))


@kernel.inline
def write_mask(state: State, observer: int, out: Bytes) -> None:
    spread_actions(out, 0, state.legal if observer == state.mover else 0)


@kernel.inline
def seat_in_focus(state: State) -> int:
    """The mover, or the winner of the last trick once the hand is over."""
    return state.leader if state.mover == NONE else state.mover


@kernel
def write_full_state(state: State, out: Bytes) -> None:
    observer = seat_in_focus(state)
    write_observation(state, observer, out)
    for place in range(MAX_SEATS):
        seat = _seat_at(state, observer, place)
        spread_row(out, _HANDS + ROW * place, state.hands[seat])
        for suit in range(SUITS):
            out[_HIDDEN_SUITS + SUITS * place + suit] = state.hidden_suits[seat] >> suit & 1
        out[_SEAT + place] = place == observer
    spread_row(out, _DRAW_ORDER, 0)
    for turn in range(1, state.stock):
        out[_DRAW_ORDER + state.deals[state.vuelta, state.deck - state.stock + turn]] = turn
    if state.stock > 0:
        out[_DRAW_ORDER + state.face_up] = state.stock


@kernel
def write_history(state: State, observer: int, out: Bytes) -> None:
    """Count kinds, places and details from 1, so that 0 is padding or "none"."""
    length = list_events(state, observer, out)
    for index in range(length):
        out[index, 0] += 1
        out[index, 1] = seat_after(state, out[index, 1], -observer) + 1
        out[index, 2] += 1
    out[length:] = 0
