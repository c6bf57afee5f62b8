"""Keeps a catalogue in step with the store. All the callers of one connection share it."""

import asyncio
import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from permitwork.core import search
from permitwork.core.search.embeddings import embedder_for
from permitwork.core.search.settings import EmbeddingSettings
from permitwork.core.system import Services
from permitwork.systems.maximo.metadata.outlines import OUTLINE, Outline
from permitwork.systems.maximo.metadata.search.catalogue import Catalogue
from permitwork.systems.maximo.metadata.search.meanings import Meanings

T = TypeVar("T")

_FIELD_LISTS_AT_ONCE = 100
_ENTRIES_WORTH_SAVING = 1000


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
                await (self._add(outlines) if self.catalogue.entries else self._open(outlines))
                self.stored_at = stored_at
            if self.meanings:
                await self.meanings.load()

    async def _add(self, outlines: list[Outline]) -> None:
        keys = self.catalogue.lacks(outlines)
        for start in range(0, len(keys), _FIELD_LISTS_AT_ONCE):
            documents = await self._cache.among(keys[start : start + _FIELD_LISTS_AT_ONCE])
            await asyncio.to_thread(self.catalogue.add_fields, documents)
        await asyncio.to_thread(self.catalogue.set_outlines, outlines)

    async def _open(self, outlines: list[Outline]) -> None:
        """Starts from the catalogue that an earlier process saved, unless that holds fields which are gone."""
        limits = sorted(self._policy.structures or ()), sorted(self._policy.hidden_fields)
        key, version = f"catalogue {hashlib.sha256(repr(limits).encode()).hexdigest()[:16]}", _version()
        saved = (await self._cache.among([key])).get(key)
        if saved and saved["version"] == version and saved["fields"].keys() <= {one.fields for one in outlines}:
            await asyncio.to_thread(self.catalogue.restore, saved)
        restored = len(self.catalogue.entries)
        await self._add(outlines)
        if len(self.catalogue.entries) - restored >= _ENTRIES_WORTH_SAVING:
            await self._cache.put({key: await asyncio.to_thread(self.catalogue.saved) | {"version": version}})


def _version() -> int:
    """A checksum of the code and the vocabulary that a catalogue is built with."""
    folders = Path(__file__).parent, Path(search.__file__).parent
    sources = sorted(path for folder in folders for path in folder.rglob("*.*") if path.suffix != ".pyc")
    return zlib.crc32(b"".join(map(Path.read_bytes, sources)))
