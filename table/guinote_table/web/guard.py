"""What every request passes first: its host, its origin and its rate. It adds the safe headers."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from guinote_table import limits
from guinote_table.refusals import Refusal

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "private, no-cache",
}
_ENCODED = [(name.encode(), value.encode()) for name, value in _HEADERS.items()]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _names_this_machine(host: str) -> bool:
    """For a Host header, which may end in a port."""
    return is_loopback((host if host.endswith("]") else host.rsplit(":", 1)[0]).strip("[]"))


def _comes_from_this_machine(connection: HTTPConnection) -> bool:
    return connection.client is not None and connection.client.host in ("127.0.0.1", "::1")


def remote_address(connection: HTTPConnection) -> str | None:
    """What limits are counted by. None on this machine; one IPv6 user has a whole network."""
    host = connection.client.host if connection.client else ""
    if _comes_from_this_machine(connection):
        # Under another name it may be anybody, through a proxy that does not say who.
        return None if _names_this_machine(connection.headers.get("host", "").lower()) else host
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


class Guard:
    def __init__(self, app: ASGIApp, origins: Collection[str], is_private: bool) -> None:
        """A private server answers only to loopback's names, and to those of `origins`."""
        self._app, self._origins, self._is_private = app, origins, is_private
        self._hosts = {urlsplit(origin).netloc for origin in origins}
        self._requests = limits.Allowance(limits.REQUESTS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_ENCODED]
            await send(message)

        refusal = self._objection(HTTPConnection(scope))
        if refusal is None:
            await self._app(scope, receive, send_safely if scope["type"] == "http" else send)
        elif scope["type"] == "http":
            await JSONResponse(refusal.to_dict(), refusal.status)(scope, receive, send_safely)
        else:
            await send({"type": "websocket.close"})

    def _objection(self, connection: HTTPConnection) -> Refusal | None:
        host, origin = connection.headers.get("host", "").lower(), connection.headers.get("origin")
        if self._is_private and not _names_this_machine(host) and host not in self._hosts:
            return Refusal("bad_origin", 403)  # another site's name may point at this machine
        # A browser always sends an origin with what could change something.
        if origin not in (None, f"http://{host}", f"https://{host}", *self._origins):
            return Refusal("bad_origin", 403)
        if not connection.scope["path"].startswith("/api"):
            return None
        if self._hides_its_visitor(connection, {host, (origin or "").partition("://")[2]}):
            return Refusal("bad_proxy", 502)
        address = remote_address(connection)
        return Refusal("too_fast", 429) if address and not self._requests.take(address) else None

    def _hides_its_visitor(self, connection: HTTPConnection, sites: set[str]) -> bool:
        """A proxy without the header would make all its visitors this machine, with no limits."""
        is_proxied = any(not _names_this_machine(site) for site in sites & self._hosts)
        is_told = "x-forwarded-for" in connection.headers
        return is_proxied and _comes_from_this_machine(connection) and not is_told
