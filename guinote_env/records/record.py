"""A hand or a match, whole or as one seat saw it."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from guinote_env.engine.chance import derive
from guinote_env.game.hand import Game, View
from guinote_env.game.match import Match, match_of
from guinote_env.records.contents import Contents, Notes
from guinote_env.records.decoding import decode
from guinote_env.records.encoding import encode, fields_of
from guinote_env.records.replay import replay_of
from guinote_env.support.errors import GuinoteError, brief, printable, whole_number
from guinote_env.support.seeds import key_from
from guinote_env.text.names import ACTION_NAMES


class Decision(NamedTuple):
    """One action of a record."""

    hand: int  # its place in the record
    turn: int  # its place in that hand's actions
    view: View  # the mover's, just before it
    action: str


class Record(Contents):
    """An unchanging copy of a `Game` or a `Match`, or the one-seat record of a `View`.

    `players` are names for the seats, and `notes` any numbers or texts of your own.
    """

    def __init__(
        self,
        source: Game | Match | View,
        players: Sequence[str] | None = None,
        notes: Notes | None = None,
    ) -> None:
        if isinstance(source, View):
            self._fill([source.sample_world(0)], False, source.seat, players, notes)
        elif isinstance(source, Game):
            self._fill([source.copy()], False, None, players, notes)
        elif isinstance(source, Match):
            self._fill(source.games, True, None, players, notes)
        else:
            raise GuinoteError(f"a record is made of a Game, Match or View, not {brief(source)}")

    @property
    def hands(self) -> list[Game] | list[View]:
        """Each hand as far as it was played: a `Game`, or in a one-seat record a `View`."""
        if self.seat is None:
            return [game.copy() for game in self._games]
        return [game.view(self.seat) for game in self._games]

    def at(self, turn: int, hand: int = 0) -> Game | View:
        """That hand after `turn` of its actions: a `Game`, or in a one-seat record a `View`."""
        whole = self._games[whole_number("hand", hand, 0, len(self._games) - 1)]
        game, actions = Game(whole.rules, deals=whole.deals, leader=whole.leader), whole.actions
        for action in actions[: whole_number("turn", turn, 0, len(actions))]:
            game.apply(action)
        return game if self.seat is None else game.view(self.seat)

    def one_seat(self, seat: int) -> "Record":
        """Only what this seat saw. The notes are left out, since they may tell more."""
        seat = self._known_seat(seat)
        worlds = [game.view(seat).sample_world(0) for game in self._games]
        return Record._of(worlds, self.is_match, seat, self.players, None)

    def decisions(self, seat: int | None = None) -> Iterator[Decision]:
        """Every action of one seat, or of all whose cards the record knows."""
        seat = self.seat if seat is None else self._known_seat(seat)
        turns = replay_of(self._games)
        movers = turns.states["mover"]
        chosen = np.arange(len(movers)) if seat is None else np.flatnonzero(movers == seat)
        for index, view in zip(chosen.tolist(), turns.views(chosen), strict=True):
            hand, turn = turns.rows[index].item(), turns.numbers[index].item()
            yield Decision(hand, turn, view, ACTION_NAMES[turns.actions[index]])

    def resume(self, seed: int | None = None) -> Game | Match:
        """To play on. `seed` deals a match's next hands, and the cards that one seat never saw."""
        key, games = key_from(seed), [game.copy() for game in self._games]
        if self.seat is not None:
            views = enumerate(game.view(self.seat) for game in games)
            games = [view.sample_world(derive(key, -3 - index)) for index, view in views]
        return match_of(games, key) if self.is_match else games[0]

    def _known_seat(self, seat: int) -> int:
        seat = whole_number("seat", seat, 0, self.rules.players - 1)
        if self.seat not in (None, seat):
            raise GuinoteError(f"this record holds only what seat {self.seat} saw, not seat {seat}")
        return seat

    def to_json(self) -> str:
        """One line of a file of records, without its line break."""
        return encode(self)

    @staticmethod
    def from_json(line: str) -> "Record":
        return decode(line, Record)

    def _canonical(self) -> str:
        """The order of the notes means nothing, and tools that rewrite JSON change it."""
        return json.dumps(fields_of(self), sort_keys=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._canonical() == other._canonical()

    def __hash__(self) -> int:
        return hash(self._canonical())

    def __repr__(self) -> str:
        kind = f"a match of {len(self._games)} hands" if self.is_match else "a hand"
        seen = "" if self.seat is None else f", as seat {self.seat} saw it"
        return f"<Record of {kind}{seen}: {printable(', '.join(self.players))}>"
