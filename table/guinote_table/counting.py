"""The count at the end of a deal, from the engine's totals, said as players say it."""

from typing import Any, NamedTuple

from guinote_env import Game
from guinote_env.lowlevel import LAST_TRICK_POINTS, TO_WIN, State, state_of
from guinote_env.records.replay import replay_of

_MALAS = 50


def said(points: int) -> tuple[int, str]:
    return (points, "malas") if points <= _MALAS else (points - _MALAS, "buenas")


class Count(NamedTuple):
    """One side's, for one deal."""

    carried: int
    cards: int
    cantes: int
    last_trick: int
    total: int

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"said": said(self.total), "lacks": max(0, TO_WIN - self.total)}


def counts_of(game: Game) -> list[list[Count]]:
    """For each deal that has ended, by side."""
    final, deals, carried = state_of(game)[0], [], [0, 0]
    if game.vuelta:
        states = replay_of([game]).states
        ending = states[states["vuelta"] == 0][-1]
        opening = next(iter(states[states["vuelta"] == 1]), final)
        totals, last_seat = opening["points"].tolist(), _last_winner(game)
        deals.append(_split(totals, carried, ending, last_seat))
        carried = totals
    if game.to_move is None:
        is_played_out = final["tricks_done"] * final["players"] == final["deck"]
        last = int(final["leader"]) if is_played_out else None
        deals.append(_split(list(game.points), carried, final, last))
    return deals


def reason_for(game: Game, sides: list[Count]) -> str:
    """Why the deal with this count ended as the engine says that it did."""
    if game.winner is None:
        return "vuelta"
    winners, losers = sides[game.winner], sides[1 - game.winner]
    if (declarer := declarer_of(game)) is not None:
        return "declared" if declarer % 2 == game.winner else "declared_short"
    if losers.total >= TO_WIN:
        return "last_trick" if winners.last_trick else "few_cards"
    return "last_ten" if winners.total - winners.last_trick < TO_WIN else "reached"


def declarer_of(game: Game) -> int | None:
    last = game.view(0).history[-1]
    return last.seat if last.kind == "declare" else None


def _last_winner(game: Game) -> int:
    """Of the first deal."""
    history = game.view(0).history
    second_deal = [event.kind for event in history].index("deal", 1)
    return next(event.seat for event in reversed(history[:second_deal]) if event.kind == "trick")


def _split(
    totals: list[int], carried: list[int], state: State, last_seat: int | None
) -> list[Count]:
    counts = []
    for side, cantes in enumerate(state["cante_points"].tolist()):
        last = LAST_TRICK_POINTS * (last_seat is not None and last_seat % 2 == side)
        cards = totals[side] - carried[side] - cantes - last
        counts.append(Count(carried[side], cards, cantes, last, totals[side]))
    return counts
