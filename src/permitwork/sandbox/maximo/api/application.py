"""The ASGI application: logs each request, delays it, lets faults strike, and hands it to the routes."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Collection
from http import HTTPStatus
from typing import Any, Protocol
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..call import Reply, html_page
from ..faults import Fault, LoggedRequest, PendingFaults
from ..storage.database import Database
from ..switches import Switches
from .gateway import answer, login_page

ERROR_BODY = {
    "Error": {"reasonCode": "BMXAA7901E", "message": "BMXAA7901E - Login is not possible now.", "statusCode": "401"}
}


class Controls(Protocol):
    """What the sandbox's user may change while it runs."""

    latency_ms: float
    switches: Switches
    requests: deque[LoggedRequest]
    faults: PendingFaults


class Application:
    def __init__(self, controls: Controls, database: Database) -> None:
        self.controls = controls
        self.database = database
        self.connections: Collection[Any] = ()
        self.stopping = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            logged = await self._log(request)
            reply = await self._reply(request, logged)
        except ClientDisconnect:
            await self._hang_up(scope, receive)
            return
        logged.status = reply.status
        await _response(reply)(scope, receive, send)

    async def _log(self, request: Request) -> LoggedRequest:
        query = dict(parse_qsl(request.scope["query_string"].decode("latin-1"), keep_blank_values=True))
        logged = LoggedRequest(
            request.method, request.scope["path"], query, dict(request.headers), await request.body()
        )
        self.controls.requests.append(logged)
        return logged

    async def _reply(self, request: Request, logged: LoggedRequest) -> Reply:
        faults = self.controls.faults.take(logged)
        await self._wait(self.controls.latency_ms / 1000)
        if early := await self._strike([fault for fault in faults if not fault.after], logged):
            return early
        path, query = request.scope["raw_path"].decode("latin-1"), request.scope["query_string"].decode("latin-1")
        reply = await asyncio.to_thread(answer, self.database, self.controls.switches, faults, logged, path, query)
        return await self._strike([fault for fault in faults if fault.after], logged) or reply

    async def _strike(self, faults: list[Fault], logged: LoggedRequest) -> Reply | None:
        """The reply that a fault puts in place of the true one, if any does."""
        for fault in faults:
            match fault.kind:
                case "drop":
                    raise ClientDisconnect
                case "hang":
                    await self._wait(fault.seconds)
                case "callback":
                    await asyncio.to_thread(fault.callback, logged)
                case "status":
                    return _status_reply(fault)
                case "error_body":
                    return Reply(ERROR_BODY)
                case "login_page":
                    return login_page()
                case "redirect":
                    return Reply(None, fault.status or 302, {"location": fault.location})
        return None

    async def _wait(self, seconds: float) -> None:
        """Sleep in slices, so that a long hang does not hold up stopping."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if self.stopping:
                raise ClientDisconnect
            await asyncio.sleep(min(left, 0.1))

    async def _hang_up(self, scope: Scope, receive: Receive) -> None:
        """ASGI cannot close a connection without answering, so this reaches for uvicorn's transport."""
        for connection in list(self.connections):
            if connection.client == scope["client"]:
                connection.transport.abort()
        while (await receive())["type"] != "http.disconnect":
            continue


def _status_reply(fault: Fault) -> Reply:
    status = fault.status or 503
    reply = html_page(HTTPStatus(status).phrase, status) if fault.body is None else Reply(fault.body, status)
    reply.headers |= {name.lower(): value for name, value in (fault.headers or {}).items()}
    return reply


def _response(reply: Reply) -> Response:
    if reply.body is None or isinstance(reply.body, bytes):
        return Response(reply.body, reply.status, reply.headers)
    content = json.dumps(reply.body, separators=(",", ":"), ensure_ascii=False).encode(errors="replace")
    return Response(content, reply.status, reply.headers, "application/json")
