"""What can be earned. Each is a tally that reaches a goal. The names are stored: keep them."""

import math
from typing import NamedTuple


class Achievement(NamedTuple):
    tally: str
    goal: int
    experience: int


ACHIEVEMENTS = {
    "first_garra": Achievement("hands_won", 1, 20),
    "garras_50": Achievement("hands_won", 50, 100),
    "garras_500": Achievement("hands_won", 500, 400),
    "first_coto": Achievement("cotos_won", 1, 40),
    "cotos_25": Achievement("cotos_won", 25, 150),
    "first_match": Achievement("matches_won", 1, 60),
    "matches_10": Achievement("matches_won", 10, 150),
    "matches_100": Achievement("matches_won", 100, 500),
    "hands_100": Achievement("hands", 100, 80),
    "first_twenty": Achievement("twenties", 1, 20),
    "twenties_50": Achievement("twenties", 50, 120),
    "first_forty": Achievement("forties", 1, 40),
    "forties_20": Achievement("forties", 20, 150),
    "choir": Achievement("best_cantes", 60, 100),
    "first_exchange": Achievement("exchanges", 1, 20),
    "exchanges_25": Achievement("exchanges", 25, 100),
    "first_last_trick": Achievement("last_tricks", 1, 10),
    "last_tricks_50": Achievement("last_tricks", 50, 100),
    "first_declaration": Achievement("declarations", 1, 40),
    "comeback": Achievement("best_comeback", 40, 120),
    "capote": Achievement("capotes", 1, 250),
    "high_score": Achievement("best_score", 150, 100),
    "hand_streak": Achievement("best_hand_streak", 6, 120),
    "match_streak": Achievement("best_match_streak", 3, 150),
    "beat_medium": Achievement("won_against_medium", 1, 60),
    "beat_hard": Achievement("won_against_hard", 1, 200),
    "beat_expert": Achievement("won_against_expert", 1, 300),
    "beat_person": Achievement("won_against_person", 1, 100),
    "ranked_win": Achievement("won_ranked", 1, 100),
    "short_deck": Achievement("won_with_36", 1, 50),
    "full_deck": Achievement("won_with_48", 1, 50),
}
_STEP = 25


def experience_for(level: int) -> int:
    """0 for level 1, then 50, 150, 300…"""
    return _STEP * level * (level - 1)


def level_at(experience: int) -> int:
    return (1 + math.isqrt(1 + 4 * experience // _STEP)) // 2
