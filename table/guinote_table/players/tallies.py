"""How a hand, a coto and a match change one player's running figures."""

from collections import Counter
from collections.abc import Sequence

from guinote_env import Game
from guinote_table.counting import counts_of
from guinote_table.store.matches import PERSON, Score, Seat, Terms

_RANKED = "ranked", "won_ranked"


def add_hand(tallies: Counter[str], game: Game, seat: int, score: Score) -> None:
    """`score` is the match's, after the hand."""
    side, deals = seat % 2, counts_of(game)
    has_won = game.winner == side
    _add_result(tallies, "hand", "hands", has_won)
    _keep_best(tallies, "score", game.points[side])
    _keep_best(tallies, "margin", has_won * (game.points[side] - game.points[1 - side]))
    _keep_best(tallies, "cantes", max(deal[side].cantes for deal in deals))
    if has_won and game.vuelta:
        _keep_best(tallies, "comeback", deals[0][1 - side].total - deals[0][side].total)
    tallies["last_tricks"] += sum(deal[side].last_trick > 0 for deal in deals)
    if score.is_coto_closed:
        tallies["cotos"] += 1
        tallies["cotos_won"] += has_won

    history, trump = game.view(seat).history, ""
    tallies["capotes"] += all(each.seat % 2 == side for each in history if each.kind == "trick")
    for event in history:
        if event.kind == "deal":
            trump = str(event.card)[-1]
        elif event.seat == seat:
            tallies["forties" if event.suit == trump else "twenties"] += event.kind == "sing"
            tallies["exchanges"] += event.kind == "exchange"
            tallies["declarations"] += event.kind == "declare" and has_won


def add_match(
    tallies: Counter[str], terms: Terms, seats: Sequence[Seat], seat: int, score: Score
) -> None:
    """One that he gives up is lost like any other, and ends his streak of hands too."""
    has_won = score.winner == seat % 2
    _add_result(tallies, "match", "matches", has_won)
    if score.given_up_by == seat:
        tallies["hand_streak"] = 0
    if terms.ranked:
        tallies["ranked"] += 1
        tallies["won_ranked"] += has_won
    tallies[f"won_with_{terms.rules.deck}"] += has_won
    if len(kinds := {rival.level or PERSON for rival in seats[1 - seat % 2 :: 2]}) == 1:
        tallies[f"won_against_{kinds.pop()}"] += has_won


def add_career(tallies: Counter[str], other: Counter[str]) -> None:
    """All but its ranked matches, which belong with its rating."""
    for name, value in other.items():
        if name.startswith("best_") or name.endswith("_streak"):
            tallies[name] = max(tallies[name], value)
        elif name not in _RANKED:
            tallies[name] += value


def _add_result(tallies: Counter[str], kind: str, plural: str, has_won: bool) -> None:
    tallies[plural] += 1
    tallies[f"{plural}_won"] += has_won
    tallies[f"{kind}_streak"] = tallies[f"{kind}_streak"] + 1 if has_won else 0
    _keep_best(tallies, f"{kind}_streak", tallies[f"{kind}_streak"])


def _keep_best(tallies: Counter[str], name: str, value: int) -> None:
    tallies[f"best_{name}"] = max(tallies[f"best_{name}"], value)
