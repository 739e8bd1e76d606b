"""Uvicorn's HTTP, which by itself would wait for ever for a request that has stalled."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from guinote_table import limits


class ImpatientHttp(H11Protocol):
    _request_timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_request()

    def on_response_complete(self) -> None:
        self._request_timer.cancel()
        self._await_request()
        super().on_response_complete()

    def _await_request(self) -> None:
        self._request_timer = self.loop.call_later(limits.STALLED_SECONDS, self._drop_if_stalled)

    def _drop_if_stalled(self) -> None:
        is_http = self.transport.get_protocol() is self  # not closed, and no WebSocket by now
        if is_http and self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            self.transport.abort()
