"""Queries on cached metadata, all of which can be fetched again."""

from typing import Any

from sqlalchemy import select

from permitwork.store.queries import Queries, upsert
from permitwork.store.tables import cached_metadata

_cached = cached_metadata.c


class Cache(Queries):
    def get(self, connection: str, key: str) -> tuple[Any, float] | None:
        """The value and when it was fetched."""
        query = select(_cached.value, _cached.fetched_at).where(_cached.connection == connection, _cached.key == key)
        row = self._db.execute(query).first()
        return (row.value, row.fetched_at) if row else None

    def put(self, connection: str, key: str, value: Any, now: float) -> None:
        row = {"connection": connection, "key": key, "value": value, "fetched_at": now}
        self._db.execute(upsert(cached_metadata), row)
