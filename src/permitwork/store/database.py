"""Opens the store and runs transactions on it. Several processes may share one store."""

import asyncio
import logging
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar

from sqlalchemy import Connection, Engine, MetaData
from sqlalchemy.exc import DBAPIError

from permitwork.store.audit import Audit
from permitwork.store.cache import Cache
from permitwork.store.callers import Accounts, Credentials, SharedKeys
from permitwork.store.census import Census
from permitwork.store.console_tokens import ConsoleTokens
from permitwork.store.context import Contexts
from permitwork.store.copying import copy_rows
from permitwork.store.engines import postgresql_engines, sqlite_engines
from permitwork.store.errors import StoreError
from permitwork.store.migrations import Migrations, bring_up_to_date
from permitwork.store.plans import ImportedRows, Plans, Workers
from permitwork.store.tables import metadata
from permitwork.store.working_sets import WorkingSets

T = TypeVar("T")
Tx = TypeVar("Tx")

log = logging.getLogger(__name__)

_READERS = 4
_SOON_SECONDS = 0.05


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.working_sets = WorkingSets(connection)
        self.plans = Plans(connection)
        self.imported_rows = ImportedRows(connection)
        self.workers = Workers(connection)
        self.audit = Audit(connection)
        self.cache = Cache(connection)
        self.accounts = Accounts(connection)
        self.credentials = Credentials(connection)
        self.shared_keys = SharedKeys(connection)
        self.console_tokens = ConsoleTokens(connection)
        self.contexts = Contexts(connection)
        self.census = Census(connection)


class Database(ABC, Generic[Tx]):
    """Each method runs `work` as one transaction in a worker thread."""

    tables: ClassVar[MetaData]
    migrations: ClassVar[Migrations]

    def __init__(self, location: Path | str) -> None:
        """A SQLite file, or the address of a PostgreSQL database."""
        self._place = str(location) if isinstance(location, Path) else "MCP_DATABASE_URL"
        with self._as_store_error():
            self._engines = sqlite_engines(location) if isinstance(location, Path) else postgresql_engines(location)
            self._place = self._engines.place
            bring_up_to_date(self._engines.reads, self._engines.writes, self.migrations)
        # Writes take turns anyway. Queued on one thread, they cannot occupy those that reads need.
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(_READERS, "store-reader")
        self._put_off: list[Callable[[Tx], None]] = []
        self._catching_up: Future[None] | None = None

    @property
    def place(self) -> str:
        return self._place

    async def read(self, work: Callable[[Tx], T]) -> T:
        return await self._in_thread(self._readers, self._engines.reads, work)

    async def write(self, work: Callable[[Tx], T]) -> T:
        """Alone among all writes, and on disk when it returns."""
        return await self._in_thread(self._writer, self._engines.writes, work)

    async def note(self, work: Callable[[Tx], T]) -> T:
        """A write that decides nothing, of what can be read again from its source. A power cut may lose it."""
        threads = self._writer if self._engines.is_sqlite else self._readers
        return await self._in_thread(threads, self._engines.scratch, work)

    def note_soon(self, work: Callable[[Tx], None]) -> None:
        """A note that nobody waits for. Later transactions of this process see it; other processes see it shortly."""
        if not self._put_off:
            asyncio.get_running_loop().call_later(_SOON_SECONDS, self._catch_up)
        self._put_off.append(work)

    def _catch_up(self) -> None:
        if self._put_off:
            self._catching_up = self._writer.submit(self._run_notes, self._put_off)
            self._put_off = []

    def _run_notes(self, notes: list[Callable[[Tx], None]]) -> None:
        try:
            self._run(self._engines.scratch, lambda tx: [note(tx) for note in notes])
        except Exception:
            log.exception("%d notes were not stored", len(notes))

    def copy_into(self, target: Self) -> dict[str, int]:
        with self._as_store_error(), self._engines.reads.begin() as source, target._engines.writes.begin() as copy:
            return copy_rows(self.tables, source, copy)

    def close(self) -> None:
        self._catch_up()
        self._writer.shutdown()
        self._readers.shutdown()
        self._engines.dispose()

    async def _in_thread(self, threads: ThreadPoolExecutor, engine: Engine, work: Callable[[Tx], T]) -> T:
        self._catch_up()
        if self._catching_up and not self._catching_up.done():
            await asyncio.shield(asyncio.wrap_future(self._catching_up))
        return await asyncio.get_running_loop().run_in_executor(threads, self._run, engine, work)

    def _run(self, engine: Engine, work: Callable[[Tx], T]) -> T:
        with self._as_store_error(), engine.begin() as connection:
            return self._perform(connection, work)

    @abstractmethod
    def _perform(self, connection: Connection, work: Callable[[Tx], T]) -> T: ...

    @contextmanager
    def _as_store_error(self) -> Iterator[None]:
        try:
            yield
        except (OSError, DBAPIError, sqlite3.Error) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            raise StoreError(f"the store at {self._place} cannot be used ({cause})") from error


class Store(Database[Transaction]):
    tables = metadata
    migrations = Migrations()

    def _perform(self, connection: Connection, work: Callable[[Transaction], T]) -> T:
        return work(Transaction(connection))
