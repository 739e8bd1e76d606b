"""What a record holds, checked: all that its line of JSON is written from and read into."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from guinote_env.game.hand import Game
from guinote_env.game.match import match_of
from guinote_env.game.rules import Rules
from guinote_env.support.errors import GuinoteError, brief

Notes: TypeAlias = Mapping[str, str | int | float | bool | None]

MAX_NAME_LENGTH = 4096


class Contents:
    """What a `Record` holds."""

    def __init__(
        self,
        games: Sequence[Game],
        is_match: bool,
        seat: int | None,
        players: Sequence[str] | None,
        notes: Notes | None,
    ) -> None:
        # A one-seat record holds worlds that are sampled from its views, and shows only the views.
        self._games, self.is_match, self.seat = tuple(games), is_match, seat
        self.players = _checked_players(players, self.rules.players)
        self.notes = _checked_notes({} if notes is None else notes)

    @property
    def rules(self) -> Rules:
        """The rules that it was played by."""
        return self._games[0].rules

    @property
    def winner(self) -> int | None:
        """The side that won the hand or the match, or None if it is unfinished."""
        return match_of(self._games, 0).winner if self.is_match else self._games[0].winner


def _checked_players(players: Sequence[str] | None, seats: int) -> tuple[str, ...]:
    if players is None:
        return tuple(f"seat {seat}" for seat in range(seats))
    if (
        not isinstance(players, list | tuple)
        or len(players) != seats
        or not all(isinstance(name, str) and len(name) <= MAX_NAME_LENGTH for name in players)
    ):
        raise GuinoteError(
            f"players must list {seats} names of up to {MAX_NAME_LENGTH:,} characters,"
            f" not {brief(players)}"
        )
    return tuple(players)


def _checked_notes(notes: Notes) -> Notes:
    if not isinstance(notes, Mapping) or not all(map(_is_note, notes, notes.values())):
        raise GuinoteError(f"notes must map names to texts or finite numbers, not {brief(notes)}")
    return dict(notes)


def _is_note(name: object, value: object) -> bool:
    is_plain = isinstance(value, str | int | None)
    return isinstance(name, str) and (
        is_plain or (isinstance(value, float) and math.isfinite(value))
    )
