"""Opening, joining, saving and reviewing matches."""

from typing import Any

from fastapi import APIRouter, Request, Response

from guinote_table import limits
from guinote_table.play.messages import NewTable, Sitting, parse
from guinote_table.refusals import Refusal
from guinote_table.web.services import body_of, player_of, services, visitor

router = APIRouter(prefix="/api")


@router.get("/lobby")
async def lobby(request: Request) -> list[dict[str, Any]]:
    return services(request).registry.lobby()


@router.get("/tables")
async def saved(request: Request) -> list[dict[str, Any]]:
    return services(request).matches.listing(player_of(request))


@router.post("/tables")
async def create(request: Request) -> dict[str, Any]:
    wish = parse(NewTable, await body_of(request))
    return services(request).registry.create(player_of(request), wish).describe()


@router.post("/records")
async def load(request: Request) -> dict[str, Any]:
    player, content = player_of(request), await body_of(request, limits.RECORD_BYTES)
    return (await services(request).registry.load(player, content)).describe()


@router.get("/tables/{code}")
async def look(request: Request, code: str) -> dict[str, Any]:
    match = services(request).registry.match(code)
    return match.describe() | {"seat": match.seat_of(visitor(request))}


@router.post("/tables/{code}/seat")
async def join(request: Request, code: str) -> dict[str, Any]:
    wanted = parse(Sitting, await body_of(request)).seat
    return services(request).registry.join(player_of(request), code, wanted).describe()


@router.delete("/tables/{code}/seat")
async def leave(request: Request, code: str) -> dict[str, Any]:
    services(request).registry.leave(player_of(request), code)
    return {}


@router.get("/tables/{code}/record")
async def download(request: Request, code: str) -> Response:
    match, seat = services(request).registry.seated(player_of(request), code)
    saving = {"content-disposition": f'attachment; filename="guinote-{match.code}.jsonl"'}
    content = await services(request).registry.download(match, seat)
    return Response(content, headers=saving, media_type="application/jsonl")


@router.get("/tables/{code}/review")
async def review(request: Request, code: str) -> dict[str, Any]:
    """Of the last hand that has ended."""
    player = player_of(request)
    match, seat = services(request).registry.seated(player, code)
    if not (ended := [game for game in match.games if game.to_move is None]):
        raise Refusal("no_hand_yet", 409)
    if not services(request).reviews.take(player.id):
        raise Refusal("too_fast", 429)
    return await services(request).cpu.review(ended[-1].view(seat))
