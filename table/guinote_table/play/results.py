"""What a seat is told of a hand that has ended: its count, and its turns one by one."""

from typing import Any

from guinote_env import Game
from guinote_table.counting import counts_of, declarer_of, reason_for
from guinote_table.play.announcements import has_deal_ended
from guinote_table.play.scene import Onlooker
from guinote_table.play.stored_match import StoredMatch
from guinote_table.store.matches import Score


def count_for(match: StoredMatch, seat: int) -> dict[str, Any]:
    """Of the deal that has just ended, or with no sides of a match that was given up."""
    score, rating = match.score, match.rating_change(seat) if match.is_over else None
    count = _count(match.games[-1], score) if score.given_up_by is None else _given_up(score)
    return count | {"awards": match.awards.get(seat, []), "rating": rating and rating._asdict()}


def _count(game: Game, score: Score) -> dict[str, Any]:
    sides, declarer = counts_of(game)[-1], declarer_of(game)
    return {
        "sides": [each.to_dict() for each in sides],
        "winner": game.winner,
        "reason": reason_for(game, sides),
        "by": declarer,
        "is_declared": declarer is not None,
        "wins_coto": game.winner is not None and score.is_coto_closed,
    }


def _given_up(score: Score) -> dict[str, Any]:
    return {
        "sides": [],
        "winner": score.winner,
        "reason": "given_up",
        "by": score.given_up_by,
        "is_declared": False,
        "wins_coto": False,
    }


def replay_for(match: StoredMatch, number: int, seat: int) -> list[dict[str, Any]]:
    """The hand's scenes as that seat saw them, one for each action but the passes."""
    whole, onlooker, scenes = match.games[number], Onlooker(), []
    game = Game(whole.rules, 0, deals=whole.deals, leader=whole.leader)
    before, after = (Score.after(match.games[:end]) for end in (number, number + 1))
    for action in [None, *whole.actions]:
        if action is not None:
            game.apply(action)
        scene = onlooker.look(game.view(seat), with_points=True)
        score = after if game.to_move is None else before
        count = _count(game, score) if has_deal_ended(game) else None
        if any(event["kind"] != "pass" for event in scene["events"]):
            scenes.append(scene | {"score": score._asdict(), "count": count})
    return scenes
