"""Why the engine refused an action, in words. It decides nothing."""

from typing import NamedTuple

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
from guinote_env.support.errors import IllegalAction
from guinote_env.text.language import tr
from guinote_env.text.names import CARD_NAMES, SUIT_NAMES, action_number, names_in

REASONS = {
    "not_held": "you do not hold {card}",
    "announcing": "this turn is for announcements, not for a card",
    "montar": "you must beat the winning card in its suit",
    "asistir": "you must follow suit",
    "fallar": "you must trump",
    "auto_declare": "with auto_declare nobody declares",
    "auto_announce": "with auto_announce, announcements are made for you",
    "no_pass": "you cannot pass when it is your turn to play a card",
    "no_ask": "you may only ask right after your partner's hidden 20",
    "no_vuelta": "you may only declare in a vuelta",
    "asking": "first say whether you ask for your partner's 20",
    "no_trick": "you may only announce after your side wins a trick, before the next lead",
    "last_draw": "before the last draw you may only exchange",
    "drawn": "the face-up card has been drawn",
    "no_seven": "you need {card} to exchange",
    "no_exchange": "only a face-up As, Tres, Rey, Sota or Caballo may be exchanged",
    "no_pair": "you need the Sota and the Rey of {suit} to sing",
    "sung": "{suit} has been sung in this deal already",
    "one_cante": "you may sing only once for each trick won",
}


class Reason(NamedTuple):
    key: str  # in REASONS, and in the browser's translations
    card: str = ""
    suit: str = ""

    def __str__(self) -> str:
        return tr(REASONS[self.key], card=self.card, suit=self.suit)


def refusal(states: States, row: int, action: str | int, prefix: str = "") -> IllegalAction:
    hand = states[row : row + 1]
    if hand[0]["phase"] == OVER:
        return IllegalAction(f"{prefix}the hand is over: no action is legal")
    try:
        reason = str(why_not(hand, action_number(action)))
    except IllegalAction as unknown:
        reason = str(unknown)
    legal = ", ".join(map(tr, names_in(hand[0]["legal"])))
    return IllegalAction(prefix + tr("{reason}: legal are {legal}", reason=reason, legal=legal))


def why_not(hand: States, action: int) -> Reason:
    state = hand[0]
    held = int(state["hands"][state["mover"]])
    if action < CARDS:
        if not held >> action & 1:
            return Reason("not_held", CARD_NAMES[action])
        if state["phase"] != PLAYING:
            return Reason("announcing")
        duties = zip(single.mover_duties(hand), ("montar", "asistir", "fallar"), strict=True)
        return next(Reason(duty) for cards, duty in duties if cards & held)
    if action == DECLARE and state["auto_declare"]:
        return Reason("auto_declare")
    if action != DECLARE and state["auto_announce"]:
        return Reason("auto_announce")
    if action == PASS:
        return Reason("no_pass")
    if action == ASK:
        return Reason("no_ask")
    if action == DECLARE and not state["vuelta"]:
        return Reason("no_vuelta")
    if state["phase"] == ASKING:
        return Reason("asking")
    if state["trick_size"] or not state["tricks_done"]:
        return Reason("no_trick")
    if action == EXCHANGE:
        return _why_no_exchange(state, held)
    if state["phase"] == BEFORE_LAST_DRAW:
        return Reason("last_draw")
    return _why_no_cante(state, held, action - SING)


def _why_no_exchange(state: State, held: int) -> Reason:
    needed = exchange_card(int(state["deck"]), int(state["trump"]))
    if not state["stock"]:
        return Reason("drawn")
    if not held >> needed & 1:
        return Reason("no_seven", CARD_NAMES[needed])
    return Reason("no_exchange")


def _why_no_cante(state: State, held: int, suit: int) -> Reason:
    if cante_cards(suit) & ~held:
        return Reason("no_pair", suit=SUIT_NAMES[suit])
    if (state["sung"] | state["hidden_suits"][state["mover"]]) >> suit & 1:
        return Reason("sung", suit=SUIT_NAMES[suit])
    return Reason("one_cante")
