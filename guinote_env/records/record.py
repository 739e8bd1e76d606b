"""A hand or a match, whole or as one seat saw it."""

import io
import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from guinote_env.engine.chance import derive
from guinote_env.game.hand import Game, View, replayed
from guinote_env.game.match import Match, match_of
from guinote_env.records.contents import Contents, Notes
from guinote_env.records.decoding import TOO_LONG, decode
from guinote_env.records.encoding import encode, fields_of
from guinote_env.records.notation.lines import BadLine, grouped, stray_line
from guinote_env.records.notation.reading import read_written
from guinote_env.records.notation.writing import written
from guinote_env.records.replay import replay_of
from guinote_env.support.errors import GuinoteError, brief, of_type, printable, whole_number
from guinote_env.support.seeds import key_from
from guinote_env.text.language import language_code, tr
from guinote_env.text.names import ACTION_NAMES


class Decision(NamedTuple):
    """One action of a record, with what its player knew.

    Attributes:
        hand: The hand's place in the record, from 0.
        turn: The action's place in that hand's actions, from 0.
        view: The mover's view, just before the action.
        action: The action's name.
    """

    hand: int  # its place in the record
    turn: int  # its place in that hand's actions
    view: View  # the mover's, just before it
    action: str


class Record(Contents):
    """An unchanging copy of a hand or a match, to store, replay or review.

    docs/records.md defines its format.

    Args:
        source: A `Game` or a `Match`, finished or not. A `View` gives a one-seat record, which
            holds only what that seat saw.
        players: A name for each seat. By default "seat 0" and so on.
        notes: Texts or numbers of your own, by name.

    Attributes:
        is_match: Whether it is of a match, and not of a single hand.
        seat: The seat of a one-seat record. None in a full one.
        players: The name of each seat.
        notes: The notes that it was given.

    Examples:
        >>> from guinote_env import Game, Record, Rules
        >>> game = Game(Rules(players=2), seed=7)
        >>> game.apply(game.legal_actions()[0])
        >>> record = Record(game, players=["north", "south"])
        >>> Record.from_json(record.to_json()).resume().actions == game.actions
        True
    """

    def __init__(
        self,
        source: Game | Match | View,
        players: Sequence[str] | None = None,
        notes: Notes | None = None,
    ) -> None:
        if isinstance(source, View):
            super().__init__([source.sample_world(0)], False, source.seat, players, notes)
        elif isinstance(source, Game):
            super().__init__([source.copy()], False, None, players, notes)
        elif isinstance(source, Match):
            super().__init__(source.games, True, None, players, notes)
        else:
            raise GuinoteError(f"a record is made of a Game, Match or View, not {brief(source)}")

    @classmethod
    def _of(cls, contents: Contents) -> Self:
        record = cls.__new__(cls)
        vars(record).update(vars(contents))
        return record

    @property
    def hands(self) -> list[Game] | list[View]:
        """Each hand as far as it was played: a `Game`, or in a one-seat record a `View`."""
        if self.seat is None:
            return [game.copy() for game in self._games]
        return [game.view(self.seat) for game in self._games]

    def at(self, turn: int, hand: int = 0) -> Game | View:
        """Go back to an earlier position.

        Args:
            turn: How many of the hand's actions have been made. 0 is the position as dealt.
            hand: The hand's place in the record, from 0.

        Returns:
            A `Game`, or in a one-seat record a `View`.
        """
        whole = self._games[whole_number("hand", hand, 0, len(self._games) - 1)]
        actions = whole.actions[: whole_number("turn", turn, 0, len(whole.actions))]
        game = replayed(whole.rules, whole.deals, whole.leader, actions)
        return game if self.seat is None else game.view(self.seat)

    def one_seat(self, seat: int) -> "Record":
        """A record of only what one seat saw. The notes are left out, since they may tell more.

        Args:
            seat: The seat to keep.

        Raises:
            GuinoteError: This is already another seat's record.
        """
        seat = self._known_seat(seat)
        worlds = [game.view(seat).sample_world(0) for game in self._games]
        return Record._of(Contents(worlds, self.is_match, seat, self.players, None))

    def decisions(self, seat: int | None = None) -> Iterator[Decision]:
        """Go through the actions in order, forced ones included.

        Args:
            seat: Whose actions. By default those of every seat whose cards the record knows.

        Yields:
            Each action, with the view from which it was chosen.
        """
        seat = self.seat if seat is None else self._known_seat(seat)
        turns = replay_of(self._games)
        movers = turns.states["mover"]
        chosen = np.arange(len(movers)) if seat is None else np.flatnonzero(movers == seat)
        for index, view in zip(chosen.tolist(), turns.views(chosen), strict=True):
            hand, turn = turns.rows[index].item(), turns.numbers[index].item()
            yield Decision(hand, turn, view, ACTION_NAMES[turns.actions[index]])

    def resume(self, seed: int | None = None) -> Game | Match:
        """Make a `Game` or a `Match` to play on from where the record stops.

        Args:
            seed: Deals a match's next hands, and the cards that a one-seat record never saw.
        """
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
        """The record as one line of a file of records, without its line break."""
        return encode(self)

    @staticmethod
    def from_json(line: str) -> "Record":
        """Read one record.

        Args:
            line: What `to_json` returned, or a line of a file of records.

        Raises:
            GuinoteError: The line is not a record, or its play breaks the rules.
        """
        return Record._of(decode(line))

    def to_text(self, language: str = "en") -> str:
        """Write it as a player would, with a line for each trick.

        Args:
            language: "en" or "es". Either is read back.

        Returns:
            Its lines in the notation of docs/notation.md, which lose nothing.
        """
        return written(self, language_code(language))

    @staticmethod
    def from_text(text: str) -> "Record":
        """Read one hand or match in the notation of docs/notation.md.

        Args:
            text: Its lines, in English or Spanish.

        Returns:
            A one-seat record, or a full one if the text has everybody's cards.

        Raises:
            GuinoteError: It names the line and the card that cannot be right.
        """
        lines = io.StringIO(of_type("text", text, str, "a written hand"), newline=None)
        stripped = (line.lstrip("\N{BOM}").strip() for line in lines)
        found = list(islice(grouped(each for each in enumerate(stripped, 1) if each[1]), 2))
        try:
            for number, block in found:
                if not isinstance(block, list):
                    raise BadLine(str(stray_line()) if block else TOO_LONG, number)
            records = [read_written(block) for _, block in found if isinstance(block, list)]
        except BadLine as error:
            fault = tr("line {number}: {cause}", number=error.number, cause=error)
            raise GuinoteError(fault) from None
        if len(records) != 1:
            raise GuinoteError(
                "the text must hold one record: read_records reads a file of several"
            )
        return Record._of(records[0])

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
