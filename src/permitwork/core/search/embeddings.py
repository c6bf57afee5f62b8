"""Turns texts into vectors, with a local model or a service, and finds the nearest ones."""

import asyncio
import heapq
import math
import operator
from array import array
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

from permitwork.core.errors import Failure
from permitwork.core.search.settings import EmbeddingSettings
from permitwork.core.settings import Settings
from permitwork.core.upstream import Upstream
from permitwork.core.upstream_pool import UpstreamPool

_LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
_SHORTLIST = 400


class Embedder(Protocol):
    model: str

    async def embed(self, texts: Sequence[str]) -> list[list[float]]: ...

    async def close(self) -> None: ...


def embedder_for(chosen: EmbeddingSettings, settings: Settings) -> Embedder | None:
    if chosen.mode == "none":
        return None
    return _Local(chosen, settings) if chosen.mode == "local" else _Service(chosen, settings)


class _Local:
    def __init__(self, chosen: EmbeddingSettings, settings: Settings) -> None:
        self.model = chosen.model or _LOCAL_MODEL
        self._folder = settings.data_dir / "models"
        self._turn = asyncio.Lock()

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        async with self._turn:
            return await asyncio.to_thread(lambda: [vector.tolist() for vector in self._loaded.embed(texts, 32)])

    async def close(self) -> None:
        vars(self).pop("_loaded", None)

    @cached_property
    def _loaded(self) -> Any:
        try:
            from fastembed import TextEmbedding
            from fastembed.common.model_description import ModelSource, PoolingType
        except ImportError:
            problem = "MCP_EMBEDDINGS_MODE=local needs fastembed"
            raise Failure("embeddings_unavailable", problem, "install permitwork[embeddings]") from None
        if all(listed["model"] != _LOCAL_MODEL for listed in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(_LOCAL_MODEL, PoolingType.MEAN, True, ModelSource(hf=_LOCAL_MODEL), dim=384)
        try:
            return TextEmbedding(self.model, cache_dir=str(self._folder))
        except (ValueError, OSError) as error:
            problem = f"the model {self.model} cannot be loaded ({error})"
            raise Failure("embeddings_unavailable", problem, "check MCP_EMBEDDINGS_MODEL and the network") from None


class _Service:
    def __init__(self, chosen: EmbeddingSettings, settings: Settings) -> None:
        self.model = chosen.model or "text-embedding-3-small"
        self._timeout = settings.read_timeout
        headers = {"authorization": f"Bearer {chosen.api_key.get_secret_value().strip()}"} if chosen.api_key else {}
        self._pool = UpstreamPool(settings)
        address = str(chosen.url)
        self._upstream = Upstream(address, headers, settings, prefix="MCP_EMBEDDINGS", ca_file=None, pool=self._pool)

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        body = {"model": self.model, "input": list(texts)}
        response = await self._upstream.write("POST", "embeddings", json=body, timeout=self._timeout)
        try:
            rows = {row["index"]: row["embedding"] for row in response.json()["data"]}
            return [[float(number) for number in rows[position]] for position in range(len(texts))]
        except (ValueError, LookupError, TypeError):
            # The body is left out: services quote the key in their refusals.
            problem = f"the embeddings service answered HTTP {response.status_code} without the vectors"
            remedy = "check MCP_EMBEDDINGS_URL, MCP_EMBEDDINGS_API_KEY and MCP_EMBEDDINGS_MODEL"
            raise Failure("embeddings_unavailable", problem, remedy) from None

    async def close(self) -> None:
        await self._pool.close()


def packed(vector: Sequence[float]) -> bytes:
    """One byte for each dimension, which keeps the direction well enough to rank by."""
    largest = max(map(abs, vector), default=0) or 1
    return array("b", (round(127 * number / largest) for number in vector)).tobytes()


class Vectors:
    """Packed vectors by document. Their signs pick a shortlist, so that a search is quick without numpy."""

    _SIGN_DIGITS = b"0" * 128 + b"1" * 128

    def __init__(self) -> None:
        self._packed: dict[int, bytes] = {}
        self._signs: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._packed)

    def __contains__(self, document: int) -> bool:
        return document in self._packed

    def add(self, document: int, vector: bytes) -> None:
        self._packed[document] = vector
        self._signs[document] = self._signs_of(vector)

    def nearest(self, vector: bytes) -> dict[int, float]:
        """The nearest few hundred documents, with their cosines."""
        signs = self._signs_of(vector)
        shortlist = heapq.nsmallest(_SHORTLIST, self._signs, key=lambda one: (self._signs[one] ^ signs).bit_count())
        return {one: _cosine(array("b", vector), array("b", self._packed[one])) for one in shortlist}

    def _signs_of(self, vector: bytes) -> int:
        return int(b"0" + vector.translate(self._SIGN_DIGITS), 2)


def _cosine(one: Sequence[int], other: Sequence[int]) -> float:
    product: int = sum(map(operator.mul, one, other))
    return product / (math.hypot(*one) * math.hypot(*other) or 1)
