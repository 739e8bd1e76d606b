"""Whose turn it is, how long it lasts, and what happens when it runs out.

Among several people no time depends on a card: every turn of announcements lasts one window, and
every card of a CPU one pause. Alone with CPUs nothing waits, and the page sets the pace.
"""

import math
import time
from collections import defaultdict
from enum import Enum, auto
from typing import Any, NamedTuple

from guinote_env import Game, View
from guinote_env.game.announcements import possible_announcements
from guinote_env.lowlevel import first_announcement, state_of
from guinote_env.text.names import ACTION_NAMES, SUIT_LETTERS, action_number
from guinote_table.limits import Pace
from guinote_table.play.cpu import stand_in
from guinote_table.play.scene import worth_of_cantes
from guinote_table.play.stored_match import StoredMatch
from guinote_table.refusals import Refusal


def has_deal_ended(game: Game) -> bool:
    is_fresh = game.vuelta and not game.trick and not state_of(game)["tricks_done"].item()
    return game.to_move is None or is_fresh


class Step(Enum):
    """What the table does by itself."""

    END_COUNT = auto()
    PLAY = auto()  # a queued announcement, or a pass
    CPU_ANNOUNCES = auto()
    CPU_PLAYS = auto()
    STAND_IN = auto()  # for a person whose clock has run out


class Due(NamedTuple):
    """The table's next step, unless a person acts first."""

    seconds: float  # from the start of the turn
    step: Step | None = None
    action: str = ""  # to PLAY
    level: str = ""  # of the CPU


_NEVER = Due(math.inf)
_ROUTINE = frozenset({"pass", "declare"})  # count as declined from the start of a deal


class Turns:
    """All of a table's state that is not stored. Only its own methods change it."""

    def __init__(self, match: StoredMatch, pace: Pace) -> None:
        self._match, self._pace = match, pace
        self._has_begun = bool(match.games)
        self._is_counting = self._has_begun and has_deal_ended(self.game)
        self._began = time.monotonic()  # this turn
        self._present: set[int] = set()
        self._away: set[int] = set()  # people for whom a CPU plays until they are back
        self._ready: set[int] = set()  # people who have read the count
        self._last_seen: dict[int, float] = {}
        self._queued: dict[int, list[str]] = defaultdict(list)
        self._declined = _ROUTINE

    # What happens.

    def take_attendance(self, present: set[int]) -> None:
        """After any change of seats or connections. The first turn starts with the first deal."""
        self._last_seen |= dict.fromkeys(self._present, time.monotonic())
        self._present = present
        if self._match.games and not self._has_begun:
            self._has_begun, self._began = True, time.monotonic()

    def mark_away(self, seat: int) -> None:
        self._away.add(seat)

    def mark_connected(self, seat: int) -> None:
        """The clock runs on, or reconnecting would buy time."""
        self._away.discard(seat)

    def mark_back(self, seat: int) -> None:
        self._away.discard(seat)
        if self.game.to_move == seat and "pass" not in self.game.legal_actions():
            self._began = time.monotonic()

    def mark_ready(self, seat: int) -> None:
        self._ready.add(seat)

    def queue(self, seat: int, action: str, wanted: bool) -> None:
        if wanted and action not in self._offers(self.game.view(seat)):
            raise Refusal("cannot_queue")
        others = [each for each in self._queued[seat] if each != action]
        self._queued[seat] = others + [action] * wanted

    def end_turn(self, before: Game, action: str) -> None:
        """Once the match has stored the action that was made in the position `before`."""
        self._is_counting, self._began = has_deal_ended(self.game), time.monotonic()
        if self._is_counting:
            self._ready, self._declined = set(), _ROUTINE
            self._queued.clear()
        elif action == "pass" and self._match.seats[before.to_move or 0].player:
            self._declined |= set(before.legal_actions()) - {"ask"}
        for seat, actions in self._queued.items():
            offers = self._offers(self.game.view(seat)) if actions else []
            actions[:] = [each for each in actions if each in offers]

    def end_count(self) -> None:
        self._is_counting, self._began = False, time.monotonic()

    # What is due.

    def due(self) -> Due:
        match = self._match
        if not match.games or match.score.winner is not None:
            return _NEVER
        if not self._is_counting:
            return self.due_in(self.game, self._next_queued())
        if self._ready and self._ready >= self._present - self._away:
            return Due(0, Step.END_COUNT)
        return Due(self._pace.reading, Step.END_COUNT) if match.is_shared else _NEVER

    def due_in(self, game: Game, queued: str | None = None) -> Due:
        """In a position of the deal in play, which may lie ahead of the stored one."""
        seat, legal, is_shared = game.to_move or 0, game.legal_actions(), self._match.is_shared
        level = self.level_of(seat)
        if not (is_shared or level or legal == ["pass"]):
            return _NEVER
        seconds = self._pace.window if is_shared and "pass" in legal else 0
        if queued or legal == ["pass"] or ("pass" in legal and not level):
            return Due(seconds, Step.PLAY, queued or "pass")
        if level:
            return Due(
                seconds, Step.CPU_ANNOUNCES if "pass" in legal else Step.CPU_PLAYS, "", level
            )
        return Due(self._clock_of(seat), Step.STAND_IN)

    def left_of(self, seconds: float) -> float:
        """Until this turn has lasted so long."""
        return max(0.0, self._began + seconds - time.monotonic())

    def _clock_of(self, seat: int) -> float:
        if seat in self._present:
            return self._match.terms.clock
        spent_here = max(0, self._last_seen.get(seat, self._began) - self._began)
        return min(self._match.terms.clock, round(spent_here + self._pace.absent, 1))

    def _next_queued(self) -> str | None:
        """The mover's. The exchange, the 40 and the 20s come before a declaration."""
        legal = self.game.legal_actions()
        due = [action for action in self._queued.get(self.game.to_move or 0, ()) if action in legal]
        if len(due) < 2:
            return next(iter(due), None)
        actions = sum(1 << action_number(each) for each in due)
        return ACTION_NAMES[first_announcement(actions, SUIT_LETTERS.index(self.game.trump))]

    # How things stand.

    @property
    def game(self) -> Game:
        return self._match.games[-1]

    @property
    def is_counting(self) -> bool:
        return self._is_counting

    def is_away(self, seat: int) -> bool:
        return seat in self._away

    def attendance(self) -> dict[str, list[int]]:
        return {"present": [*self._present], "away": [*self._away]}

    def level_of(self, seat: int) -> str | None:
        """Of the CPU that plays this seat now, if one does."""
        if seat in self._away and self._match.is_shared:
            return stand_in(self._match.terms.ranked)
        return self._match.seats[seat].level

    def _offers(self, view: View) -> list[str]:
        """What this seat may queue."""
        if not self._match.is_shared:
            return []
        return possible_announcements(view) + ["ask"] * ("ask" in view.legal_actions)

    def choices(self, view: View) -> dict[str, Any]:
        """For this seat's buttons. With `lapses` the page passes soon: he has seen them before."""
        legal, offers = view.legal_actions, self._offers(view)
        is_routine = "pass" in legal and len(legal) > 1 and self._declined.issuperset(legal)
        return {
            "offers": offers,
            "queued": self._queued.get(view.seat, []),
            "worth": worth_of_cantes(view, legal + offers),
            "lapses": is_routine and not self._match.is_shared,
        }
