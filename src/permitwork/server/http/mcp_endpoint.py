"""The route /mcp: authenticates each request, and hands it to the SDK."""

import asyncio
from typing import Any

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from sse_starlette.sse import AppStatus
from starlette.requests import Request
from starlette.types import Message, Receive, Send
from starlette.types import Scope as AsgiScope

from permitwork.core.callers.grants import Identity, Scope
from permitwork.server.http.bearer import Bearer
from permitwork.server.http.large_answers import LargeAnswersAsJson

_IDENTITY = "permitwork.identity"


class McpEndpoint:
    def __init__(self, sessions: StreamableHTTPSessionManager, bearer: Bearer, stopping: asyncio.Event) -> None:
        self._sessions = sessions
        self._bearer = bearer
        self._stopping = stopping
        AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]  # It cuts off running calls too.

    async def __call__(self, scope: AsgiScope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        scope[_IDENTITY] = identity = await self._bearer.identity(request, Scope.READ, Scope.WRITE, Scope.ADMIN)
        # The SDK ties a session to this user, so that nobody can join another's.
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=identity.caller, scopes=[]))
        if request.method == "GET" or request.headers.get("mcp-method") == "subscriptions/listen":
            await self._sessions.handle_request(scope, self._until_stopping(receive), send)
        else:
            await self._sessions.handle_request(scope, receive, LargeAnswersAsJson(send))

    def _until_stopping(self, receive: Receive) -> Receive:
        """A stream of notifications never ends by itself, and would hold up the server's exit."""

        async def receive_or_leave() -> Message:
            message, stop = asyncio.ensure_future(receive()), asyncio.ensure_future(self._stopping.wait())
            try:
                await asyncio.wait([message, stop], return_when=asyncio.FIRST_COMPLETED)
                return message.result() if message.done() else {"type": "http.disconnect"}
            finally:
                message.cancel()
                stop.cancel()

        return receive_or_leave


def identity_behind(context: ServerRequestContext[Any, Any]) -> Identity:
    assert isinstance(context.request, Request)
    identity: Identity = context.request.scope[_IDENTITY]
    return identity
