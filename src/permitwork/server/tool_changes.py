"""Tells hosts when the list of tools has changed, in the way that each revision of MCP has."""

from collections import deque
from contextlib import suppress
from typing import Any

import anyio
from mcp import MCPError
from mcp.server import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

_MOST_SESSIONS = 1000
_SECONDS_FOR_A_HOST = 1


class ChangingServer(Server[Any]):
    """Says in the handshake that its tools may change."""

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


class ToolChanges:
    def __init__(self) -> None:
        self._bus = InMemorySubscriptionBus()
        self.listen = ListenHandler(self._bus)
        self._sessions: deque[ServerSession] = deque(maxlen=_MOST_SESSIONS)

    def has_listed(self, session: ServerSession) -> None:
        """A host that is told lists again, and so comes back here."""
        if session.can_send_request:
            self._sessions.append(session)

    async def announce(self) -> None:
        await self._bus.publish(ToolsListChanged())
        sessions = list(self._sessions)
        self._sessions.clear()
        for session in sessions:
            gone = suppress(MCPError, anyio.BrokenResourceError, anyio.ClosedResourceError)
            with gone, anyio.move_on_after(_SECONDS_FOR_A_HOST):
                await session.send_tool_list_changed()
