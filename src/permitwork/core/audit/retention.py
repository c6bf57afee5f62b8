"""Moves old months from the store to the archive, and reads the two as one trail."""

import asyncio
import heapq
import logging
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby, islice, takewhile
from typing import TYPE_CHECKING

from permitwork.core.audit.settings import AuditSettings
from permitwork.core.settings import Settings
from permitwork.store.errors import StoreError
from permitwork.store.rows import AuditEntry, AuditSearch

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.store.audit_archive import Archive
    from permitwork.store.database import Store, Transaction

log = logging.getLogger(__name__)

_MOVED_AT_ONCE = 1000
_PAUSE_SECONDS = 0.02  # Lets a commit have the store between batches.
_CHECK_EVERY_SECONDS = 6 * 3600


def open_archive(audit: AuditSettings, settings: Settings) -> "Archive":
    from permitwork.store.audit_archive import Archive  # Slow to import, and not needed to list tools.

    return Archive(audit.folder(settings))


async def archive_old_months(store: "Store", archive: "Archive", retention_months: int, now: datetime) -> int:
    """Gives the number of entries moved. Each is on disk in the archive before it leaves the store."""
    year, month = divmod(now.year * 12 + now.month - 1 - retention_months, 12)
    cutoff_ms = datetime(year, month + 1, 1, tzinfo=UTC).timestamp() * 1000

    def due(tx: "Transaction") -> list[AuditEntry]:
        oldest = islice(tx.audit.in_order(AuditSearch()), _MOVED_AT_ONCE)
        return list(takewhile(lambda entry: entry.at_ms < cutoff_ms, oldest))

    def move(tx: "Transaction") -> int:
        entries = due(tx)  # Again, since another process may have moved them.
        for month, of_month in groupby(entries, _month_of):
            archive.keep(month, list(of_month))
        if entries:
            tx.audit.remove_through(entries[-1].seq)
        return len(entries)

    moved = 0
    while await store.read(due):
        moved += await store.write(move)
        await asyncio.sleep(_PAUSE_SECONDS)
    return moved


def _month_of(entry: AuditEntry) -> str:
    return datetime.fromtimestamp(entry.at_ms / 1000, UTC).strftime("%Y-%m")


async def keep_archiving(runtime: "Runtime") -> None:
    audit = runtime.load(AuditSettings)
    while True:
        try:
            archive = open_archive(audit, runtime.settings)
            if moved := await archive_old_months(runtime.store, archive, audit.retention_months, datetime.now(UTC)):
                log.info("moved %d audit entries to %s", moved, archive.folder)
        except StoreError as error:
            log.error("old audit entries stay in the store: %s", error)
        await asyncio.sleep(_CHECK_EVERY_SECONDS)


def whole_trail(
    tx: "Transaction", archive: "Archive", search: AuditSearch, *, newest_first: bool = False
) -> Iterator[AuditEntry]:
    """In order of number. An entry that is in both places, during a move or after a crash, comes once."""
    tx.audit.head()  # Fixes our view of the store first, so that whatever it lacks is already in a file.
    sources = [archive.read(file, search, newest_first=newest_first) for file in archive.files()]
    sources.append(tx.audit.in_order(search, newest_first=newest_first))
    merged = heapq.merge(*sources, key=lambda entry: entry.seq, reverse=newest_first)
    return (entry for entry, _ in groupby(merged))
