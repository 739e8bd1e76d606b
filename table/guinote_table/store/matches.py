"""Matches as they are stored: terms, seats, and each hand's deals and actions."""

import json
import secrets
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from guinote_env import Game, Rules
from guinote_env.game.match import match_of

_CODE_LETTERS, _CODE_LENGTH = "ABCDEFGHJKMNPQRSTUVWXYZ23456789", 8  # none that look alike
_LISTED = 60


@dataclass(frozen=True)
class Terms:
    rules: Rules
    ranked: bool = False
    public: bool = False
    loaded: bool = False
    clock: int = 30

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(Rules(**fields.pop("rules")), **fields)


class Player(NamedTuple):
    id: int
    name: str | None  # None for a guest

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


class Seat(NamedTuple):
    """A person's, a CPU's, or with neither an open one."""

    player: Player | None = None
    level: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"player": self.player and self.player.to_dict(), "level": self.level}


OPEN = Seat()
PERSON = "person"  # in place of a level


class Score(NamedTuple):
    garras: tuple[int, int] = (0, 0)
    cotos: tuple[int, int] = (0, 0)
    winner: int | None = None

    @classmethod
    def after(cls, games: Sequence[Game]) -> Self:
        match = match_of(games, 0) if games else cls()
        return cls(match.garras, match.cotos, match.winner)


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
        self._run("INSERT INTO matches VALUES (?, ?, ?, 0, ?)", row)
        self.set_seats(code, seats)

    def remove(self, code: str) -> None:
        self._run("DELETE FROM matches WHERE code = ?", [code])

    def unlist(self, code: str, seat: int) -> None:
        """The others keep the match as it was. It is gone once nobody lists it."""
        self._run("UPDATE seats SET is_listed = 0 WHERE code = ? AND seat = ?", [code, seat])
        query = "SELECT 1 FROM seats WHERE code = ? AND is_listed AND player IS NOT NULL"
        if not self._run(query, [code]).fetchone():
            self.remove(code)

    def set_terms(self, code: str, terms: Terms) -> None:
        self._run("UPDATE matches SET terms = ? WHERE code = ?", [json.dumps(asdict(terms)), code])

    def set_seats(self, code: str, seats: Sequence[Seat]) -> None:
        for number, (player, level) in enumerate(seats):
            row = code, number, player and player.id, level
            self._run("INSERT OR REPLACE INTO seats VALUES (?, ?, ?, ?, 1)", row)

    def set_score(self, code: str, score: Score) -> None:
        row = json.dumps(score._asdict()), score.winner is not None, time.time(), code
        self._run("UPDATE matches SET score = ?, is_over = ?, updated = ? WHERE code = ?", row)

    def add_hand(self, code: str, number: int, game: Game) -> None:
        row = code, number, game.leader, json.dumps(game.deals), _listed(game.actions)
        self._run("INSERT INTO hands VALUES (?, ?, ?, ?, ?)", row)

    def add_actions(self, code: str, number: int, actions: Sequence[str]) -> None:
        row = _listed(actions), code, number
        self._run("UPDATE hands SET actions = actions || ? WHERE code = ? AND number = ?", row)

    def terms(self, code: str) -> Terms | None:
        row = self._run("SELECT terms FROM matches WHERE code = ?", [code]).fetchone()
        return row and Terms.from_json(row[0])

    def seats(self, code: str) -> list[Seat]:
        rows = self._run(
            "SELECT id, name, level FROM seats LEFT JOIN players ON id = player"
            " WHERE code = ? ORDER BY seat",
            [code],
        )
        return [Seat(number and Player(number, name), level) for number, name, level in rows]

    def games(self, code: str, rules: Rules) -> list[Game]:
        query, games = "SELECT leader, deals, actions FROM hands WHERE code = ? ORDER BY number", []
        for leader, deals, actions in self._run(query, [code]):
            games.append(Game(rules, 0, deals=json.loads(deals), leader=leader))
            for action in actions.split(",")[:-1]:
                games[-1].apply(action)
        return games

    def unfinished(self, player: Player) -> dict[str, Terms]:
        rows = self._run(
            "SELECT code, terms FROM seats JOIN matches USING (code)"
            " WHERE player = ? AND NOT is_over",
            [player.id],
        )
        return {code: Terms.from_json(terms) for code, terms in rows}

    def listing(self, player: Player) -> list[dict[str, Any]]:
        """The unfinished ones first, and then the latest."""
        rows = self._run(
            "SELECT code, seat, terms, score, updated FROM seats JOIN matches USING (code)"
            " WHERE player = ? AND is_listed ORDER BY is_over, updated DESC LIMIT ?",
            [player.id, _LISTED],
        )
        return [
            {"code": code, "seat": seat, "terms": asdict(Terms.from_json(terms))}
            | {"score": json.loads(score), "updated": updated}
            | {"seats": [each.to_dict() for each in self.seats(code)]}
            for code, seat, terms, score, updated in rows.fetchall()
        ]
