"""Opens the CMMS's database. It may be the store's own PostgreSQL database, since no table name is shared."""

import json
import time
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from permitwork.store.cmms.plant import Plant, PlantName
from permitwork.store.cmms.tables import bookmarks, metadata, receipts
from permitwork.store.database import Database, T
from permitwork.store.migrations import Migrations
from permitwork.store.queries import Queries, upsert

_BOOKMARK_SECONDS = 3600


class Plants(Queries):
    """A transaction on the CMMS's database."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.own = Plant(connection, "own")
        self.sample = Plant(connection, "sample")

    @cached_property
    def served(self) -> Plant:
        return self.own if self.own.exists else self.sample

    def named(self, name: PlantName | None) -> Plant:
        return self.served if name is None else self.sample if name == "sample" else self.own

    def receipts(self, tokens: Collection[str]) -> dict[str, Any]:
        found = self._db.execute(select(receipts).where(receipts.c.token.in_(tokens)))
        return {row.token: row.reply for row in found}

    def add_receipts(self, replies: Mapping[str, Any]) -> None:
        if replies:
            self._db.execute(insert(receipts), [{"token": token, "reply": reply} for token, reply in replies.items()])

    def bookmark(self, key: str) -> list[Any] | None:
        is_fresh = bookmarks.c.made_at > time.time() - _BOOKMARK_SECONDS
        sort_key: str | None = self._db.scalar(select(bookmarks.c.sort_key).where(bookmarks.c.key == key, is_fresh))
        return json.loads(sort_key) if sort_key else None

    def set_bookmark(self, key: str, last: list[Any]) -> None:
        self._db.execute(delete(bookmarks).where(bookmarks.c.made_at < time.time() - _BOOKMARK_SECONDS))
        self._db.execute(upsert(bookmarks), {"key": key, "sort_key": json.dumps(last), "made_at": time.time()})


class PlantDatabase(Database[Plants]):
    migrations = Migrations(Path(__file__).parent / "migrations", "cmms_version")
    tables = metadata

    def _perform(self, connection: Connection, work: Callable[[Plants], T]) -> T:
        plants = Plants(connection)
        result = work(plants)
        plants.own.flush()
        plants.sample.flush()
        return result
