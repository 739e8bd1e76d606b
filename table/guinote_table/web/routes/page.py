"""What the page needs before anybody plays: the deck's drawings, and facts from the engine."""

from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response

from guinote_configs.rules import DEFAULTS, MEANINGS
from guinote_env import draw_cards
from guinote_env.game.rules import DECKS, PLAYERS
from guinote_env.lowlevel import POINTS, RANKS, STRENGTH
from guinote_env.pictures.deck import BACK
from guinote_env.text.names import CARD_NAMES
from guinote_table import limits
from guinote_table.web.services import services

router = APIRouter()


@cache
def _drawn(*cards: str) -> str:
    return draw_cards(cards).svg


@router.get("/deck.svg")
async def deck() -> Response:
    return Response(_drawn(*CARD_NAMES, BACK), media_type="image/svg+xml")


@router.get("/icon.svg")
async def icon() -> Response:
    return Response(_drawn("1O"), media_type="image/svg+xml")


@router.get("/api/about")
async def about(request: Request) -> dict[str, Any]:
    ranks = sorted(range(RANKS), key=lambda rank: -STRENGTH[rank])
    return services(request).cpu.describe() | {
        "players": PLAYERS,
        "decks": DECKS,
        "rules": DEFAULTS,
        "meanings": MEANINGS,
        "matches_per_page": limits.MATCHES_PER_PAGE,
        "heartbeat": limits.HEARTBEAT._asdict(),
        "ranks": [{"number": rank + 1, "points": int(POINTS[rank])} for rank in ranks],
    }
