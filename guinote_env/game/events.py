"""A seat's history, as a list of events."""

from typing import Any, NamedTuple

import numpy as np

from guinote_env.engine import single
from guinote_env.engine.knowledge import EVENT_KINDS, MAX_EVENTS, ON_ASK, ON_SING
from guinote_env.engine.state import NONE, States
from guinote_env.support.errors import GuinoteError, brief
from guinote_env.text.names import CARD_NAMES, SUIT_LETTERS
from guinote_env.text.spelling import standard_name, suit_letter


class Event(NamedTuple):
    """One thing that a seat saw: an item of `View.history`.

    Attributes:
        kind: "deal", "draw", "play", "trick", "sing", "exchange", "ask", "declare" or "pass".
        seat: Who acted or drew. For "deal" it is the leader, and for "trick" the winner.
        card: The card that was drawn, played or taken in an exchange. For "deal" it is the face-up
            card. Otherwise None.
        suit: The letter of the suit that was sung, or shown on asking. None for another seat's
            hidden 20, and for the other kinds.
    """

    kind: str
    seat: int
    card: str | None = None
    suit: str | None = None


def event_from(index: int, written: Any) -> Event:
    """From an `Event`, or a list of its fields in which the empty ones may be left out."""
    is_listed = isinstance(written, list | tuple)
    match [part for part in written if part is not None] if is_listed else None:
        case [str(kind), seat]:
            return Event(kind.lower(), seat)
        case [str(kind), seat, str(detail)] if kind.lower() in ("sing", "ask"):
            return Event(kind.lower(), seat, suit=suit_letter(detail) or detail)
        case [str(kind), seat, str(card)]:
            name = card if card in CARD_NAMES else standard_name(card)
            return Event(kind.lower(), seat, card=name or card)
    raise GuinoteError(
        f'event {index} must be an Event, or like ["play", 0, "12E"], not {brief(written)}'
    )


def read_events(hand: States, seat: int, start: int = 0) -> tuple[Event, ...]:
    rows = np.empty((MAX_EVENTS, 3), np.int8)
    length = single.events(hand, seat, rows)
    return tuple(_event(*row) for row in rows[start:length].tolist())


def _event(kind: int, seat: int, detail: int) -> Event:
    if detail == NONE:
        return Event(EVENT_KINDS[kind], seat)
    if kind in (ON_SING, ON_ASK):
        return Event(EVENT_KINDS[kind], seat, suit=SUIT_LETTERS[detail])
    return Event(EVENT_KINDS[kind], seat, card=CARD_NAMES[detail])
