"""Why the engine refused an action, in words. It decides nothing."""

from guinote_env.engine import single
from guinote_env.engine.cards import (
    ASK,
    CARDS,
    DECLARE,
    EXCHANGE,
    PASS,
    SING,
    cante_cards,
    exchange_card,
)
from guinote_env.engine.state import ASKING, BEFORE_LAST_DRAW, OVER, PLAYING, State, States
from guinote_env.errors import IllegalAction
from guinote_env.names import CARD_NAMES, SUIT_NAMES, action_number, names_in

_DUTIES = ("you must beat the winning card in its suit", "you must follow suit", "you must trump")


def refusal(states: States, row: int, action: str | int, prefix: str = "") -> IllegalAction:
    hand = states[row : row + 1]
    if hand[0]["phase"] == OVER:
        return IllegalAction(f"{prefix}the hand is over: no action is legal")
    try:
        reason = _reason(hand, action_number(action))
    except IllegalAction as unknown:
        reason = str(unknown)
    return IllegalAction(f"{prefix}{reason}: legal are {', '.join(names_in(hand[0]['legal']))}")


def _reason(hand: States, action: int) -> str:
    state = hand[0]
    held = int(state["hands"][state["mover"]])
    if action < CARDS:
        if not held >> action & 1:
            return f"you do not hold {CARD_NAMES[action]}"
        if state["phase"] != PLAYING:
            return "this turn is for announcements, not for a card"
        duties = zip(single.mover_duties(hand), _DUTIES, strict=True)
        return next(reason for cards, reason in duties if cards & held)
    if action == DECLARE and state["auto_declare"]:
        return "with auto_declare nobody declares"
    if action != DECLARE and state["auto_announce"]:
        return "with auto_announce, announcements are made for you"
    if action == PASS:
        return "you cannot pass when it is your turn to play a card"
    if action == ASK:
        return "you may only ask right after your partner's hidden 20"
    if action == DECLARE and not state["vuelta"]:
        return "you may only declare in a vuelta"
    if state["phase"] == ASKING:
        return "first say whether you ask for your partner's 20"
    if state["trick_size"] or not state["tricks_done"]:
        return "you may only announce after your side wins a trick, before the next lead"
    if action == EXCHANGE:
        return _why_no_exchange(state, held)
    if state["phase"] == BEFORE_LAST_DRAW:
        return "before the last draw you may only exchange"
    return _why_no_cante(state, held, action - SING)


def _why_no_exchange(state: State, held: int) -> str:
    needed = exchange_card(int(state["deck"]), int(state["trump"]))
    if not state["stock"]:
        return "the face-up card has been drawn"
    if not held >> needed & 1:
        return f"you need {CARD_NAMES[needed]} to exchange"
    return "only a face-up As, Tres, Rey, Sota or Caballo may be exchanged"


def _why_no_cante(state: State, held: int, suit: int) -> str:
    if cante_cards(suit) & ~held:
        return f"you need the Sota and the Rey of {SUIT_NAMES[suit]} to sing"
    if (state["sung"] | state["hidden_suits"][state["mover"]]) >> suit & 1:
        return f"{SUIT_NAMES[suit]} has been sung in this deal already"
    return "you may sing only once for each trick won"
