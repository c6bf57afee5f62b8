"""Tools that one site has and another lacks. They are listed from a cache, so that no host waits for a system."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.errors import Failure
from permitwork.core.tools.definition import Effect, Tool
from permitwork.core.tools.listing import listing_of
from permitwork.store.errors import StoreError

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime

log = logging.getLogger(__name__)

LOOK_SECONDS = 30  # At the cache, which another process may have filled.
_FETCH_SECONDS = 600
_NOT_RETRIED = ("auth_failed", "auth_redirect")  # A bad key, tried again, can lock its user out.


class SiteToolSource(NamedTuple):
    is_wanted: Callable[["Runtime"], bool]
    find: Callable[["Runtime", float], Awaitable[Sequence[Tool]]]  # Asks the system if its cache is older than that.


class SiteTools:
    """Keeps them in `runtime.tools`."""

    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._fixed = dict(runtime.tools)
        sources = {name: system.site_tools for name, system in runtime.systems.items()}
        self._sources = {name: source for name, source in sources.items() if source and source.is_wanted(runtime)}
        self._listed: list[object] = []
        self._retry_at: dict[str, float] = {}  # By connection.
        self.listeners: list[Callable[[], Awaitable[None]]] = []

    @property
    def may_change(self) -> bool:
        return bool(self._sources)

    async def load(self, max_age: float = math.inf) -> None:
        """By default from the cache alone."""
        runtime, found = self._runtime, dict[str, Tool]()
        for system, connection in runtime.each_connection() if self._sources else ():
            if source := self._sources.get(system.name):
                found = {tool.name: tool for tool in await self._find(source, connection.key, max_age)} | found
        tools = {
            name: tool for name, tool in found.items() if tool.effect is Effect.READ or not runtime.settings.read_only
        }
        listed: list[object] = [listing_of(tool, runtime) for tool in tools.values()]
        if listed != self._listed:
            self._listed, runtime.tools = listed, self._fixed | tools
            for listener in self.listeners:
                await listener()

    async def _find(self, source: SiteToolSource, key: str, max_age: float) -> Sequence[Tool]:
        now = asyncio.get_running_loop().time()
        try:
            return await source.find(self._runtime, max_age if self._retry_at.get(key, 0) <= now else math.inf)
        except (Failure, StoreError) as failure:
            log.warning("the site's own tools could not be read: %s", failure)
            if max_age == math.inf:
                return ()
            is_final = isinstance(failure, Failure) and failure.code in _NOT_RETRIED
            self._retry_at[key] = math.inf if is_final else now + _FETCH_SECONDS
            return await self._find(source, key, math.inf)


async def keep_site_tools_listed(runtime: "Runtime") -> None:
    while runtime.site_tools.may_change:
        await runtime.site_tools.load(_FETCH_SECONDS)
        await asyncio.sleep(LOOK_SECONDS)
