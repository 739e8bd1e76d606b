"""A seat's history, as a list of events."""

from typing import NamedTuple

import numpy as np

from guinote_env.engine import single
from guinote_env.engine.knowledge import EVENT_KINDS, MAX_EVENTS, ON_ASK, ON_SING
from guinote_env.engine.state import NONE, States
from guinote_env.text.names import CARD_NAMES, SUIT_LETTERS


class Event(NamedTuple):
    """One thing that a seat saw. docs/game.md lists the kinds."""

    kind: str
    seat: int
    card: str | None = None
    suit: str | None = None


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
