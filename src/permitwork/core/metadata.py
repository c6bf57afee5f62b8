"""Caches what a system says about itself: in memory, then in the store, fetched on first use."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction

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
        self._shared: dict[str, Any] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def shared(self, name: str, make: Callable[[], T]) -> T:
        """Something built from metadata, once for all the callers of this connection."""
        if name not in self._shared:
            self._shared[name] = make()
        made: T = self._shared[name]
        return made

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
        await self._store.note(lambda tx: tx.cache.put(self._connection, {key: document}, now))
        return document, now

    # What follows works on the store alone, for metadata that is too much to keep in memory.

    async def put(self, documents: Mapping[str, Any]) -> None:
        await self._store.note(lambda tx: tx.cache.put(self._connection, documents, time.time()))

    async def among(self, keys: Collection[str]) -> dict[str, Any]:
        return await self._store.read(lambda tx: tx.cache.among(self._connection, keys))

    async def under(self, prefix: str) -> dict[str, Any]:
        return await self._store.read(lambda tx: tx.cache.under(self._connection, prefix))

    async def times(self, prefix: str) -> dict[str, float]:
        """When each document was stored, by its key."""
        return await self._store.read(lambda tx: tx.cache.times(self._connection, prefix))

    async def forget(self, prefix: str, before: float) -> None:
        """From memory too."""
        await self._store.note(lambda tx: tx.cache.forget(self._connection, prefix, before))
        for key in [key for key, (_, at) in self._built.items() if key.startswith(prefix) and at < before]:
            del self._built[key]

    async def exchange(self, key: str, decide: Callable[[Any], Mapping[str, Any]]) -> bool:
        """Stores the documents that `decide` makes of the one at `key`, with no other process in between."""

        def work(tx: "Transaction") -> bool:
            documents = decide(tx.cache.among(self._connection, [key]).get(key))
            tx.cache.put(self._connection, documents, time.time())
            return bool(documents)

        return await self._store.write(work)
