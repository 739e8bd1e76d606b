"""Records as pandas tables, and as arrays for imitation learning."""

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote_env.engine.cards import CARDS, EXCHANGE, POINTS, SING
from guinote_env.engine.state import (
    DEALT,
    HEARD_SING,
    HIDDEN_SING,
    LOG_SIZE,
    MAX_SEATS,
    NONE,
    Ints,
)
from guinote_env.records.record import Record
from guinote_env.records.replay import replay_of
from guinote_env.records.storage import Source, records_in
from guinote_env.support.errors import GuinoteError
from guinote_env.support.extras import require_extra
from guinote_env.support.memory import check_memory
from guinote_env.support.stopping import in_parts
from guinote_env.text.names import ACTION_NAMES, SUIT_LETTERS, names_in

if TYPE_CHECKING:
    from pandas import DataFrame

Columns: TypeAlias = dict[str, Any]

_HANDS_AT_ONCE, _ROWS_AT_ONCE = 256, 1024
_FEWER = "read a part of them at a time, with itertools.islice(read_records(path), n)"
_ACTIONS = np.array([*ACTION_NAMES, None], object)  # NONE is the last
_SUITS = np.array(list(SUIT_LETTERS), object)


class RecordTables(NamedTuple):
    """The pandas tables of `record_tables`. The columns `record` and `hand` join the three.

    docs/records.md lists the columns.

    Attributes:
        hands: A row for each hand.
        tricks: A row for each finished trick.
        decisions: A row for each decision whose player's cards are known.
    """

    hands: "DataFrame"
    tricks: "DataFrame"
    decisions: "DataFrame"


class Chunk:
    """The turns of some records, and who may be told of each."""

    def __init__(self, records: list[tuple[int, Record]]) -> None:
        places = [
            (number, hand, NONE if record.seat is None else record.seat)
            for number, record in records
            for hand in range(len(record._games))
        ]
        self.record, self.hand, self.seat = np.array(places).T
        padded = [(*each.players, None, None)[:MAX_SEATS] for _, each in records]
        self.players = np.array(padded, object)[self.record - records[0][0]]
        self.turns = replay_of([game for _, each in records for game in each._games])

    def keys(self, rows: Ints) -> Columns:
        return {"record": self.record[rows], "hand": self.hand[rows]}

    def decisions(self, forced: bool) -> Ints:
        """The turns whose mover's cards are known."""
        states, seats = self.turns.states, self.seat[self.turns.rows]
        is_known = (seats == NONE) | (seats == states["mover"])
        return np.flatnonzero(is_known & (bool(forced) | (np.bitwise_count(states["legal"]) > 1)))

    def outcomes(self, chosen: Ints) -> NDArray[np.int8]:
        """1 where the mover's side won the hand, -1 where it lost, and 0 if it is unfinished."""
        winners = self.turns.hands["winner"][self.turns.rows[chosen]]
        has_won = winners == self.turns.states["mover"][chosen] % 2
        return np.where(winners == NONE, 0, np.where(has_won, 1, -1)).astype(np.int8)


def chunks_of(source: Source) -> Iterator[Chunk]:
    return map(Chunk, _groups_of(source))


def _groups_of(source: Source) -> Iterator[list[tuple[int, Record]]]:
    """Numbered records, some at a time."""
    group, hands = list[tuple[int, Record]](), 0
    for number, record in enumerate(records_in(source)):
        if hands >= _HANDS_AT_ONCE:
            yield group
            group, hands = [], 0
        group.append((number, record))
        hands += len(record._games)
    if not group:
        raise GuinoteError("there are no records here: write some with `guinote eval --record`")
    yield group


def record_arrays(
    source: Source, *, forced: bool = False, history: bool = False, state: bool = False
) -> dict[str, NDArray[Any]]:
    """Turn records into NumPy arrays with a row for each decision, for imitation learning.

    Args:
        source: A file of records, one record, or any number of them.
        forced: Also include the turns that had only one legal action.
        history: Add the array `history`, with the events that the mover had seen.
        state: Add the array `state`, with every seat's cards. For a one-seat record, the cards that
            the seat never saw are a guess.

    Returns:
        The arrays `observation`, `action_mask`, `action`, `outcome`, `record`, `hand` and `seat`.
            `outcome` is 1 if the mover's side won the hand, -1 if it lost, and 0 if it is
            unfinished.

    Raises:
        GuinoteError: There are no records, or the arrays would not fit in free memory.
    """
    # Records are small beside their arrays. Counting first lets those be made once, at full size.
    groups, count = list[list[tuple[int, Record]]](), 0
    for group in _groups_of(source):
        chunk = Chunk(group)
        if not groups:
            layout = _arrays_of(chunk, np.arange(0), history, state)
            row_bytes = sum(each.itemsize * math.prod(each.shape[1:]) for each in layout.values())
        groups.append(group)
        count += len(chunk.decisions(forced))
        what = f"the arrays of the first {group[-1][0] + 1:,} records"
        check_memory(count * row_bytes, what, _FEWER)
    arrays = {name: np.empty((count, *each.shape[1:]), each.dtype) for name, each in layout.items()}
    start = 0
    for chunk in map(Chunk, groups):
        chosen = chunk.decisions(forced)
        for part in in_parts(len(chosen), _ROWS_AT_ONCE):
            for name, values in _arrays_of(chunk, chosen[part], history, state).items():
                arrays[name][start + part.start : start + part.stop] = values
        start += len(chosen)
    return arrays


def _arrays_of(chunk: Chunk, chosen: Ints, history: bool, state: bool) -> dict[str, NDArray[Any]]:
    turns = chunk.turns
    views = turns.views(chosen)
    arrays: Columns = {"observation": views.observations(), "action_mask": views.action_masks()}
    if history:
        arrays["history"] = views.histories()
    if state:
        arrays["state"] = turns.full_states(chosen)
    arrays |= {"action": turns.actions[chosen], "outcome": chunk.outcomes(chosen)}
    return arrays | chunk.keys(turns.rows[chosen]) | {"seat": views._states["seat"]}


def record_tables(source: Source, *, forced: bool = False) -> RecordTables:
    """Turn records into pandas tables. It needs the extra `analysis`.

    Args:
        source: A file of records, one record, or any number of them.
        forced: Also count as decisions the turns that had only one legal action.

    Returns:
        The tables of hands, tricks and decisions.

    Raises:
        GuinoteError: There are no records, or the tables would not fit in free memory.
    """
    return RecordTables(
        *frames_of(source, hand_columns, trick_columns, lambda each: decision_columns(each, forced))
    )


def frames_of(source: Source, *makers: Callable[[Chunk], Columns]) -> list["DataFrame"]:
    require_extra("analysis", "a table", "pandas")
    import pandas as pd

    parts, size = [], 0
    for chunk in chunks_of(source):
        parts.append([pd.DataFrame(make(chunk)) for make in makers])
        size += sum(frame.memory_usage().sum() for frame in parts[-1])
        check_memory(
            size, f"joining the tables of the first {chunk.record[-1] + 1:,} records", _FEWER
        )
    return [pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True)]


def _texts(values: NDArray[Any]) -> Any:
    import pandas as pd

    return pd.array(values, dtype="string")


def _numbers(values: NDArray[Any]) -> Any:
    """With NONE as a missing value."""
    import pandas as pd

    return pd.arrays.IntegerArray(values.astype(np.int64), values == NONE)


def _joined(sets: Ints) -> NDArray[Any]:
    distinct, places = np.unique(sets, return_inverse=True)
    return np.array([",".join(names_in(each)) for each in distinct.tolist()], object)[places]


def hand_columns(chunk: Chunk) -> Columns:
    hands, every = chunk.turns.hands, np.arange(len(chunk.record))
    openings = chunk.turns.openings()
    columns = chunk.keys(every) | {name: hands[name].astype(int) for name in ("players", "deck")}
    columns |= {
        "leader": hands["first_leader"].astype(int),
        "trump": _texts(_SUITS[openings["trump"]]),
        "face_up": _texts(_ACTIONS[openings["face_up"]]),
        "vuelta": hands["vuelta"] == 1,
        "winner": _numbers(hands["winner"]),
        "points_0": hands["points"][:, 0].astype(int),
        "points_1": hands["points"][:, 1].astype(int),
    }
    made = announcements_of(chunk, openings["trump"])
    columns |= {name: _numbers(each) for name, each in made.items()}
    for seat in range(MAX_SEATS):
        is_known = np.isin(chunk.seat, (NONE, seat)) & (seat < hands["players"])
        columns[f"player_{seat}"] = _texts(chunk.players[:, seat])
        cards = _joined(openings["hands"][:, seat])
        cards[~is_known] = None
        columns[f"cards_{seat}"] = _texts(cards)
    return columns


def announcements_of(chunk: Chunk, trumps: Ints) -> dict[str, Ints]:
    """Of the first deal, from the log, which also has those that were made automatically."""
    hands = chunk.turns.hands
    seats, codes = np.divmod(hands["log"], DEALT + 1)
    counts = (np.arange(LOG_SIZE) < hands["log_length"][:, None]) & (
        np.cumsum(codes == DEALT, axis=1) == 1
    )

    def seat_of(entries: NDArray[np.bool_]) -> Ints:
        return np.where(counts & entries, seats.astype(int), NONE).max(axis=1)

    is_forty = codes == SING + trumps[:, None]
    is_cante = np.isin(codes, [*range(SING, EXCHANGE), *range(HIDDEN_SING, HEARD_SING)])
    twenties = counts & is_cante & ~is_forty
    return {"exchanged_by": seat_of(codes == EXCHANGE), "forty_by": seat_of(is_forty)} | {
        f"twenties_{side}": (twenties & (seats % 2 == side)).sum(axis=1) for side in (0, 1)
    }


def trick_columns(chunk: Chunk) -> Columns:
    turns = chunk.turns
    is_last_card = turns.states["trick_size"] == turns.states["players"] - 1
    chosen = np.flatnonzero(is_last_card & (turns.actions < CARDS))
    states, rows, last_cards = turns.states[chosen], turns.rows[chosen], turns.actions[chosen]
    cards = states["trick"].copy()
    cards[np.arange(len(chosen)), states["trick_size"]] = last_cards
    winners = turns.hands["log"][rows, states["log_length"] + 1] // (DEALT + 1)
    return (
        chunk.keys(rows)
        | _stage(states)
        | {"leader": states["leader"].astype(int), "winner": winners.astype(int)}
        | {"points": states["trick_points"] + POINTS[last_cards]}
        | {f"card_{place}": _texts(_ACTIONS[cards[:, place]]) for place in range(MAX_SEATS)}
    )


def decision_columns(chunk: Chunk, forced: bool) -> Columns:
    turns, chosen = chunk.turns, chunk.decisions(forced)
    states, rows, every = turns.states[chosen], turns.rows[chosen], np.arange(len(chosen))
    seats = states["mover"].astype(int)
    return (
        chunk.keys(rows)
        | {"turn": turns.numbers[chosen]}
        | _stage(states)
        | {
            "seat": seats,
            "player": _texts(chunk.players[rows, seats]),
            "place": states["trick_size"].astype(int),
            "cards": _texts(_joined(states["hands"][every, seats])),
            "legal": _texts(_joined(states["legal"])),
            "action": _texts(_ACTIONS[turns.actions[chosen]]),
            "our_points": states["points"][every, seats % 2].astype(int),
            "their_points": states["points"][every, 1 - seats % 2].astype(int),
            "outcome": chunk.outcomes(chosen),
        }
    )


def _stage(states: NDArray[Any]) -> Columns:
    return {
        "vuelta": states["vuelta"] == 1,
        "trick": states["tricks_done"].astype(int),
        "trump": _texts(_SUITS[states["trump"]]),
        "stock": states["stock"].astype(int),
    }
