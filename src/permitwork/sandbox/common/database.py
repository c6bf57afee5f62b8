"""A sandbox's live database: in memory, or in a file that several processes may serve."""

import logging
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Parameters = Sequence[Any] | Mapping[str, Any]

BUSY_SECONDS = 60

log = logging.getLogger(__name__)


def fetch_rows(connection: sqlite3.Connection, statement: str, parameters: Parameters = ()) -> list[Row]:
    cursor = connection.execute(statement, parameters)
    names = [column[0] for column in cursor.description or ()]
    return [dict(zip(names, row, strict=True)) for row in cursor]


@lru_cache(maxsize=4)
def generated(generate: Callable[..., object], *arguments: Hashable) -> sqlite3.Connection:
    """The database that `generate(connection, *arguments)` fills. It is made once and then only copied."""
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    with connection:
        generate(connection, *arguments)
    return connection


def _create_file(path: Path, content: sqlite3.Connection) -> None:
    """Build the file aside and link it into place, so that the loser of a race changes nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        with closing(sqlite3.connect(draft)) as connection:
            content.backup(connection)
            connection.execute("pragma journal_mode = wal")
        with suppress(FileExistsError):
            path.hardlink_to(draft)


def _columns(connection: sqlite3.Connection) -> set[tuple[str, str]]:
    statement = "select t.name, c.name from sqlite_master t, pragma_table_info(t.name) c where t.type = 'table'"
    return set(connection.execute(statement))


class Database:
    """`fresh` gives the data to start from. It is not called for a file that this version has opened before."""

    def __init__(self, fresh: Callable[[], sqlite3.Connection], path: Path | None, version: Callable[[], int]) -> None:
        self._fresh = fresh
        self._lock = threading.RLock()
        if path and not path.exists():
            _create_file(path, fresh())
        self._connection = sqlite3.connect(
            path or ":memory:", timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._connection.execute("pragma synchronous = normal")
        self._connection.create_function("unicode_upper", 1, _upper, deterministic=True)
        if path:
            self._bring_to(version(), path)
        else:
            self.reset()

    def _bring_to(self, version: int, path: Path) -> None:
        """A file that another version wrote is kept if it has every column. Otherwise a copy is set aside."""
        ((saved_version,),) = self._connection.execute("pragma user_version")
        if saved_version == version:
            return
        if not _columns(self._fresh()) <= _columns(self._connection):
            aside = path.with_suffix(f".{saved_version:08x}.old")
            _create_file(aside, self._connection)
            self.reset()
            log.warning("the sandbox's tables have changed, so it starts afresh; its old data is in %s", aside)
        self._connection.execute(f"pragma user_version = {version}")

    def reset(self) -> None:
        with self._lock:
            self._fresh().backup(self._connection)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def sql(self, statement: str, parameters: Parameters = ()) -> list[Row]:
        with self._lock:
            return fetch_rows(self._connection, statement, parameters)

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        """Commits at the end of the block; an exception rolls it back."""
        with self._lock, self._connection:
            self._connection.execute("begin immediate" if writes else "begin")
            yield self._connection


def _upper(text: str | None) -> str | None:
    """SQLite's own `upper` knows only ASCII."""
    return text and text.upper()
