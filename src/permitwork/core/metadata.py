"""Caches what a system says about itself: in memory, then in the store, fetched on first use."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from permitwork.store.database import Store

T = TypeVar("T")

_DAY = 24 * 3600
_fresh_since: ContextVar[float] = ContextVar("fresh_since", default=0)


@contextmanager
def fetched_since(moment: float) -> Iterator[None]:
    """Within this, older metadata is fetched again when it is used."""
    token = _fresh_since.set(moment)
    try:
        yield
    finally:
        _fresh_since.reset(token)


class MetadataCache:
    def __init__(self, store: "Store", connection: str) -> None:
        self._store = store
        self._connection = connection
        self._built: dict[str, tuple[Any, float]] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def get(
        self, key: str, fetch: Callable[[], Awaitable[Any]], build: Callable[[Any], T], max_age: float = _DAY
    ) -> T:
        """`fetch` gives JSON, which is stored; `build` makes from it what is returned and kept in memory."""
        oldest = max(time.time() - max_age, _fresh_since.get())
        async with self._locks[key]:
            if key not in self._built or self._built[key][1] < oldest:
                document, fetched_at = await self._document(key, fetch, oldest)
                self._built[key] = build(document), fetched_at
            built: T = self._built[key][0]
            return built

    async def _document(self, key: str, fetch: Callable[[], Awaitable[Any]], oldest: float) -> tuple[Any, float]:
        stored = await self._store.read(lambda tx: tx.cache.get(self._connection, key))
        if stored and stored[1] >= oldest:
            return stored
        document, now = await fetch(), time.time()
        await self._store.note(lambda tx: tx.cache.put(self._connection, key, document, now))
        return document, now
