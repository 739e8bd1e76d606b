"""How a hand goes on: the deal, each action, and who wins."""

from guinote_env.engine.bits import count, has, lowest
from guinote_env.engine.cards import (
    ACTIONS,
    ASK,
    CARDS,
    DECLARE,
    EXCHANGE,
    PASS,
    POINTS,
    SING,
    SMALL_DECK,
    SUIT_OF,
    cante_cards,
    exchange_card,
    hand_size,
)
from guinote_env.engine.jit import kernel
from guinote_env.engine.legal import (
    face_up_exchangeable,
    first_announcement,
    legal_actions,
    ruled_out_by,
    winning_cards,
)
from guinote_env.engine.state import (
    ALL_DRAW,
    ASKING,
    BEFORE_LAST_DRAW,
    DEALT,
    HIDDEN_SING,
    MAX_SEATS,
    NONE,
    OVER,
    PARTNER_ANNOUNCES,
    PLAYING,
    TO_WIN,
    TRICK_WON,
    State,
    log_entry,
    logged_action,
    partner_of,
    seat_after,
    side_of,
    split_entry,
    write_log,
)

LAST_TRICK_POINTS = 10
CARD_POINTS_NEEDED = 30


@kernel.linked
def start_hand(state: State, leader: int) -> None:
    """Begin a hand from the rules and the deals that `state` holds."""
    state.points[:] = 0
    state.log[:] = 0
    state.log_length = 0
    state.winner = NONE
    state.vuelta = 0
    state.first_leader = leader
    _deal(state, leader)
    state.legal = legal_actions(state)


@kernel.inline
def hand_position(state: State, seat: int) -> int:
    """Where in the deal that seat's first cards start."""
    return hand_size(state.deck) * seat


@kernel.inline
def face_up_position(state: State) -> int:
    return hand_position(state, state.players)


@kernel.inline
def full_stock(state: State) -> int:
    return state.deck - face_up_position(state)


@kernel.inline
def draw_position(state: State, stock: int, first: int, seat: int) -> int:
    """Where in the deal `seat` draws from, or NONE for the face-up card."""
    position = state.deck - stock + 1 + seat_after(state, seat, -first)
    return position if position < state.deck else NONE


@kernel.inline
def _take(state: State, seat: int, position: int) -> None:
    card = state.deals[state.vuelta, position]
    if card != NONE:  # a view's history is replayed without the others' cards
        state.hands[seat] |= 1 << card


@kernel
def _deal(state: State, leader: int) -> None:
    for seat in range(MAX_SEATS):
        state.hands[seat] = state.played[seat] = state.ruled_out[seat] = 0
        state.hidden_suits[seat] = state.hidden_count[seat] = 0
    for seat in range(state.players):
        for position in range(hand_position(state, seat), hand_position(state, seat + 1)):
            _take(state, seat, position)
    state.face_up = state.deals[state.vuelta, face_up_position(state)]
    state.trump = SUIT_OF[state.face_up]
    state.stock = full_stock(state)
    state.cante_points[:] = 0
    state.shown = state.sung = state.tricks_done = 0
    _open_trick(state, leader)
    _give_turn(state, PLAYING, leader)
    write_log(state, leader, DEALT)


@kernel.inline
def _open_trick(state: State, leader: int) -> None:
    state.leader = leader
    state.trick_size = state.trick_points = state.trick_cards = state.singers = 0
    state.best_card = state.best_seat = NONE
    for place in range(MAX_SEATS):
        state.trick[place] = NONE


@kernel.inline
def _give_turn(state: State, phase: int, seat: int) -> None:
    state.phase = phase
    state.mover = seat


@kernel.inline
def _finish(state: State, winner: int) -> None:
    state.winner = winner
    _give_turn(state, OVER, NONE)


@kernel.inline
def _score(state: State, side: int, points: int) -> None:
    state.points[side] += points
    if state.auto_declare and state.vuelta and state.points[side] >= TO_WIN:
        _finish(state, side)


@kernel.inline
def _play_card(state: State, card: int) -> None:
    seat = state.mover
    write_log(state, seat, card)
    state.ruled_out[seat] |= ruled_out_by(state, card)
    if has(winning_cards(state), card):
        state.best_card = card
        state.best_seat = seat
    state.hands[seat] &= ~(1 << card)
    state.played[seat] |= 1 << card
    state.trick_cards |= 1 << card
    state.trick[state.trick_size] = card
    state.trick_size += 1
    state.trick_points += POINTS[card]
    if state.trick_size < state.players:
        state.mover = seat_after(state, seat, 1)
    else:
        _close_trick(state)


@kernel.inline
def _close_trick(state: State) -> None:
    winner = state.best_seat
    write_log(state, winner, TRICK_WON)
    state.tricks_done += 1
    was_last = state.tricks_done * state.players == state.deck
    _score(state, side_of(winner), state.trick_points + (LAST_TRICK_POINTS if was_last else 0))
    _open_trick(state, winner)
    if state.phase == OVER:
        return
    if was_last:
        _close_deal(state)
    elif state.stock == state.players and face_up_exchangeable(state):
        _give_turn(state, BEFORE_LAST_DRAW, partner_of(winner) if state.players == 4 else winner)
    else:
        _draw_and_announce(state)


@kernel.inline
def _draw_and_announce(state: State) -> None:
    if state.stock > 0:
        write_log(state, state.leader, ALL_DRAW)
        for seat in range(state.players):
            position = draw_position(state, state.stock, state.leader, seat)
            if position != NONE:
                _take(state, seat, position)
            else:
                _take_face_up(state, seat, NONE)
        state.stock -= state.players
    if state.players == 4:
        _give_turn(state, PARTNER_ANNOUNCES, partner_of(state.leader))
    else:
        _give_turn(state, PLAYING, state.leader)


@kernel.inline
def _take_face_up(state: State, seat: int, replacement: int) -> None:
    state.hands[seat] |= 1 << state.face_up
    state.shown |= 1 << state.face_up
    state.face_up = replacement


@kernel
def _close_deal(state: State) -> None:
    last_side = side_of(state.leader)
    other_side = 1 - last_side
    if state.deck == SMALL_DECK:
        is_behind = state.points[last_side] < state.points[other_side]
        _finish(state, other_side if is_behind else last_side)
    elif state.points[other_side] < TO_WIN:
        if state.points[last_side] >= TO_WIN:
            _finish(state, last_side)
        else:
            # Never in a vuelta: two deals hold 260 points, so one side has its 101.
            state.vuelta = 1
            _deal(state, next_leader(state))
    elif state.points[last_side] < TO_WIN:
        _finish(state, other_side)
    else:
        from_cards = state.points[last_side] - state.cante_points[last_side]
        falls_short = not state.vuelta and from_cards < CARD_POINTS_NEEDED
        _finish(state, other_side if falls_short else last_side)


@kernel.inline
def next_leader(state: State) -> int:
    """Who leads the deal after this one, be it a vuelta or a new hand."""
    return seat_after(state, state.leader, 1)


@kernel.inline
def cante_points(state: State, suit: int) -> int:
    return 40 if suit == state.trump else 20


@kernel
def _sing(state: State, suit: int) -> None:
    seat = state.mover
    state.singers |= 1 << seat
    if suit == state.trump or state.stock > 0 or state.open_cantes:
        write_log(state, seat, SING + suit)
        _show_cante(state, suit)
    else:
        write_log(state, seat, HIDDEN_SING + suit)
        state.hidden_suits[seat] |= 1 << suit
        state.hidden_count[seat] += 1
        if state.players == 4 and not state.auto_announce:
            _give_turn(state, ASKING, partner_of(seat))
    points = cante_points(state, suit)
    state.cante_points[side_of(seat)] += points
    _score(state, side_of(seat), points)


@kernel.inline
def _show_cante(state: State, suit: int) -> None:
    state.sung |= 1 << suit
    state.shown |= cante_cards(suit)


@kernel
def _ask(state: State) -> None:
    singer, code = split_entry(state.log[state.log_length - 1])
    suit = code - HIDDEN_SING
    state.log[state.log_length - 1] = log_entry(singer, SING + suit)
    state.hidden_suits[singer] &= ~(1 << suit)
    state.hidden_count[singer] -= 1
    _show_cante(state, suit)
    write_log(state, state.mover, ASK)
    _return_to_singer(state)


@kernel.inline
def _return_to_singer(state: State) -> None:
    singer = partner_of(state.mover)
    _give_turn(state, PLAYING if singer == state.leader else PARTNER_ANNOUNCES, singer)


@kernel
def _exchange(state: State) -> None:
    write_log(state, state.mover, EXCHANGE)
    given = exchange_card(state.deck, state.trump)
    state.hands[state.mover] &= ~(1 << given)
    _take_face_up(state, state.mover, given)
    if state.phase == BEFORE_LAST_DRAW:
        _draw_and_announce(state)


@kernel.inline
def _declare(state: State) -> None:
    write_log(state, state.mover, DECLARE)
    side = side_of(state.mover)
    _finish(state, side if state.points[side] >= TO_WIN else 1 - side)


@kernel.inline
def _pass(state: State) -> None:
    if not state.auto_announce:
        write_log(state, state.mover, PASS)
    if state.phase == PARTNER_ANNOUNCES:
        _give_turn(state, PLAYING, state.leader)
    elif state.phase == ASKING:
        _return_to_singer(state)
    elif state.mover != state.leader:
        state.mover = state.leader
    else:
        _draw_and_announce(state)


@kernel.linked
def perform(state: State, action: int) -> None:
    """Carry out one legal action, without the automatic announcements that may follow it."""
    if action < CARDS:
        _play_card(state, action)
    elif action == PASS:
        _pass(state)
    elif action < EXCHANGE:
        _sing(state, action - SING)
    elif action == EXCHANGE:
        _exchange(state)
    elif action == DECLARE:
        _declare(state)
    else:
        _ask(state)
    state.legal = legal_actions(state)


@kernel.inline
def apply(state: State, action: int) -> None:
    """Carry out a legal action, up to the next turn."""
    perform(state, action)
    while state.auto_announce:
        announcement = first_announcement(state.legal, state.trump)
        if announcement != NONE:
            perform(state, announcement)
        elif has(state.legal, PASS):
            perform(state, PASS)
        else:
            break


@kernel.inline
def allows(legal: int, action: int) -> bool:
    return 0 <= action < ACTIONS and has(legal, action)


@kernel.inline
def skip_forced_turns(state: State) -> None:
    while count(state.legal) == 1:
        apply(state, lowest(state.legal))


@kernel.inline
def chosen_action(state: State, index: int) -> int:
    """The action that a player chose at this place in the log, or NONE."""
    action = logged_action(split_entry(state.log[index])[1])
    return NONE if state.auto_announce and SING <= action <= EXCHANGE else action
