"""Matches whose cards do not come from a fair shuffle: a loaded record, and the guided hand."""

import io
import re
import secrets
from itertools import islice

from guinote_env import Game, GuinoteError, Record, Rules
from guinote_env.lowlevel import HAND_SIZE
from guinote_env.records.notation.lines import BadLine
from guinote_env.records.storage import read_stream
from guinote_env.text.language import speaking
from guinote_table import limits
from guinote_table.play.cpu import LEVELS, USUAL_LEVEL
from guinote_table.refusals import Refusal
from guinote_table.store.matches import Player, Score, Seat

GIVEN_UP_BY, DOWNLOADED_BY = "given_up_by", "downloaded_by"  # notes of a record, each a seat
_PERSON = " (person)"  # after a name that would read as a CPU's

# The hint is to lead the 4B. The rivals cannot beat it, so a cante and the exchange come next.
_LEARNERS_CARDS, _LEARNERS_TRUMP = ["1O", "7O", "10C", "12C", "1E", "4B"], "3O"
_RIVALS_SUITS = "CE"


def guided_hand(learner: Player) -> tuple[list[Seat], Game]:
    rules, chance = Rules(garras=1, cotos=1), secrets.SystemRandom()
    deck = Game(rules, 0).deals[0]
    rest = [card for card in deck if card not in (*_LEARNERS_CARDS, _LEARNERS_TRUMP)]
    rivals = chance.sample([card for card in rest if card[-1] in _RIVALS_SUITS], 2 * HAND_SIZE)
    chance.shuffle(rest := [card for card in rest if card not in rivals])
    partners, stock = rest[:HAND_SIZE], rest[HAND_SIZE:]
    hands = [*_LEARNERS_CARDS, *rivals[:HAND_SIZE], *partners, *rivals[HAND_SIZE:]]
    first = [*hands, _LEARNERS_TRUMP, *stock]
    game = Game(rules, 0, deals=[first, chance.sample(deck, len(deck))], leader=0)
    return [Seat(learner), *(Seat(level=each) for each in ("level1", USUAL_LEVEL, "level1"))], game


def read_match(content: bytes, language: str = "en") -> tuple[Record, list[Game]]:
    with speaking(language):
        lines = list(islice(read_stream(io.BytesIO(content), limits.RECORD_BYTES), 2))
    for number, record in lines:
        if isinstance(record, BadLine):
            raise Refusal("bad_line", line=number, reason=str(record))
        if isinstance(record, GuinoteError):
            raise Refusal("bad_record", line=number, cause=str(record))
    if len(lines) != 1 or not isinstance(record, Record):
        raise Refusal("one_record")
    resumed = record.resume()
    return record, [resumed] if isinstance(resumed, Game) else resumed.games[: len(record.hands)]


def score_in(record: Record, games: list[Game]) -> Score:
    score, seat = Score.after(games), _noted_seat(record, GIVEN_UP_BY)
    return score.after_giving_up(seat) if score.winner is None and seat is not None else score


def _noted_seat(record: Record, note: str) -> int | None:
    seat = record.notes.get(note)
    return seat if type(seat) is int and 0 <= seat < record.rules.players else None


def seats_in(record: Record, player: Player, is_over: bool, chosen: int | None) -> list[Seat]:
    """`chosen` is his answer, for a record that does not say which seat is his."""
    sitters = [_sitter_named(name) for name in record.players]
    mine = record.seat if record.seat is not None else chosen
    if mine is None:
        mine = _noted_seat(record, DOWNLOADED_BY)
        his = [seat for seat, each in enumerate(sitters) if each.alias == _name_of(player)]
        if his and mine not in his:  # another player of that match may have sent him the file
            mine = None
    if mine is None or mine >= len(sitters):
        raise Refusal("which_seat", 409, seats=[each.to_dict() for each in sitters])
    seats = [Seat(None, level or "hard", alias if is_over else None) for _, level, alias in sitters]
    seats[mine] = Seat(player)
    return seats


def _sitter_named(name: str) -> Seat:
    """A name in a record only picks a level or is shown: it is never loaded as a spec."""
    if not name.endswith(_PERSON) and (level := _level_named(name)):
        return Seat(level=level)
    return Seat(alias=name.removesuffix(_PERSON)[: limits.NAME_LENGTHS[-1]])


def _level_named(name: str) -> str | None:
    by_spec = {spec: level for level, spec in LEVELS.items()}
    return by_spec.get(re.sub(r"-v\d+", "", name)) or by_spec.get(re.split(r"-v\d", name)[0])


def _name_of(player: Player) -> str:
    return player.name or f"guest {player.id}"


def name_in_record(seat: Seat) -> str:
    name = _name_of(seat.player) if seat.player else seat.alias
    if name is None:
        return LEVELS.get(str(seat.level), str(seat.level))
    return name + _PERSON if _level_named(name) else name
