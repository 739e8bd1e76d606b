"""Sessions, names, profiles and the ranking."""

from typing import Any

from fastapi import APIRouter, Request, Response

from guinote_table.play.messages import Credentials, Login, NewPassword, Shape, parse
from guinote_table.players.accounts import SESSION_SECONDS
from guinote_table.refusals import Refusal
from guinote_table.store.matches import Player
from guinote_table.web.guard import remote_address
from guinote_table.web.services import body_of, player_of, services, token_of, visitor

router = APIRouter(prefix="/api")


def _end_session(request: Request) -> None:
    if token := token_of(request):
        services(request).accounts.close_session(token)
        services(request).registry.close_connections_of(token)


def _begin_session(request: Request, response: Response, player: Player) -> dict[str, Any]:
    _end_session(request)
    _set_cookie(request, response, services(request).accounts.open_session(player))
    return player._asdict()


def _set_cookie(request: Request, response: Response, token: str) -> None:
    is_secure = request.url.scheme == "https" or request.headers.get("origin", "")[:6] == "https:"
    name = services(request).cookie
    response.set_cookie(name, token, SESSION_SECONDS, httponly=True, secure=is_secure)


async def _with_password(request: Request, shape: type[Shape]) -> Shape:
    if not services(request).passwords.take(remote_address(request)):
        raise Refusal("too_fast", 429)
    return parse(shape, await body_of(request))


@router.post("/session")
async def enter(request: Request, response: Response) -> dict[str, Any]:
    accounts, token = services(request).accounts, token_of(request)
    if player := visitor(request):
        accounts.extend_session(token)
        _set_cookie(request, response, token)
        return player._asdict()
    if player := accounts.player_of(token, revoked=True):  # until he logs in, or out
        raise Refusal("logged_out", 401, name=player.name)
    address = remote_address(request)
    if address is not None and not services(request).new_guests.take(address):
        raise Refusal("too_fast", 429)
    return _begin_session(request, response, accounts.new_guest())


@router.post("/register")
async def register(request: Request, response: Response) -> dict[str, Any]:
    guest, given = player_of(request), await _with_password(request, Credentials)
    player = await services(request).accounts.register(guest, given.name, given.password)
    services(request).registry.refresh_seats_of(player)
    return _begin_session(request, response, player)


@router.post("/login")
async def log_in(request: Request, response: Response) -> dict[str, Any]:
    server, given = services(request), await _with_password(request, Login)
    player = await server.accounts.verify(given.name, given.password)
    if (guest := visitor(request)) and guest.name is None:
        matches = len(server.registry.unmovable(guest, player))
        standing = server.ratings.standing(guest)
        if given.ask_first and (matches or standing):
            raise Refusal("would_lose", 409, matches=matches, standing=standing)
        server.registry.hand_over(guest, player)
    return _begin_session(request, response, player)


@router.post("/password")
async def change_password(request: Request, response: Response) -> dict[str, Any]:
    player, given = player_of(request), await _with_password(request, NewPassword)
    await services(request).accounts.change_password(player, given.old, given.new)
    services(request).registry.close_seats_of(player)
    return _begin_session(request, response, player)


@router.post("/logout")
async def log_out(request: Request, response: Response) -> dict[str, Any]:
    _end_session(request)
    response.delete_cookie(services(request).cookie, httponly=True)
    return {}


@router.get("/profile")
async def profile(request: Request) -> dict[str, Any]:
    return services(request).careers.profile(player_of(request))


@router.get("/ranking")
async def ranking(request: Request) -> list[dict[str, Any]]:
    return services(request).ratings.ranking(visitor(request))
