"""How far the sync has come. It is kept in the store, where it is also the lock and the checkpoint."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from permitwork.core.metadata import MetadataCache

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

PROGRESS = "sync"


class Stage(StrEnum):
    LIST = "Fetching API metadata"
    SCHEMAS = "Loading schemas"
    OBJECTS = "Loading MBO metadata"
    VECTORS = "Embedding"


@dataclass
class Progress:
    started_at: float = 0
    updated_at: float = 0
    completed_at: float = 0
    owner: str | None = None
    lease_until: float = 0
    stage: str | None = None
    done: int = 0  # Of this stage's total.
    total: int = 0
    listed: int = 0
    indexed: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # By structure, why. Only a fresh sync asks again.
    counts: dict[str, int] = field(default_factory=dict)
    source: str | None = None
    error: str | None = None

    @classmethod
    async def read(cls, cache: MetadataCache) -> "Progress":
        return cls(**(await cache.among([PROGRESS])).get(PROGRESS, {}))

    @property
    def state(self) -> str:
        if self.lease_until > time.time():
            return "running"
        if self.error:
            return "failed"
        if self.completed_at:
            return "complete"
        return "interrupted" if self.started_at else "never"


async def sync_status(maximo: "Maximo") -> dict[str, Any]:
    """Reads only the store, so it answers at once, and also for a sync in another process."""
    progress = await Progress.read(maximo.cache)
    refused = {name: why for name, why in progress.refused.items() if maximo.policy.allows_structure(name)}
    percent = 100 if progress.state == "complete" else 100 * progress.done // max(progress.total, 1)
    times = {"startedAt": progress.started_at, "updatedAt": progress.updated_at, "completedAt": progress.completed_at}
    counts = {"structures": progress.listed, "indexed": len(progress.indexed), "refused": len(refused)}
    return {
        "state": progress.state,
        "currentStageName": progress.stage if progress.state == "running" else None,
        "progress": {"done": progress.done, "total": progress.total, "percentComplete": percent},
        "checkpoint": {"stage": progress.stage} | {name: _iso(moment) for name, moment in times.items()},
        "counts": counts | {name: progress.counts.get(name, 0) for name in ("objects", "fields", "relationships")},
        "refused": dict(sorted(refused.items())[:10]),
        "dictionarySource": progress.source,
        "lastError": progress.error,
    }


def _iso(moment: float) -> str | None:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds") if moment else None
