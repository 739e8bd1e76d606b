"""Matches whose cards do not come from a fair shuffle: a loaded record, and the guided hand."""

import io
import re
import secrets
from itertools import islice

from guinote_env import Game, GuinoteError, Record, Rules
from guinote_env.lowlevel import HAND_SIZE
from guinote_env.records.storage import read_stream
from guinote_table import limits
from guinote_table.play.cpu import LEVELS, USUAL_LEVEL
from guinote_table.refusals import Refusal
from guinote_table.store.matches import Player, Score, Seat

GIVEN_UP_BY = "given_up_by"  # the note of a record that names the seat

# The As of trumps wins any trick, and then the learner has a cante and the exchange.
_LEARNERS_CARDS, _LEARNERS_TRUMP = ["1O", "7O", "10C", "12C", "1E", "4B"], "3O"


def guided_hand(learner: Player) -> tuple[list[Seat], Game]:
    rules, chance = Rules(garras=1, cotos=1), secrets.SystemRandom()
    deck = Game(rules, 0).deals[0]
    rest = [card for card in deck if card not in (*_LEARNERS_CARDS, _LEARNERS_TRUMP)]
    first = [*_LEARNERS_CARDS, *chance.sample(rest, len(rest))]
    first.insert(HAND_SIZE * rules.players, _LEARNERS_TRUMP)
    game = Game(rules, 0, deals=[first, chance.sample(deck, len(deck))], leader=0)
    return [Seat(learner), *(Seat(level=each) for each in ("level1", USUAL_LEVEL, "level1"))], game


def read_match(content: bytes) -> tuple[Record, list[Game]]:
    lines = list(islice(read_stream(io.BytesIO(content), limits.RECORD_BYTES), 2))
    for number, record in lines:
        if isinstance(record, GuinoteError):
            raise Refusal("bad_record", line=number, cause=str(record))
    if len(lines) != 1 or not isinstance(record, Record):
        raise Refusal("one_record")
    resumed = record.resume()
    return record, [resumed] if isinstance(resumed, Game) else resumed.games[: len(record.hands)]


def score_in(record: Record, games: list[Game]) -> Score:
    score, seat = Score.after(games), record.notes.get(GIVEN_UP_BY)
    if score.winner is None and type(seat) is int and 0 <= seat < record.rules.players:
        return score.after_giving_up(seat)
    return score


def seats_in(record: Record, player: Player, is_over: bool) -> list[Seat]:
    """A name in the record only picks a level or is shown: it is never loaded as a spec."""
    by_spec, seats = {spec: level for level, spec in LEVELS.items()}, []
    levels = [
        by_spec.get(re.sub(r"-v\d+", "", name)) or by_spec.get(name.split("-v")[0])
        for name in record.players
    ]
    for name, level in zip(record.players, levels, strict=True):
        alias = name[: limits.NAME_LENGTHS[-1]] if is_over and level is None else None
        seats.append(Seat(None, level or "hard", alias))
    if record.seat is not None:
        mine = record.seat
    elif (name := name_in_record(player)) in record.players:
        mine = record.players.index(name)
    else:
        mine = levels.index(None) if None in levels else 0
    seats[mine] = Seat(player)
    return seats


def name_in_record(player: Player) -> str:
    return player.name or f"guest {player.id}"
