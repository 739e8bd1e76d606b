"""Whose turn it is, how long it lasts, and what happens when it runs out.

Among several people no time depends on a card: a turn of announcements lasts a fixed window, and
every card of a CPU one pause. Alone with CPUs nothing waits, and the page sets the pace.
"""

import math
import time
from enum import Enum, auto
from typing import Any, NamedTuple

from guinote_env import Game, View
from guinote_env.lowlevel import HAND_SIZE, TO_WIN, state_of
from guinote_table.limits import Pace
from guinote_table.play.announcements import has_deal_ended, next_queued, offers_to
from guinote_table.play.cpu import stand_in
from guinote_table.play.scene import worth_of_cantes
from guinote_table.play.stored_match import StoredMatch
from guinote_table.store.matches import OPEN


class Step(Enum):
    """What the table does by itself."""

    DEAL = auto()  # the first hand, or the deal that follows a count
    PLAY = auto()  # a queued announcement, or a pass
    CPU_ANNOUNCES = auto()
    CPU_PLAYS = auto()
    STAND_IN = auto()  # for a person whose clock has run out
    FREE_SEAT = auto()  # of somebody who is missing before the first deal


class Due(NamedTuple):
    """The table's next step, unless a person acts first."""

    seconds: float  # from the start of the turn
    step: Step | None = None
    action: str = ""  # to PLAY
    level: str = ""  # of the CPU
    seat: int = 0  # to free


_NEVER = Due(math.inf)
_ROUTINE = frozenset({"pass", "declare"})  # count as declined from the start of a deal


class Turns:
    """All of a table's state that is not stored. Only its own methods change it."""

    def __init__(self, match: StoredMatch, pace: Pace) -> None:
        self._match, self._pace = match, pace
        self._is_counting = bool(match.games) and has_deal_ended(self.game)
        self._began = time.monotonic()  # this turn
        self._present: set[int] = set()
        self._away: set[int] = set()  # people for whom a CPU plays until they are back
        self._ready: set[int] = set()  # people who have read the count
        self._reviewing: set[int] = set()  # people who have opened the hand's review
        self.missing: dict[int, float] = {}  # people who are not present, and since when
        self._declined = _ROUTINE

    # What happens.

    def take_attendance(self, present: set[int]) -> None:
        """After any change of seats or connections."""
        now, missing = time.monotonic(), self._match.people.keys() - present
        self.missing = {seat: self.missing.get(seat, now) for seat in missing}
        self._present = present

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

    def mark_reviewing(self, seat: int) -> None:
        self._reviewing.add(seat)

    def end_turn(self, before: Game, action: str) -> None:
        """Once the match has stored the action that was made in the position `before`."""
        self._is_counting, self._began = has_deal_ended(self.game), time.monotonic()
        if self._is_counting:
            self._ready, self._reviewing, self._declined = set(), set(), _ROUTINE
        elif action == "pass" and self._match.seats[before.to_move or 0].player:
            self._declined |= set(before.legal_actions()) - {"ask"}

    def begin_deal(self) -> None:
        self._is_counting, self._began = False, time.monotonic()

    # What is due.

    def due(self) -> Due:
        match = self._match
        if not match.games:
            return self._due_before_match()
        if match.is_over:
            return _NEVER
        if not self._is_counting:
            marks = match.marks[self.game.to_move or 0]
            return self.due_in(self.game, next_queued(marks, self.game) if marks else None)
        return self._due_after_count()

    def _due_before_match(self) -> Due:
        if self.is_everybody_here and OPEN not in self._match.seats:
            return Due(0, Step.DEAL)
        pace, dues = self._pace, [_NEVER]
        for seat, since in self.missing.items():
            kept = pace.hosts_seat_kept if seat == self._match.host else pace.seat_kept
            dues.append(Due(since + kept - self._began, Step.FREE_SEAT, seat=seat))
        return min(dues, key=lambda due: due.seconds)

    def _due_after_count(self) -> Due:
        """Somebody who has only just gone may be reloading his page, so he is waited for."""
        readers = self._match.people.keys() - self._away - self._ready
        longest = self._pace.reviewing if readers & self._reviewing else self._pace.reading
        if not self._ready:
            return Due(longest, Step.DEAL) if self._match.is_shared else _NEVER
        return Due(max((self._wait_for(seat, longest) for seat in readers), default=0), Step.DEAL)

    def due_in(self, game: Game, queued: str | None = None) -> Due:
        """In a position of the deal in play, which may lie ahead of the stored one."""
        seat, legal, is_shared = game.to_move or 0, game.legal_actions(), self._match.is_shared
        level = self.level_of(seat)
        if not (is_shared or level or legal == ["pass"]):
            return _NEVER
        seconds = self._pace.window if is_shared and "pass" in legal else 0
        if seconds and not level and _is_last_draw_next(game):
            seconds *= 2  # it may be his last chance to exchange
        if queued or legal == ["pass"] or ("pass" in legal and not level):
            return Due(seconds, Step.PLAY, queued or "pass")
        if level:
            return Due(
                seconds, Step.CPU_ANNOUNCES if "pass" in legal else Step.CPU_PLAYS, "", level
            )
        return Due(self._wait_for(seat, self._match.terms.clock), Step.STAND_IN)

    def left_of(self, seconds: float) -> float:
        """Until this turn has lasted so long."""
        return max(0.0, self._began + seconds - time.monotonic())

    def _wait_for(self, seat: int, longest: float) -> float:
        """From the start of the turn. It is less for somebody who is not there."""
        if seat not in self.missing:
            return longest
        spent_here = max(0, self.missing[seat] - self._began)
        return min(longest, round(spent_here + self._pace.absent, 1))

    # How things stand.

    @property
    def game(self) -> Game:
        return self._match.games[-1]

    @property
    def is_counting(self) -> bool:
        """A match that was given up ends with a count too."""
        return self._is_counting or self._match.is_over

    @property
    def is_everybody_here(self) -> bool:
        return self._present.issuperset(self._match.people)

    @property
    def reviewers(self) -> set[int]:
        """Those who keep the count waiting by reading the hand's review."""
        return (self._reviewing & self._present) - self._ready

    def is_away(self, seat: int) -> bool:
        return seat in self._away and self._match.is_shared and not self._match.is_over

    def attendance(self) -> dict[str, list[int]]:
        return {"present": [*self._present], "away": list(filter(self.is_away, self._away))}

    def level_of(self, seat: int) -> str | None:
        """Of the CPU that plays this seat now, if one does."""
        if self.is_away(seat):
            return stand_in(self._match.terms.ranked)
        return self._match.seats[seat].level

    def offers(self, view: View) -> list[str]:
        """What this seat may queue."""
        return offers_to(view) if self._match.is_shared and not self._match.is_over else []

    def choices(self, view: View) -> dict[str, Any]:
        """For this seat's buttons. With `lapses` the page passes soon: he has seen them before."""
        legal, offers, marks = view.legal_actions, self.offers(view), self._match.marks[view.seat]
        # A trick before the last draw it may be his last chance too, if his side loses that one.
        may_be_last = _is_last_draw_next(view) and "exchange" in legal
        has_enough = None if self._match.terms.ranked else view.points[view.seat % 2] >= TO_WIN
        is_routine = "pass" in legal and len(legal) > 1 and self._declined.issuperset(legal)
        return {
            "offers": offers,
            "queued": [action for action in offers if marks.get(action)],
            "unmarked": [action for action in offers if action not in marks],
            "worth": worth_of_cantes(view, legal + offers),
            "is_last_exchange": may_be_last and len(view.hand) < HAND_SIZE,
            "has_enough": has_enough,
            "lapses": is_routine and not may_be_last and not self._match.is_shared,
        }


def _is_last_draw_next(position: Game | View) -> bool:
    return state_of(position)["stock"].item() == position.rules.players
