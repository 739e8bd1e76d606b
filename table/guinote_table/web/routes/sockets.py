"""A seat's WebSocket."""

import asyncio
import logging
import sqlite3
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from guinote_table import limits
from guinote_table.play.connection import Connection
from guinote_table.play.messages import Message, parse
from guinote_table.play.table import Table
from guinote_table.refusals import Refusal
from guinote_table.store.matches import Player
from guinote_table.web.guard import remote_address
from guinote_table.web.services import player_of, services, token_of

router = APIRouter(prefix="/api")
_GONE = (WebSocketDisconnect, RuntimeError)  # the second is Starlette's for a send after a close


@router.websocket("/tables/{code}/socket")
async def sit(socket: WebSocket, code: str) -> None:
    server, address = services(socket), remote_address(socket)
    await socket.accept()
    try:
        already_open = server.connections_by_address[address]
        if address is not None and already_open >= limits.CONNECTIONS_PER_ADDRESS:
            raise Refusal("busy", 503)
        player = player_of(socket)
        table, connection = server.registry.connect(player, token_of(socket), code)
    except Refusal as refusal:
        with suppress(*_GONE):
            await socket.send_json({"type": "closed"} | refusal.to_dict())
            await socket.close()
        return
    server.connections_by_address[address] += 1
    writer = asyncio.create_task(_write(socket, connection))
    try:
        await _read(socket, player, table, connection)
    finally:
        writer.cancel()
        server.connections_by_address[address] -= 1
        if not server.connections_by_address[address]:
            del server.connections_by_address[address]
        server.registry.disconnect(table, connection)


async def _write(socket: WebSocket, connection: Connection) -> None:
    with suppress(*_GONE):
        while (text := await connection.outbox.get()) is not None:
            await socket.send_text(text)
        await socket.close()


async def _read(socket: WebSocket, player: Player, table: Table, connection: Connection) -> None:
    while (frame := await socket.receive())["type"] == "websocket.receive":
        try:
            if not services(socket).messages.take(player.id):
                raise Refusal("too_fast")
            if connection.is_open:  # a closed one's seat may be somebody else's by now
                table.receive(connection, parse(Message, frame.get("text") or ""))
        except Refusal as refusal:
            connection.tell("refused", refusal.to_dict())
        except sqlite3.Error as error:
            logging.getLogger(__name__).error("cannot store an action: %s", error)
            connection.tell("refused", Refusal("storage").to_dict())
        await asyncio.sleep(0)  # a burst from one browser must not starve the others
