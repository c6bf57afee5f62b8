"""The live database: in memory, or in a file that several processes may serve."""

import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from ..company.catalogue import attribute_row
from ..company.generate import generate
from ..dictionary.model import Attribute, Dictionary
from ..dictionary.stock import stock_dictionary
from .store import Parameters, Row, Store, fetch_rows
from .tables import column_definition

BUSY_SECONDS = 60


@lru_cache(maxsize=2)
def _fresh_company(work_orders: int) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    generate(connection, stock_dictionary(), work_orders)
    return connection


def _create_file(path: Path, work_orders: int) -> None:
    """Build the file aside and link it into place, so that the loser of a race changes nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        with closing(sqlite3.connect(draft)) as connection:
            _fresh_company(work_orders).backup(connection)
            connection.execute("pragma journal_mode = wal")
        with suppress(FileExistsError):
            path.hardlink_to(draft)


def _upper(text: str | None) -> str | None:
    return text and text.upper()


class Database:
    def __init__(self, work_orders: int, path: Path | None) -> None:
        self._work_orders = work_orders
        self._lock = threading.RLock()
        if path and not path.exists():
            _create_file(path, work_orders)
        self._connection = sqlite3.connect(
            path or ":memory:", timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._connection.execute("pragma synchronous = normal")
        self._connection.create_function("unicode_upper", 1, _upper, deterministic=True)
        if path is None:
            self.reset()

    def reset(self) -> None:
        with self._lock:
            _fresh_company(self._work_orders).backup(self._connection)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def sql(self, statement: str, parameters: Parameters) -> list[Row]:
        with self._lock:
            return fetch_rows(self._connection, statement, parameters)

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Store]:
        with self._lock, self._connection:
            self._connection.execute("begin immediate" if writes else "begin")
            yield Store(self._connection, self._dictionary())

    def add_attribute(self, object_name: str, attribute: Attribute) -> None:
        with self.transaction(writes=True) as store:
            owner = store.dictionary.objects.get(object_name)
            if owner is None:
                raise ValueError(f"The sandbox has no object {object_name}.")
            if attribute.name in owner.attributes:
                raise ValueError(f"{object_name} already has an attribute {attribute.name}.")
            if attribute.domain and attribute.domain not in store.dictionary.domains:
                raise ValueError(f"The sandbox has no domain {attribute.domain}.")
            store.sql(f"alter table {owner.table} add column {column_definition(attribute)}")
            for each in store.dictionary.objects.values():
                if each.table == owner.table:
                    row = attribute_row(each, attribute, len(each.attributes) + 1)
                    store.insert("MAXATTRIBUTE", row | {"userdefined": 1})

    def _dictionary(self) -> Dictionary:
        """The stock dictionary, with the attributes that any process has added."""
        dictionary = stock_dictionary()
        for row in fetch_rows(self._connection, "select * from maxattribute where userdefined = 1"):
            attribute = Attribute(
                row["attributename"].lower(),
                row["maxtype"],
                row["length"],
                row["title"],
                row["remarks"],
                row["scale"],
                required=bool(row["required"]),
                persistent=bool(row["persistent"]),
                default=row["defaultvalue"],
                domain=row["domainid"],
            )
            dictionary = dictionary.with_attribute(row["objectname"], attribute)
        return dictionary
