"""Opening, joining, saving and reviewing matches."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from guinote_table import limits
from guinote_table.play.messages import NewTable, Sitting, parse
from guinote_table.play.stored_match import StoredMatch
from guinote_table.refusals import Refusal
from guinote_table.web.services import body_of, player_of, services, visitor

router = APIRouter(prefix="/api")


@router.get("/lobby")
async def lobby(request: Request) -> list[dict[str, Any]]:
    return services(request).registry.lobby()


@router.get("/tables")
async def saved(
    request: Request, skip: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> list[dict[str, Any]]:
    return services(request).matches.listing(player_of(request), skip)


@router.post("/tables")
async def create(request: Request) -> dict[str, Any]:
    wish = parse(NewTable, await body_of(request))
    return services(request).registry.create(player_of(request), wish).describe()


@router.post("/guided")
async def create_guided(request: Request) -> dict[str, Any]:
    return services(request).registry.create_guided(player_of(request)).describe()


@router.post("/records")
async def load(
    request: Request,
    seat: Annotated[int | None, Query(ge=0)] = None,
    language: Literal["en", "es"] = "en",
) -> dict[str, Any]:
    player, content = player_of(request), await body_of(request, limits.RECORD_BYTES)
    return (await services(request).registry.load(player, content, seat, language)).describe()


@router.get("/tables/{code}")
async def look(request: Request, code: str) -> dict[str, Any]:
    match = services(request).registry.match(code)
    return match.describe() | {"seat": match.seat_of(visitor(request))}


@router.post("/tables/{code}/seat")
async def join(request: Request, code: str) -> dict[str, Any]:
    wanted = parse(Sitting, await body_of(request)).seat
    return services(request).registry.join(player_of(request), code, wanted).describe()


@router.post("/tables/{code}/rematch")
async def rematch(request: Request, code: str) -> dict[str, Any]:
    return services(request).registry.rematch(player_of(request), code).describe()


@router.delete("/tables/{code}/seat")
async def leave(request: Request, code: str) -> dict[str, Any]:
    rating = services(request).registry.leave(player_of(request), code)
    return rating._asdict() if rating else {}


@router.get("/tables/{code}/record")
async def download(request: Request, code: str) -> Response:
    match, seat = services(request).registry.seated(player_of(request), code)
    saving = {"content-disposition": f'attachment; filename="guinote-{match.code}.jsonl"'}
    content = await services(request).registry.download(match, seat)
    return Response(content, headers=saving, media_type="application/jsonl")


@router.get("/tables/{code}/replay")
async def replay(request: Request, code: str, hand: int | None = None) -> dict[str, Any]:
    player = player_of(request)
    if not services(request).replays.take(player.id):
        raise Refusal("too_fast", 429)
    match, seat = services(request).registry.seated(player, code)
    number = _ended_hand(match, hand)
    winners = [game.winner for game in match.ended_hands]
    scenes = await services(request).registry.replay(match, number, seat)
    return match.describe() | {"seat": seat, "number": number, "winners": winners, "scenes": scenes}


@router.get("/tables/{code}/review")
async def review(request: Request, code: str, hand: int | None = None) -> dict[str, Any]:
    player = player_of(request)
    match, seat = services(request).registry.seated(player, code)
    game = match.games[_ended_hand(match, hand)]
    if not services(request).reviews.take(player.id):
        raise Refusal("too_fast", 429)
    return await services(request).cpu.review(game.view(seat))


def _ended_hand(match: StoredMatch, number: int | None) -> int:
    """Hands count from 0. The default is the last that has ended."""
    ended = range(len(match.ended_hands))
    number = len(ended) - 1 if number is None else number
    if number not in ended:
        raise Refusal("no_hand_yet", 409)
    return number
