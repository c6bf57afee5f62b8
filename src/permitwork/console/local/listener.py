"""Serves an application on one loopback port, inside a process that has other work to do."""

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from permitwork.console.local.proof import LOOPBACK


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They belong to the process.


class Listener:
    def __init__(self, port: int, app_for: Callable[[int], ASGIApp]) -> None:
        """Port 0 takes any that is free. Raises OSError if the port cannot be had."""
        listening = socket.create_server((LOOPBACK, port))
        self.port: int = listening.getsockname()[1]
        config = uvicorn.Config(
            app_for(self.port),
            log_config=None,
            log_level="warning",
            access_log=False,  # It would go to standard output, and show sign-in links.
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = _Server(config)
        self._serving = asyncio.create_task(self._server.serve([listening]))

    async def close(self) -> None:
        self._server.should_exit = True
        await self._serving
