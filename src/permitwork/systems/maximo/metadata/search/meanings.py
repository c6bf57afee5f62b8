"""Keeps the embeddings of a catalogue's entries in the store, and compares a phrase with them."""

import base64
import hashlib
from collections import defaultdict

from permitwork.core.metadata import MetadataCache
from permitwork.core.search.embeddings import Embedder, Vectors, packed
from permitwork.systems.maximo.metadata.search.catalogue import Catalogue

_TEXTS_AT_ONCE = 128


class Meanings:
    def __init__(self, embedder: Embedder, catalogue: Catalogue, cache: MetadataCache) -> None:
        self.embedder = embedder
        self.vectors = Vectors()
        self._catalogue = catalogue
        self._cache = cache
        self._prefix = f"vectors {embedder.model} "
        self._loaded: tuple[int, set[str]] = 0, set()

    async def load(self) -> None:
        """Takes up what this or another process has embedded since the last time."""
        count, keys = len(self._catalogue.entries), set(await self._cache.times(self._prefix))
        unread = keys - self._loaded[1] if count == self._loaded[0] else keys
        waiting = self._waiting() if unread else {}
        for key in unread if waiting else ():
            for digest, vector in (await self._cache.among([key])).get(key, {}).items():
                for number in waiting.get(digest, ()):
                    self.vectors.add(number, base64.b64decode(vector))
        self._loaded = count, keys

    def batches(self) -> list[list[str]]:
        """The sentences that have no vector yet."""
        texts = [self._catalogue.entries[numbers[0]].sentence for numbers in self._waiting().values()]
        return [texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE)]

    async def embed(self, texts: list[str]) -> None:
        vectors = (base64.b64encode(packed(vector)).decode() for vector in await self.embedder.embed(texts))
        await self._cache.put(
            {self._prefix + _digest("\n".join(texts)): dict(zip(map(_digest, texts), vectors, strict=True))}
        )

    async def cosines(self, phrase: str) -> dict[int, float]:
        [vector] = await self.embedder.embed([phrase])
        return self.vectors.nearest(packed(vector))

    def _waiting(self) -> dict[str, list[int]]:
        waiting = defaultdict(list)
        for number, entry in enumerate(self._catalogue.entries):
            if number not in self.vectors:
                waiting[_digest(entry.sentence)].append(number)
        return waiting


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
