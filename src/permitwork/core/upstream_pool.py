"""The sockets and request slots of one connection, which all its callers share."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from permitwork.core.settings import Settings

if TYPE_CHECKING:
    import httpx2


class UpstreamPool:
    def __init__(self, settings: Settings) -> None:
        self.slots = asyncio.Semaphore(settings.max_requests)
        self.write_slots = asyncio.Semaphore(settings.max_writes)
        self._clients: dict[str, httpx2.AsyncClient] = {}

    def client(self, purpose: str, make: Callable[[], "httpx2.AsyncClient"]) -> "httpx2.AsyncClient":
        """A client holds no credential: each request brings its own."""
        if purpose not in self._clients:
            self._clients[purpose] = make()
        return self._clients[purpose]

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()
