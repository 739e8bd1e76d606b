"""Whose turn it is, how long it lasts, and what happens when it runs out.

Among several people no time depends on a card: every turn of announcements lasts one window, and
every card of a CPU one pause. Alone with CPUs nothing waits, and the page sets the pace.
"""

import math
import time
from collections import defaultdict
from typing import Any

from guinote_env import Game, View
from guinote_env.game.announcements import possible_announcements
from guinote_env.lowlevel import first_announcement, state_of
from guinote_env.text.names import ACTION_NAMES, SUIT_LETTERS, action_number
from guinote_table.limits import Pace
from guinote_table.play.cpu import stand_in
from guinote_table.play.scene import worth_of_cantes
from guinote_table.play.stored_match import Reply, StoredMatch


def has_deal_ended(game: Game) -> bool:
    is_fresh = game.vuelta and not game.trick and not state_of(game)["tricks_done"].item()
    return game.to_move is None or is_fresh


class Turns:
    def __init__(self, match: StoredMatch, pace: Pace) -> None:
        self._match, self._pace = match, pace
        self.present: set[int] = set()
        self.away: set[int] = set()  # people for whom a CPU plays until they are back
        self.ready: set[int] = set()  # people who have read the count
        self.began = time.monotonic()  # this turn
        self._last_seen: dict[int, float] = {}
        self.queued: dict[int, list[str]] = defaultdict(list)
        self._declined = {"pass", "declare"}
        self.is_counting = bool(match.games) and has_deal_ended(self.game)

    @property
    def game(self) -> Game:
        return self._match.games[-1]

    def apply(self, action: str, reply: Reply | None) -> None:
        offered, mover = self.game.legal_actions(), self.game.to_move or 0
        self._match.apply(action, reply)
        self.is_counting, self.began = has_deal_ended(self.game), time.monotonic()
        if self.is_counting:
            self.ready, self._declined = set(), {"pass", "declare"}
            self.queued.clear()
        elif action == "pass" and self._match.seats[mover].player:
            self._declined |= set(offered) - {"ask"}
        for seat, actions in self.queued.items():
            offers = self.offers(self.game.view(seat)) if actions else []
            actions[:] = [each for each in actions if each in offers]

    def take_attendance(self, present: set[int]) -> None:
        self._last_seen |= dict.fromkeys(self.present, time.monotonic())
        self.present = present

    def offers(self, view: View) -> list[str]:
        """What this seat may queue."""
        if not self._match.is_shared:
            return []
        return possible_announcements(view) + ["ask"] * ("ask" in view.legal_actions)

    def level_of(self, seat: int) -> str | None:
        """Of the CPU that plays this seat now, if one does."""
        if seat in self.away and self._match.is_shared:
            return stand_in(self._match.terms.ranked)
        return self._match.seats[seat].level

    def next_queued(self, seat: int, legal: list[str]) -> str | None:
        """The exchange, the 40 and the 20s come before a declaration."""
        due = [action for action in self.queued.get(seat, ()) if action in legal]
        if len(due) < 2:
            return next(iter(due), None)
        trump = SUIT_LETTERS.index(self.game.trump)
        return ACTION_NAMES[
            first_announcement(sum(1 << action_number(each) for each in due), trump)
        ]

    def length(self) -> float:
        """Seconds from the start of this turn until the table acts by itself."""
        match, pace = self._match, self._pace
        if not match.games or match.score.winner is not None:
            return math.inf
        if self.is_counting:
            if self.ready and self.ready >= self.present - self.away:
                return 0
            return pace.reading if match.is_shared else math.inf
        seat, legal = self.game.to_move or 0, self.game.legal_actions()
        if not match.is_shared:
            return 0 if self.level_of(seat) or legal == ["pass"] else math.inf
        if "pass" in legal:
            return pace.window
        if self.level_of(seat) or self.next_queued(seat, legal):
            return 0
        if seat in self.present:
            return match.terms.clock
        spent_here = max(0, self._last_seen.get(seat, self.began) - self.began)
        return min(match.terms.clock, round(spent_here + pace.absent, 1))

    def left_of(self, length: float) -> float:
        return max(0.0, self.began + length - time.monotonic())

    def choices(self, view: View) -> dict[str, Any]:
        """For this seat's buttons. With `lapses` the page passes soon: he has seen them before."""
        legal, offers = view.legal_actions, self.offers(view)
        is_routine = "pass" in legal and len(legal) > 1 and self._declined.issuperset(legal)
        return {
            "offers": offers,
            "queued": self.queued.get(view.seat, []),
            "worth": worth_of_cantes(view, legal + offers),
            "lapses": is_routine and not self._match.is_shared,
        }
