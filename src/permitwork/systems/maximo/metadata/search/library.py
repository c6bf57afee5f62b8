"""Keeps a catalogue in step with the store. All the callers of one connection share it."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from permitwork.core.search.embeddings import embedder_for
from permitwork.core.search.settings import EmbeddingSettings
from permitwork.core.system import Services
from permitwork.systems.maximo.metadata.outlines import OUTLINE, Outline
from permitwork.systems.maximo.metadata.search.catalogue import Catalogue
from permitwork.systems.maximo.metadata.search.meanings import Meanings

T = TypeVar("T")

_FIELD_LISTS_AT_ONCE = 100


class Library:
    def __init__(self, services: Services) -> None:
        self.catalogue = Catalogue(services.policy)
        self.stored_at: dict[str, float] = {}  # By the key of each outline.
        embedder = embedder_for(services.sources.load(EmbeddingSettings), services.settings)
        self.meanings = Meanings(embedder, self.catalogue, services.cache) if embedder else None
        self._cache = services.cache
        self._policy = services.policy
        self._turn = asyncio.Lock()

    async def catch_up(self) -> None:
        """Takes up what this or another process has stored since the last time."""
        await asyncio.shield(self._take_up_outlines())  # A cancelled call cannot stop its thread.

    async def consult(self, question: Callable[[Catalogue], T]) -> T:
        async with self._turn:
            return await asyncio.to_thread(question, self.catalogue)

    async def _take_up_outlines(self) -> None:
        async with self._turn:
            if (stored_at := await self._cache.times(OUTLINE)) != self.stored_at:
                stored = map(Outline._make, (await self._cache.under(OUTLINE)).values())
                outlines = [outline for outline in stored if outline.is_allowed(self._policy)]
                keys = self.catalogue.lacks(outlines)
                for start in range(0, len(keys), _FIELD_LISTS_AT_ONCE):
                    documents = await self._cache.among(keys[start : start + _FIELD_LISTS_AT_ONCE])
                    await asyncio.to_thread(self.catalogue.add_fields, documents)
                await asyncio.to_thread(self.catalogue.set_outlines, outlines)
                self.stored_at = stored_at
            if self.meanings:
                await self.meanings.load()
