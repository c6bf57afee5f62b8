"""Reads every structure's schema and every object's facts into the store."""

import asyncio
import copy
import logging
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from permitwork.core.errors import Failure
from permitwork.core.metadata import fetched_since
from permitwork.systems.maximo.metadata.objects import OBJECT, is_refusal
from permitwork.systems.maximo.metadata.outlines import FIELDS, OUTLINE, Outline, Place, outline_schema
from permitwork.systems.maximo.metadata.progress import PROGRESS, Progress, Stage
from permitwork.systems.maximo.metadata.search.lexicon import lexicon

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

log = logging.getLogger(__name__)

T = TypeVar("T")

_SAVE_SECONDS = 0.3
_BORROWED_SECONDS = 0.5
_OBJECTS_AT_ONCE = 20
_MOST_FAILURES = 10  # In a row. More than this is Maximo's trouble, not a structure's.
_FATAL = ("auth_failed", "auth_redirect", "untrusted_certificate", "unreachable", "bad_setting")


async def sync(maximo: "Maximo", since: float = 0, report: Callable[[Progress], None] = lambda _: None) -> Progress:
    """Goes on with the last sync, unless that began before `since`. Waits while another process is syncing."""
    maximo.policy.check_reading()
    while not await (run := _Run(maximo, since, report)).claim():
        report(run.progress)
        await asyncio.sleep(1)
    await run.finish()
    return run.progress


class _Run:
    def __init__(self, maximo: "Maximo", since: float, report: Callable[[Progress], None]) -> None:
        self.progress = Progress()
        self._maximo = maximo
        self._since = since
        self._report = report
        self._owner = secrets.token_hex(8)
        self._saving = asyncio.Lock()
        self._unsaved: dict[str, Any] = {}
        self._seen_fields: set[str] = set()
        self._outlined_objects: set[str] = set()
        self._failures: list[str] = []
        self._failures_in_a_row = 0

    async def claim(self) -> bool:
        def decide(stored: Any) -> Mapping[str, Any]:
            self.progress = Progress(**stored or {})
            if self.progress.state == "running":
                return {}
            if not self.progress.started_at or self.progress.started_at < self._since:
                self.progress = Progress(started_at=time.time())
            self.progress.owner = self._owner
            self.progress.lease_until = time.time() + self._maximo.settings.lease_seconds
            return {PROGRESS: vars(self.progress)}

        return await self._maximo.cache.exchange(PROGRESS, decide)

    async def finish(self) -> None:
        work = asyncio.create_task(self._stages())
        try:
            while not work.done():
                await asyncio.wait([work], timeout=_SAVE_SECONDS)
                await self._save()
            work.result()
        except Failure as failure:
            self.progress.error = str(failure)
            raise
        finally:
            work.cancel()
            await asyncio.wait([work])
            with suppress(Failure):
                await self._save(release=True)

    async def _save(self, *, release: bool = False) -> None:
        async with self._saving:
            await self._write(0 if release else time.time() + self._maximo.settings.lease_seconds)

    async def _write(self, lease_until: float) -> None:
        """What was fetched and the checkpoint that says so are one transaction."""
        self.progress.updated_at, self.progress.lease_until = time.time(), lease_until
        saving = dict(self._unsaved)
        documents = saving | {PROGRESS: {name: copy.copy(value) for name, value in vars(self.progress).items()}}

        def if_still_ours(stored: Any) -> Mapping[str, Any]:
            is_ours = stored and stored["owner"] == self._owner and stored["lease_until"]
            return documents if is_ours else {}

        if not await self._maximo.cache.exchange(PROGRESS, if_still_ours):
            raise Failure("sync_taken_over", "another process has taken over the sync", "let it finish")
        self._unsaved = {key: document for key, document in self._unsaved.items() if key not in saving}
        self._report(self.progress)

    async def _stages(self) -> None:
        progress = self.progress
        progress.stage, progress.error = Stage.LIST, None
        stored = await self._maximo.cache.times(FIELDS)
        self._seen_fields = {key for key, moment in stored.items() if moment >= progress.started_at}
        with fetched_since(progress.started_at):
            listed = await self._maximo.dictionary.every_structure()
        progress.listed = len(listed)
        pending = sorted(set(listed) - {*progress.indexed, *progress.refused}, key=lexicon().structure_rank)
        if pending or not progress.completed_at:
            progress.completed_at = 0
            await self._each(Stage.SCHEMAS, pending, self._structure, done=len(listed) - len(pending))
            await self._objects()
            if self._failures:
                problem = f"{len(self._failures)} requests failed, the last with {self._failures[-1]}"
                raise Failure("sync_incomplete", problem, "the next sync asks for just these again")
            for prefix in (OUTLINE, FIELDS, OBJECT):
                await self._maximo.cache.forget(prefix, before=progress.started_at)
            progress.completed_at = time.time()
            log.info("synced %d structures; %d refused", len(progress.indexed), len(progress.refused))
        if batches := await self._maximo.finder.unembedded():
            await self._each(Stage.VECTORS, batches, self._maximo.finder.embed, tolerant=False)

    async def _each(
        self, stage: Stage, items: list[T], work: Callable[[T], Awaitable[None]], done: int = 0, tolerant: bool = True
    ) -> None:
        """The last request slot is the agent's. It is borrowed for schemas, but only while they come quickly."""
        self.progress.stage, self.progress.done, self.progress.total = stage, done, done + len(items)
        remaining, limit = deque(items), self._maximo.settings.max_requests

        async def worker(patience: float | None = None) -> None:
            while remaining:
                item = remaining.popleft()
                try:
                    async with asyncio.timeout(patience):
                        await (self._surviving(work(item)) if tolerant else work(item))
                except TimeoutError:
                    remaining.appendleft(item)
                    return
                self.progress.done += 1

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(max(1, limit - 1)):
                    workers.create_task(worker())
                if limit > 1 and stage is Stage.SCHEMAS:
                    workers.create_task(worker(_BORROWED_SECONDS))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        await worker()  # For an item that was given back after the others had finished.

    async def _surviving(self, work: Awaitable[None]) -> None:
        try:
            await work
            self._failures_in_a_row = 0
        except Failure as failure:
            self._failures.append(failure.problem)
            self._failures_in_a_row += 1
            if failure.code in _FATAL or self._failures_in_a_row > _MOST_FAILURES:
                raise

    async def _structure(self, name: str) -> None:
        try:
            await self._outline(Place(name))
        except Failure as failure:
            if not is_refusal(failure):
                raise
            self.progress.refused[name] = failure.problem[:200]
        else:
            self.progress.indexed.append(name)

    async def _outline(self, place: Place) -> None:
        documents, linked = outline_schema(place, await self._maximo.dictionary.fetch_schema(place))
        new = {key: document for key, document in documents.items() if key not in self._seen_fields}
        self._unsaved |= new
        self._seen_fields.update(key for key in new if key.startswith(FIELDS))
        self._count("fields", (len(fields) for key, fields in new.items() if key.startswith(FIELDS)))
        # Children that are only linked cost a request each, so an object is read in its usual structure alone.
        for child in (one for one in linked if one.objects[-1] not in self._outlined_objects):
            self._outlined_objects.add(child.objects[-1])
            try:
                await self._outline(child)
            except (Failure, asyncio.CancelledError) as error:
                self._outlined_objects.discard(child.objects[-1])
                if not (isinstance(error, Failure) and is_refusal(error)):
                    raise

    async def _objects(self) -> None:
        await self._save()
        cache, started_at = self._maximo.cache, self.progress.started_at
        outlined = {Outline(*row).object for row in (await cache.under(OUTLINE)).values()}
        fresh = {
            key.removeprefix(OBJECT) for key, moment in (await cache.times(OBJECT)).items() if moment >= started_at
        }
        wanted = outlined - fresh

        async def load(names: list[str]) -> None:
            found = await self._maximo.dictionary.objects.fetch([name for name in names if name in wanted])
            wanted.difference_update(found)
            self._unsaved |= {OBJECT + name: facts for name, facts in found.items()}
            self.progress.source = next((facts["source"] for facts in found.values()), self.progress.source)
            self._count("relationships", (len(facts["relationships"]) for facts in found.values()))

        # One object goes first, to learn which source answers and whether it answers with everything at once.
        await self._surviving(load(sorted(wanted, key=lexicon().object_rank)[:1]))
        names = sorted(wanted)
        batches = [names[start : start + _OBJECTS_AT_ONCE] for start in range(0, len(names), _OBJECTS_AT_ONCE)]
        await self._each(Stage.OBJECTS, batches, load)
        await self._save()
        self.progress.counts["objects"] = len(outlined)

    def _count(self, name: str, amounts: Iterable[int]) -> None:
        self.progress.counts = self.progress.counts | {name: self.progress.counts.get(name, 0) + sum(amounts)}
