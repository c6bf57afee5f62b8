"""Answers a search from whatever is known, and first asks Maximo where a few schemas would help."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from permitwork.core.errors import Failure
from permitwork.core.metadata import fetched_since
from permitwork.core.search.index import WordIndex
from permitwork.core.system import Services
from permitwork.systems.maximo.metadata.dictionary import Dictionary, Structure
from permitwork.systems.maximo.metadata.objects import is_refusal
from permitwork.systems.maximo.metadata.outlines import OUTLINE, Outline
from permitwork.systems.maximo.metadata.progress import Progress
from permitwork.systems.maximo.metadata.search.catalogue import Catalogue
from permitwork.systems.maximo.metadata.search.lexicon import lexicon
from permitwork.systems.maximo.metadata.search.library import Library
from permitwork.systems.maximo.metadata.search.ranking import Hit, Ranking

_HITS = 8
_NAMED_STRUCTURES = 4
_RANKINGS = 5  # Each leaves out the structures that the one before showed the caller to lack.
_FIRST_WAIT_SECONDS = 15
_RECHECK_WAIT_SECONDS = 2
_RECHECKS_A_MINUTE = 3
_EMBEDDING_SECONDS = 10
_REFUSAL_SECONDS = 3600  # After this, a structure may have been granted.


class Found(NamedTuple):
    hits: list[Hit]
    partial: str | None
    embeddings: str | None  # Why they were not used, though they are switched on.


class Finder:
    def __init__(self, dictionary: Dictionary, services: Services) -> None:
        self._dictionary = dictionary
        self._services = services
        self._refused: dict[str, float] = {}  # By structure, when.
        self._fetches: set[asyncio.Task[None]] = set()
        self._rechecks: deque[float] = deque([0] * _RECHECKS_A_MINUTE, _RECHECKS_A_MINUTE)

    @cached_property
    def _library(self) -> Library:
        return self._services.cache.shared("library", lambda: Library(self._services))

    @property
    def _catalogue(self) -> Catalogue:
        return self._library.catalogue

    async def search(self, phrase: str) -> Found:
        began = time.time()
        self._refused = {name: at for name, at in self._refused.items() if at > began - _REFUSAL_SECONDS}
        progress = await Progress.read(self._services.cache)
        await self._library.catch_up()
        listed = await self._listed()
        if wanted := _likeliest(phrase, listed, {*progress.refused, *self._refused}, self._catalogue.structures):
            await self._fetch(wanted, _FIRST_WAIT_SECONDS, since=began)
        cosines, without_embeddings = await self._cosines(phrase)
        granted = set() if self._dictionary.is_personal else set(progress.indexed)  # The sync uses the server's key.
        hits, is_sure = await self._ranked(phrase, cosines, granted)
        if not is_sure and (stale := self._to_recheck(hits, began)):
            await self._fetch(stale, _RECHECK_WAIT_SECONDS, since=began)
            hits, _ = await self._ranked(phrase, cosines, granted)
        return Found(hits, self._partial(progress, listed), without_embeddings)

    async def warm_up(self) -> None:
        """Builds the index now, which takes seconds for a large Maximo, so that the first search need not."""
        await self._library.catch_up()

    async def usual_structure(self, object_name: str) -> Outline | None:
        await self._library.catch_up()
        for home in self._catalogue.homes.get(object_name, [])[:_RANKINGS]:
            if await self._is_granted(home.structure):
                return home
        return None

    async def unembedded(self) -> list[list[str]]:
        """Batches for `embed`. They hold nothing that policy hides, since they may go to a service."""
        if self._library.meanings is None:
            return []
        await self._library.catch_up()
        return self._library.meanings.batches()

    async def embed(self, texts: list[str]) -> None:
        assert self._library.meanings
        await self._library.meanings.embed(texts)

    async def close(self) -> None:
        for task in self._fetches:
            task.cancel()
        await asyncio.gather(*self._fetches, return_exceptions=True)
        if "_library" in vars(self) and self._library.meanings:
            await self._library.meanings.embedder.close()

    async def _listed(self) -> list[Structure]:
        try:
            return await self._dictionary.structures()
        except Failure:
            if not self._catalogue.structures:
                raise
            return []

    async def _ranked(self, phrase: str, cosines: dict[int, float], granted: set[str]) -> tuple[list[Hit], bool]:
        """All callers share the index, so a hit is shown only in a structure that this credential can read."""

        def rank(catalogue: Catalogue) -> tuple[list[Hit], bool]:
            ranking = Ranking(catalogue, phrase, cosines)
            hits = ranking.best(_HITS, self._refused)
            return hits, ranking.is_convincing(hits)

        for _ in range(_RANKINGS):
            hits, is_sure = await self._library.consult(rank)
            in_doubt = {hit.home.structure for hit in hits} - granted
            if all(await asyncio.gather(*map(self._is_granted, in_doubt))):
                break
        return [hit for hit in hits if hit.home.structure not in self._refused], is_sure

    async def _is_granted(self, structure: str) -> bool:
        try:
            await self._dictionary.check_grant(structure)
        except Failure as failure:
            if not is_refusal(failure):
                raise
            self._refused[structure] = time.time()
            return False
        return True

    async def _cosines(self, phrase: str) -> tuple[dict[int, float], str | None]:
        if self._library.meanings is None:
            return {}, None
        if not self._library.meanings.vectors:
            return {}, "not used: the sync has made none yet"
        try:
            return await asyncio.wait_for(self._library.meanings.cosines(phrase), _EMBEDDING_SECONDS), None
        except Failure as failure:
            return {}, f"not used: {failure.problem}"
        except TimeoutError:
            return {}, "not used: the model did not answer in time"

    def _to_recheck(self, hits: list[Hit], now: float) -> list[str]:
        """A poor answer may mean that the field is newer than the sync."""
        main = (name for name, stock in lexicon().objects.items() if stock.tier == 1)
        usual = [self._catalogue.homes[name][0] for name in main if name in self._catalogue.homes]
        likely = dict.fromkeys(home.structure for home in (*(hit.home for hit in hits[:3]), *usual))
        stale = [name for name in likely if self._library.stored_at.get(OUTLINE + name, 0) < now]
        if not stale or self._rechecks[0] > now - 60:
            return []
        self._rechecks.append(now)
        return stale

    async def _fetch(self, structures: Iterable[str], patience: float, since: float) -> None:
        """What does not arrive in time goes on arriving, for the next search."""
        with fetched_since(since):
            tasks = [asyncio.create_task(self._learn(name)) for name in structures]
        for task in tasks:
            self._fetches.add(task)
            task.add_done_callback(self._fetches.discard)
        await asyncio.wait(tasks, timeout=patience)
        await self._library.catch_up()

    async def _learn(self, structure: str) -> None:
        try:
            shape = await self._dictionary.shape(structure)
        except Failure as failure:
            if is_refusal(failure) or failure.code == "unknown_structure":
                self._refused[structure] = time.time()
            return
        stock = [(key,) for key, child in shape.children.items() if lexicon().object_rank(child.object)[0] <= 2]
        with suppress(Failure):
            await self._dictionary.shape(structure, stock)

    def _partial(self, progress: Progress, listed: list[Structure]) -> str | None:
        known = self._catalogue.structures
        missing = {structure.name for structure in listed} - known - {*progress.refused, *self._refused}
        if not missing and (listed or progress.completed_at):
            return None
        remedy = (
            "the sync is running" if progress.state == "running" else "an operator's `permitwork sync` reads the rest"
        )
        return f"{len(known)} of {len(known) + len(missing) if listed else 'the'} structures searched; {remedy}"


def _likeliest(phrase: str, listed: list[Structure], refused: set[str], known: set[str]) -> list[str]:
    """Of the structures not yet known: the main ones, and those that the phrase seems to name."""
    offered = {structure.name: structure.description for structure in listed if structure.name not in refused}
    if offered.keys() <= known:
        return []
    main, names = [], {}
    for stock in lexicon().objects.values():
        if usual := next((name for name in stock.structures if name in offered), None):
            names[usual] = " ".join(stock.names)
            main += [usual] if stock.tier == 1 else []
    index, ordered = WordIndex(lexicon().thesaurus), sorted(offered, key=lexicon().structure_rank)
    for name in ordered:
        index.add([(name, 1), (names.get(name, ""), 1), (offered[name], 0.7)])
    named = [ordered[number] for number, _ in index.search(phrase, _NAMED_STRUCTURES)]
    return [name for name in dict.fromkeys((*named, *main)) if name not in known]
