"""What the mover may do."""

from guinote_env.engine.bits import has, lowest
from guinote_env.engine.cards import (
    ALL_CARDS,
    ALL_SINGS,
    ASK,
    DECLARE,
    EXCHANGE,
    PASS,
    SCORING_CARDS,
    SING,
    SUIT_OF,
    SUITS,
    cante_cards,
    cards_that_beat,
    exchange_card,
    suit_cards,
)
from guinote_env.engine.jit import kernel
from guinote_env.engine.state import (
    ASKING,
    BEFORE_LAST_DRAW,
    NONE,
    OVER,
    PLAYING,
    TO_WIN,
    State,
    partner_of,
    side_of,
)


@kernel.inline
def winning_cards(state: State) -> int:
    """The cards that would be winning the open trick if they were played now."""
    return cards_that_beat(state.best_card, state.trump) if state.trick_size else ALL_CARDS


@kernel.inline
def duties(state: State) -> tuple[int, int, int]:
    """The cards that montar, asistir and fallar ask for. The first that a hand can meet binds."""
    if state.stock > 0 or state.trick_size == 0:
        return 0, 0, 0
    suit_led = suit_cards(SUIT_OF[state.trick[0]])
    if state.best_seat == partner_of(state.mover):
        return 0, suit_led, 0
    winners = winning_cards(state)
    return winners & suit_led, suit_led, winners


@kernel.inline
def legal_cards(state: State) -> int:
    hand = state.hands[state.mover]
    montar, asistir, fallar = duties(state)
    return hand & montar or hand & asistir or hand & fallar or hand


@kernel.inline
def ruled_out_by(state: State, card: int) -> int:
    """The cards that the mover cannot hold, since he may play `card`."""
    montar, asistir, fallar = duties(state)
    if has(montar, card):
        return 0
    if has(asistir, card):
        return montar
    return asistir if has(fallar, card) else asistir | fallar


@kernel.inline
def face_up_exchangeable(state: State) -> bool:
    if state.stock == 0 or state.face_up == exchange_card(state.deck, state.trump):
        return False
    return state.exchange_any or has(SCORING_CARDS, state.face_up)


@kernel.inline
def _exchanges(state: State) -> int:
    holds = has(state.hands[state.mover], exchange_card(state.deck, state.trump))
    return 1 << EXCHANGE if holds and face_up_exchangeable(state) else 0


@kernel.inline
def _cantes(state: State) -> int:
    seat = state.mover
    if has(state.singers, seat) and not state.many_cantes:
        return 0
    suits = 0
    for suit in range(SUITS):
        suits |= (state.hands[seat] & cante_cards(suit) == cante_cards(suit)) << suit
    return (suits & ~(state.sung | state.hidden_suits[seat])) << SING


@kernel.inline
def between_tricks(state: State) -> bool:
    return state.trick_size == 0 and state.tricks_done > 0


@kernel.inline
def legal_actions(state: State) -> int:
    if state.phase == OVER:
        return 0
    if state.phase == ASKING:
        return 1 << ASK | 1 << PASS
    if state.phase == BEFORE_LAST_DRAW:
        return _exchanges(state) | 1 << PASS
    actions = legal_cards(state) if state.phase == PLAYING else 1 << PASS
    if between_tricks(state):
        actions |= _cantes(state) | _exchanges(state)
        if state.vuelta and not state.auto_declare:
            actions |= 1 << DECLARE
    return actions


@kernel.inline
def first_announcement(legal: int, trump: int) -> int:
    """The exchange, else the 40, else the first 20, else NONE."""
    if has(legal, EXCHANGE):
        return EXCHANGE
    if has(legal, SING + trump):
        return SING + trump
    return lowest(legal & ALL_SINGS) if legal & ALL_SINGS else NONE


@kernel.inline
def sound_actions(state: State) -> int:
    """The legal actions of a player who declares exactly when his side has 101."""
    if has(state.legal, DECLARE) and state.points[side_of(state.mover)] >= TO_WIN:
        return 1 << DECLARE
    return state.legal & ~(1 << DECLARE)
