"""What a hand or a match adds to one player's figures, and how those add up to a career."""

from collections import Counter
from collections.abc import Iterable, Sequence

from guinote_env import Game
from guinote_table.counting import counts_of
from guinote_table.store.matches import PERSON, Score, Seat, Terms

_STREAKS = {"hand_streak": "hands", "match_streak": "matches"}


def hand_figures(game: Game, seat: int, score: Score) -> Counter[str]:
    """`score` is the match's, after the hand."""
    side, deals = seat % 2, counts_of(game)
    has_won = game.winner == side
    figures = Counter(hands=1, hands_won=int(has_won), hand_streak=int(has_won))
    figures["best_score"] = game.points[side]
    figures["best_margin"] = has_won * (game.points[side] - game.points[1 - side])
    figures["best_cantes"] = max(deal[side].cantes for deal in deals)
    if has_won and game.vuelta:
        figures["best_comeback"] = deals[0][1 - side].total - deals[0][side].total
    figures["last_tricks"] = sum(deal[side].last_trick > 0 for deal in deals)
    if score.is_coto_closed:
        figures.update(cotos=1, cotos_won=int(has_won))

    history, trump = game.view(seat).history, ""
    figures["capotes"] += all(each.seat % 2 == side for each in history if each.kind == "trick")
    for event in history:
        if event.kind == "deal":
            trump = str(event.card)[-1]
        elif event.seat == seat:
            figures["forties" if event.suit == trump else "twenties"] += event.kind == "sing"
            figures["exchanges"] += event.kind == "exchange"
            figures["declarations"] += event.kind == "declare" and has_won
    return figures


def match_figures(terms: Terms, seats: Sequence[Seat], seat: int, score: Score) -> Counter[str]:
    won = int(score.winner == seat % 2)
    figures = Counter(matches=1, matches_won=won, match_streak=won)
    figures["given_up"] += score.given_up_by == seat
    if terms.ranked:
        figures.update(ranked=1, won_ranked=won)
    figures[f"won_with_{terms.rules.deck}"] = won
    if len(kinds := {rival.level or PERSON for rival in seats[1 - seat % 2 :: 2]}) == 1:
        figures[f"won_against_{kinds.pop()}"] = won
    return figures


def career_of(results: Iterable[Counter[str]]) -> Counter[str]:
    """From figures in order of time, each those of a hand, a match or a whole career."""
    career = Counter[str]()
    for figures in results:
        for name, value in figures.items():
            if name.startswith("best_"):
                career[name] = max(career[name], value)
            elif name not in _STREAKS:
                career[name] += value
        for streak, played in _STREAKS.items():
            # Giving up ends a streak of hands too.
            is_unbroken = figures[streak] >= figures[played] and not figures["given_up"]
            career[streak] = is_unbroken * career[streak] + figures[streak]
            career[f"best_{streak}"] = max(career[f"best_{streak}"], career[streak])
    return career
