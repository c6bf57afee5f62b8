"""Stands before every route: checks Host, Origin and size, and counts requests."""

import logging

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from permitwork.core.errors import quoted
from permitwork.server.http.metrics import Metrics
from permitwork.server.http.refusals import Refusal
from permitwork.server.http.settings import LOOPBACK_HOSTS, HttpSettings

log = logging.getLogger(__name__)

_MOST_CONTAINERS = 500_000  # Parsed, small objects take about thirty times their size.


class Gate:
    def __init__(self, app: ASGIApp, settings: HttpSettings, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics
        self._hosts = {*LOOPBACK_HOSTS, *settings.allowed_hosts, settings.address.partition("://")[2]}
        self._origins = {settings.address, *settings.allowed_origins}
        self._largest_mb = settings.max_request_mb

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def count_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._metrics.count_request(scope["path"], message["status"])
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif refusal := self._refusal(Headers(scope=scope)):
            await refusal.response(scope, receive, count_and_send)
        else:
            await self._app(scope, self._limited(receive) if scope["path"] == "/mcp" else receive, count_and_send)

    def _limited(self, receive: Receive) -> Receive:
        """For a body that states no length, or is costly to parse. The other routes read only small ones."""
        size = containers = 0

        async def receive_within_limits() -> Message:
            nonlocal size, containers
            message = await receive()
            body = message.get("body", b"")
            size, containers = size + len(body), containers + body.count(b"{") + body.count(b"[")
            if size > self._largest_mb * 2**20:
                raise self._too_large(hang_up=True)
            if containers > _MOST_CONTAINERS:
                raise Refusal(413, "too_large", f"a request may hold {_MOST_CONTAINERS:,} objects; send it in parts")
            return message

        return receive_within_limits

    def _too_large(self, *, hang_up: bool) -> Refusal:
        """Uvicorn reads all the rest unless we hang up, but then a client that is still sending misses the reason."""
        description = f"a request may hold {self._largest_mb} MB; see MCP_MAX_REQUEST_MB"
        return Refusal(413, "too_large", description, {"connection": "close"} if hang_up else None)

    def _refusal(self, headers: Headers) -> Refusal | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        name, _, port = host.rpartition(":")
        if host not in self._hosts and not (name in self._hosts and port.isdecimal()):
            log.warning("refused the host %s: add it to MCP_ALLOWED_HOSTS if it is this server's", quoted(host, 80))
            return Refusal(421, "wrong_host", "this server does not answer under that name; see MCP_ALLOWED_HOSTS")
        if origin and origin not in (*self._origins, f"http://{host}", f"https://{host}"):
            log.warning("refused the origin %s: add it to MCP_ALLOWED_ORIGINS if it is trusted", quoted(origin, 80))
            return Refusal(403, "wrong_origin", "requests from that origin are refused; see MCP_ALLOWED_ORIGINS")
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > self._largest_mb * 2**20:
            return self._too_large(hang_up=int(length) > 2 * self._largest_mb * 2**20)
        return None
