"""Matches as they are stored: terms, seats, and each hand's deals and actions."""

import json
import secrets
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from guinote_env import Game, Rules
from guinote_env.game.hand import replayed
from guinote_env.game.match import match_of
from guinote_table import limits

_CODE_LETTERS, _CODE_LENGTH = "ABCDEFGHJKMNPQRSTUVWXYZ23456789", 8  # none that look alike

Marks = dict[str, bool]  # the announcements that a seat has queued, or has taken off its queue


@dataclass(frozen=True)
class Terms:
    rules: Rules
    ranked: bool = False
    public: bool = False
    loaded: bool = False
    clock: int = 30
    guided: bool = False

    @property
    def is_tallied(self) -> bool:
        """Cards that were not dealt by chance earn nothing."""
        return not (self.loaded or self.guided)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(Rules(**fields.pop("rules")), **fields)


class Player(NamedTuple):
    id: int
    name: str | None  # None for a guest


class Seat(NamedTuple):
    """A person's, a CPU's, or with neither an open one."""

    player: Player | None = None
    level: str | None = None
    alias: str | None = None  # who sat here, by the record of a finished match that was loaded

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"player": self.player and self.player._asdict()}


OPEN = Seat()
PERSON = "person"  # in place of a level


class Score(NamedTuple):
    garras: tuple[int, int] = (0, 0)
    cotos: tuple[int, int] = (0, 0)
    winner: int | None = None
    given_up_by: int | None = None  # a seat

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(tuple(fields.pop("garras")), tuple(fields.pop("cotos")), **fields)

    @classmethod
    def after(cls, games: Sequence[Game]) -> Self:
        match = match_of(games, 0) if games else cls()
        return cls(match.garras, match.cotos, match.winner)

    def after_giving_up(self, seat: int) -> Self:
        return self._replace(winner=1 - seat % 2, given_up_by=seat)

    @property
    def is_coto_closed(self) -> bool:
        """By the hand that has just ended."""
        return not any(self.garras)


class RatingChange(NamedTuple):
    rating: float  # after the match
    change: float


def new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def next_hand(rules: Rules, games: Sequence[Game]) -> Game:
    """Shuffled by the system's secure generator, and by no seed."""
    chance, cards = secrets.SystemRandom(), Game(rules, 0).deals[0]
    leader = match_of(games, 0).game.leader if games else chance.randrange(rules.players)
    return Game(rules, 0, deals=[chance.sample(cards, len(cards)) for _ in range(2)], leader=leader)


def _listed(actions: Sequence[str]) -> str:
    return "".join(f"{action}," for action in actions)


class Matches:
    """Callers wrap changes in `with database`, so that those which belong together commit so."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def add(self, code: str, terms: Terms, seats: Sequence[Seat]) -> None:
        row = code, json.dumps(asdict(terms)), json.dumps(Score()._asdict()), time.time()
        self._run("INSERT INTO matches VALUES (?, ?, ?, 0, ?, NULL)", row)
        self.set_seats(code, dict(enumerate(seats)))

    def remove(self, code: str) -> None:
        self._run("DELETE FROM matches WHERE code = ?", [code])

    def unlist(self, code: str, seat: int) -> None:
        """The others keep the match as it was. It is gone once nobody lists it."""
        self._run("UPDATE seats SET is_listed = 0 WHERE code = ? AND seat = ?", [code, seat])
        query = "SELECT 1 FROM seats WHERE code = ? AND is_listed AND player IS NOT NULL"
        if not self._run(query, [code]).fetchone():
            self.remove(code)

    def set_seats(self, code: str, seats: dict[int, Seat]) -> None:
        for number, (player, level, alias) in seats.items():
            self._run(
                "INSERT OR REPLACE INTO seats (code, seat, player, level, alias)"
                " VALUES (?, ?, ?, ?, ?)",
                [code, number, player and player.id, level, alias],
            )

    def transfer(self, guest: Player, player: Player) -> None:
        """All the guest's seats, but those at a table where the player has one too."""
        self._run(
            "UPDATE seats SET player = :player WHERE player = :guest"
            " AND code NOT IN (SELECT code FROM seats WHERE player = :player)",
            {"guest": guest.id, "player": player.id},
        )

    def set_marks(self, code: str, seat: int, marks: Marks) -> None:
        row = json.dumps(marks), code, seat
        self._run("UPDATE seats SET marks = ? WHERE code = ? AND seat = ?", row)

    def set_result(self, code: str, seat: int, rating: RatingChange | None) -> None:
        """It is news until his page says that it has shown it."""
        self._run(
            "UPDATE seats SET rating = ?, rating_change = ?, has_news = 1"
            " WHERE code = ? AND seat = ?",
            [*(rating or (None, None)), code, seat],
        )

    def note_visit(self, code: str) -> None:
        self._run(
            "UPDATE matches SET updated = ? WHERE code = ? AND NOT is_over", [time.time(), code]
        )

    def clear_news(self, code: str, seat: int) -> None:
        self._run("UPDATE seats SET has_news = 0 WHERE code = ? AND seat = ?", [code, seat])

    def set_rematch(self, code: str, rematch: str) -> None:
        self._run("UPDATE matches SET rematch = ? WHERE code = ?", [rematch, code])

    def rematch(self, code: str) -> str | None:
        """The code of the table that follows this one, until its match is over."""
        row = self._run(
            "SELECT code FROM matches"
            " WHERE code = (SELECT rematch FROM matches WHERE code = ?) AND NOT is_over",
            [code],
        ).fetchone()
        return row and row[0]

    def set_score(self, code: str, score: Score) -> None:
        row = json.dumps(score._asdict()), score.winner is not None, time.time(), code
        self._run("UPDATE matches SET score = ?, is_over = ?, updated = ? WHERE code = ?", row)

    def add_hand(self, code: str, number: int, game: Game) -> None:
        row = code, number, game.leader, json.dumps(game.deals), _listed(game.actions), time.time()
        self._run("INSERT INTO hands VALUES (?, ?, ?, ?, ?, ?)", row)

    def add_actions(self, code: str, number: int, actions: Sequence[str]) -> None:
        """The time goes with the hand, so that a move writes one page of the database."""
        self._run(
            "UPDATE hands SET actions = actions || ?, played = ? WHERE code = ? AND number = ?",
            [_listed(actions), time.time(), code, number],
        )

    def terms(self, code: str) -> Terms | None:
        row = self._run("SELECT terms FROM matches WHERE code = ?", [code]).fetchone()
        return row and Terms.from_json(row[0])

    def seats(self, code: str) -> list[Seat]:
        rows = self._run(
            "SELECT id, name, level, alias FROM seats LEFT JOIN players ON id = player"
            " WHERE code = ? ORDER BY seat",
            [code],
        )
        return [Seat(number and Player(number, name), *rest) for number, name, *rest in rows]

    def score(self, code: str) -> Score:
        (text,) = self._run("SELECT score FROM matches WHERE code = ?", [code]).fetchone()
        return Score.from_json(text)

    def marks(self, code: str) -> list[Marks]:
        rows = self._run("SELECT marks FROM seats WHERE code = ? ORDER BY seat", [code])
        return [json.loads(text) for (text,) in rows]

    def rating_change(self, code: str, seat: int) -> RatingChange | None:
        query = "SELECT rating, rating_change FROM seats WHERE code = ? AND seat = ?"
        row = self._run(f"{query} AND rating IS NOT NULL", [code, seat]).fetchone()
        return row and RatingChange(*row)

    def games(self, code: str, rules: Rules) -> list[Game]:
        query = "SELECT leader, deals, actions FROM hands WHERE code = ? ORDER BY number"
        return [
            replayed(rules, json.loads(deals), leader, actions.split(",")[:-1])
            for leader, deals, actions in self._run(query, [code])
        ]

    def unfinished(self, player: Player) -> dict[str, Terms]:
        rows = self._run(
            "SELECT code, terms FROM seats JOIN matches USING (code)"
            " WHERE player = ? AND NOT is_over",
            [player.id],
        )
        return {code: Terms.from_json(terms) for code, terms in rows}

    def count_loaded(self, player: Player) -> int:
        return self._run(
            "SELECT count(*) FROM seats JOIN matches USING (code)"
            " WHERE player = ? AND json_extract(terms, '$.loaded')",
            [player.id],
        ).fetchone()[0]

    def listing(self, player: Player, skip: int = 0) -> list[dict[str, Any]]:
        """One page: the unfinished ones first, and then the latest."""
        rows = self._run(
            "SELECT code, seat, terms, score, has_news, iif(is_over, updated, max(updated,"
            "  (SELECT coalesce(max(played), 0) FROM hands WHERE code = matches.code))) AS latest"
            " FROM seats JOIN matches USING (code) WHERE player = ? AND is_listed"
            " ORDER BY is_over, latest DESC, code LIMIT ? OFFSET ?",
            [player.id, limits.MATCHES_PER_PAGE, skip],
        )
        return [
            {"code": code, "seat": seat, "terms": asdict(Terms.from_json(terms))}
            | {"score": Score.from_json(score)._asdict(), "updated": updated}
            | {"seats": [each.to_dict() for each in self.seats(code)], "has_news": bool(has_news)}
            for code, seat, terms, score, has_news, updated in rows.fetchall()
        ]
