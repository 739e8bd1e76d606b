"""The routes and the page, put together behind the guard."""

import logging
import mimetypes
import sqlite3
from collections.abc import Collection

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from guinote_table.play.messages import bad_request
from guinote_table.refusals import STATIC, Refusal
from guinote_table.store.flushing import Flusher
from guinote_table.web.guard import Guard
from guinote_table.web.routes import moves, page, players, sockets, tables
from guinote_table.web.services import Services


def create_app(services: Services, origins: Collection[str], is_private: bool) -> ASGIApp:
    app = FastAPI(openapi_url=None)  # its pages of documentation load scripts from other hosts
    app.state.services = services
    for routes in (page, players, tables, sockets, moves):
        app.include_router(routes.router)
    for kind in (Refusal, RequestValidationError, sqlite3.Error, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain
    app.mount("/", _Page(directory=STATIC, html=True))
    return Guard(_telling_only_what_is_on_disk(app, services.flusher), origins, is_private)


def _telling_only_what_is_on_disk(app: ASGIApp, flusher: Flusher) -> ASGIApp:
    """Every answer and every message of a socket passes here."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_when_flushed(message: Message) -> None:
            if message["type"] in ("http.response.start", "websocket.send"):
                await flusher.wait()
            await send(message)

        await app(scope, receive, send_when_flushed)

    return serve


class _Page(StaticFiles):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await super().__call__(scope, receive, send)
        else:
            await send({"type": "websocket.close"})


async def _refuse(_request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, sqlite3.Error):
        logging.getLogger(__name__).error("the database failed: %s", error)
    if isinstance(error, RequestValidationError):
        error = bad_request(error.errors()[0])
    refusal = error if isinstance(error, Refusal) else Refusal("storage", 503)
    return JSONResponse(refusal.to_dict(), refusal.status)
