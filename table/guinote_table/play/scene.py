"""What one browser is told of the cards. It is all made from that seat's view."""

from collections.abc import Sequence
from typing import Any

from guinote_env import Event, View
from guinote_env.game.events import read_events
from guinote_env.lowlevel import NONE, STRENGTH, cante_cards, cante_points, state_of
from guinote_env.pictures.table import cards_of
from guinote_env.text.names import SUIT_LETTERS, action_number, names_in
from guinote_table.counting import said


class Onlooker:
    """Follows one hand, and remembers what would lie on a real table."""

    def __init__(self) -> None:
        self._told = 0
        self._trick: list[tuple[int, str | None]] = []
        self._last_trick: dict[str, Any] | None = None
        self._cantes: list[dict[str, Any]] = []
        self._tricks_won = [0, 0]
        self._trump = ""

    def look(self, view: View, *, with_points: bool) -> dict[str, Any]:
        """Its `events` are the new ones. Somebody who joins in mid-hand is not told the past."""
        news = read_events(state_of(view), view.seat, self._told)
        events = [self._follow(event, view) for event in news]
        if not self._told and any(event.kind == "play" for event in news):
            events = []
        self._told += len(news)
        state, seats = state_of(view)[0], range(view.rules.players)
        if with_points:
            _add_running_counts(events, list(view.points))
        return {
            "events": events,
            "hand": sorted(view.hand, key=lambda card: _place_in_hand(card, self._trump)),
            "held": [len(cards_of(state, seat, False)) for seat in seats],
            "trick": self._trick.copy(),
            "last_trick": self._last_trick,
            "tricks_won": self._tricks_won.copy(),
            "cantes": self._cantes.copy(),
            "trump": self._trump,
            "face_up": view.face_up,
            "stock": view.stock,
            "vuelta": view.vuelta,
            "to_move": view.to_move,
            "legal": view.legal_actions,
        } | _running_count(view.points if with_points else None)

    def _follow(self, event: Event, view: View) -> dict[str, Any]:
        told = {name: value for name, value in event._asdict().items() if value is not None}
        match event.kind:
            case "deal":
                self._trump, self._last_trick = str(event.card)[-1], None
                self._cantes, self._tricks_won = [], [0, 0]
            case "play":
                self._trick.append((event.seat, event.card))
            case "trick":
                self._last_trick, self._trick = {"cards": self._trick, "winner": event.seat}, []
                self._tricks_won[event.seat % 2] += 1
            case "sing":
                told |= _cante(event.suit, view)
                self._cantes.append(told)
            case "ask":
                told |= _cante(event.suit, view)
                self._cantes[-1] = self._cantes[-1] | {"suit": event.suit}
        return told


def _running_count(points: Sequence[int] | None) -> dict[str, Any]:
    return {"points": points and list(points), "said": points and list(map(said, points))}


def _add_running_counts(events: list[dict[str, Any]], points: list[int]) -> None:
    """Backwards from the present points. A seat plays in every trick, so these end one at most."""
    for event in reversed(events):
        if event["kind"] in ("trick", "sing"):
            event["running"] = _running_count(points)
            if event["kind"] == "trick":
                return
            points[event["seat"] % 2] -= event["points"]


def _cante(letter: str | None, view: View) -> dict[str, Any]:
    suit = NONE if letter is None else SUIT_LETTERS.index(letter)
    cards = [] if letter is None else names_in(cante_cards(suit))
    return {"points": cante_points(state_of(view)[0], suit), "cards": cards}


def worth_of_cantes(view: View, actions: list[str]) -> dict[str, int]:
    return {each: _cante(each[-1], view)["points"] for each in actions if each.startswith("sing")}


def _place_in_hand(card: str, trump: str) -> tuple[bool, str, int]:
    return card[-1] == trump, card[-1], STRENGTH[action_number(card)]
