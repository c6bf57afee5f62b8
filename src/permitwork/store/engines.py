"""SQLite and PostgreSQL, set up to behave alike: reads see one moment, and writes take turns."""

import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from permitwork.store.errors import StoreError

_BUSY_SECONDS = 60
_SILENT_WRITER_SECONDS = 30  # PostgreSQL ends the transaction of a process that froze while it had the turn.
_WRITERS_TURN = 0x7065726D  # The number of PostgreSQL's advisory lock.
# macOS flushes to the disk only with fullfsync. The size limit lets the log shrink after a large import.
_PRAGMAS = "PRAGMA foreign_keys=ON; PRAGMA fullfsync=ON; PRAGMA journal_size_limit=16000000"
# Without these, a server that has vanished holds the only writing thread for many minutes.
_SOCKET_LIMITS = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
_COMMON: dict[str, Any] = {
    "json_serializer": lambda value: to_json(value, inf_nan_mode="null").decode(),
    "json_deserializer": from_json,
    "hide_parameters": True,
    "max_overflow": -1,
}


@dataclass(frozen=True)
class Engines:
    place: str  # Safe to show.
    reads: Engine
    writes: Engine
    scratch: Engine  # Not flushed to disk at once. On PostgreSQL it does not wait its turn.

    @property
    def is_sqlite(self) -> bool:
        return self.reads.dialect.name == "sqlite"

    def dispose(self) -> None:
        for engine in (self.reads, self.writes, self.scratch):
            engine.dispose()


def sqlite_engines(path: Path) -> Engines:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    engines = Engines(
        str(path),
        reads=_sqlite(path, "BEGIN", "NORMAL"),
        writes=_sqlite(path, "BEGIN IMMEDIATE", "FULL"),
        scratch=_sqlite(path, "BEGIN IMMEDIATE", "NORMAL"),
    )
    _use_write_ahead_log(engines.reads)
    return engines


def _sqlite(path: Path, begin: str, synchronous: str) -> Engine:
    options = {"timeout": _BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args=options, **_COMMON)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.executescript(f"PRAGMA synchronous={synchronous}; {_PRAGMAS}")

    return _beginning_with(engine, begin)


def _use_write_ahead_log(engine: Engine) -> None:
    # SQLite does not wait for a busy file when it changes the journal mode, and processes often start together.
    with closing(engine.raw_connection()) as connection:
        for _ in range(100):
            with suppress(sqlite3.OperationalError):
                connection.cursor().execute("PRAGMA journal_mode=WAL").fetchall()
                return
            time.sleep(0.05)
        connection.cursor().execute("PRAGMA journal_mode=WAL").fetchall()


def postgresql_engines(address: str) -> Engines:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError("MCP_DATABASE_URL should look like postgresql://user:password@host/database")
    url = url.set(drivername="postgresql+psycopg")
    try:
        writes = _postgresql(url, "synchronous_commit=on")
        return Engines(
            f"PostgreSQL database {url.database} on {url.host or 'a local socket'}",
            reads=_postgresql(url, "idle_in_transaction_session_timeout=0", isolation="REPEATABLE READ"),
            writes=_beginning_with(writes, f"SELECT pg_advisory_xact_lock({_WRITERS_TURN})"),
            scratch=_postgresql(url, "synchronous_commit=off"),
        )
    except ImportError:
        raise StoreError("PostgreSQL needs the extra: install permitwork[postgresql]") from None


def _postgresql(url: URL, *settings: str, isolation: str = "READ COMMITTED") -> Engine:
    """Not the default isolation: under a stricter one, a writer would not see what came before its turn."""
    limits = (f"idle_in_transaction_session_timeout={_SILENT_WRITER_SECONDS}s", f"lock_timeout={_BUSY_SECONDS}s")
    given = " ".join(url.normalized_query.get("options", ()))
    arguments: dict[str, Any] = {name: value for name, value in _SOCKET_LIMITS.items() if name not in url.query}
    arguments["options"] = " ".join([given, *(f"-c {one}" for one in (*limits, *settings))])
    pooling = {"pool_size": 8, "pool_recycle": 600, "pool_pre_ping": True}
    return create_engine(url, connect_args=arguments, isolation_level=isolation, **pooling, **_COMMON)


def _beginning_with(engine: Engine, statement: str) -> Engine:
    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A write takes its turn first, so that what it reads cannot change before it commits.
        connection.exec_driver_sql(statement)

    return engine
