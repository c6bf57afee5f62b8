"""Queries on cached metadata, all of which can be fetched again."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import ColumnElement, delete, func, select

from permitwork.store.queries import Queries, upsert
from permitwork.store.tables import cached_metadata

_cached = cached_metadata.c


class Cache(Queries):
    def get(self, connection: str, key: str) -> tuple[Any, float] | None:
        """The value and when it was fetched."""
        query = select(_cached.value, _cached.fetched_at).where(_cached.connection == connection, _cached.key == key)
        row = self._db.execute(query).first()
        return (row.value, row.fetched_at) if row else None

    def put(self, connection: str, values: Mapping[str, Any], now: float) -> None:
        keys = sorted(values)  # Two writers that take their locks in one order cannot deadlock.
        rows = [{"connection": connection, "key": key, "value": values[key], "fetched_at": now} for key in keys]
        if rows:
            self._db.execute(upsert(cached_metadata), rows)

    def among(self, connection: str, keys: Collection[str]) -> dict[str, Any]:
        query = select(_cached.key, _cached.value).where(_cached.connection == connection, _cached.key.in_(keys))
        return {row.key: row.value for row in self._db.execute(query)}

    def under(self, connection: str, prefix: str) -> dict[str, Any]:
        query = select(_cached.key, _cached.value).where(_under(connection, prefix))
        return {row.key: row.value for row in self._db.execute(query)}

    def times(self, connection: str, prefix: str) -> dict[str, float]:
        query = select(_cached.key, _cached.fetched_at).where(_under(connection, prefix))
        return {row.key: row.fetched_at for row in self._db.execute(query)}

    def forget(self, connection: str, prefix: str, before: float) -> None:
        self._db.execute(delete(cached_metadata).where(_under(connection, prefix), _cached.fetched_at < before))


def _under(connection: str, prefix: str) -> ColumnElement[bool]:
    """Not by LIKE, which ignores case on SQLite alone."""
    return (_cached.connection == connection) & (func.substr(_cached.key, 1, len(prefix)) == prefix)
