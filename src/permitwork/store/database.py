"""Opens the store and runs transactions on it. Several processes may share one store."""

import asyncio
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from permitwork.store.audit import Audit
from permitwork.store.cache import Cache
from permitwork.store.census import Census
from permitwork.store.console_tokens import ConsoleTokens
from permitwork.store.context import Contexts
from permitwork.store.errors import StoreError
from permitwork.store.migrations import bring_up_to_date
from permitwork.store.plans import Plans, Workers
from permitwork.store.working_sets import WorkingSets

T = TypeVar("T")

_BUSY_SECONDS = 30


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.working_sets = WorkingSets(connection)
        self.plans = Plans(connection)
        self.workers = Workers(connection)
        self.audit = Audit(connection)
        self.cache = Cache(connection)
        self.console_tokens = ConsoleTokens(connection)
        self.contexts = Contexts(connection)
        self.census = Census(connection)


class Store:
    """Each method runs `work` as one transaction in a worker thread."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._reads = _engine(path, "BEGIN", "NORMAL")
        self._writes = _engine(path, "BEGIN IMMEDIATE", "FULL")
        self._scratch = _engine(path, "BEGIN IMMEDIATE", "NORMAL")
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            bring_up_to_date(self._reads, self._writes)
        except (OSError, DBAPIError) as error:
            raise self._failure(error) from error

    async def read(self, work: Callable[[Transaction], T]) -> T:
        return await asyncio.to_thread(self._run, self._reads, work)

    async def write(self, work: Callable[[Transaction], T]) -> T:
        """On disk when it returns."""
        return await asyncio.to_thread(self._run, self._writes, work)

    async def note(self, work: Callable[[Transaction], T]) -> T:
        """A write that survives a crash but not a power cut: for what can be read again from its source."""
        return await asyncio.to_thread(self._run, self._scratch, work)

    def close(self) -> None:
        for engine in (self._reads, self._writes, self._scratch):
            engine.dispose()

    def _run(self, engine: Engine, work: Callable[[Transaction], T]) -> T:
        try:
            with engine.begin() as connection:
                return work(Transaction(connection))
        except DBAPIError as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> StoreError:
        cause = error.orig if isinstance(error, DBAPIError) else error
        return StoreError(f"the store at {self._path} cannot be used ({cause})")


def _engine(path: Path, begin: str, synchronous: str) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
        json_serializer=lambda value: to_json(value).decode(),
        json_deserializer=from_json,
        hide_parameters=True,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.executescript(f"PRAGMA synchronous={synchronous}; PRAGMA foreign_keys=ON")

    @event.listens_for(engine, "begin")
    def start(connection: Connection) -> None:
        # A write takes its lock first, so that what it reads cannot change before it commits.
        connection.exec_driver_sql(begin)

    return engine
