"""Rows in and out of SQLite. Names of tables and columns come from our code, never from a request."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...common import Row, fetch_rows
from .tables import TABLES, shaped


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def query(self, statement: str, params: Sequence[Any] = ()) -> list[Row]:
        return fetch_rows(self._connection, statement, params)

    def fields(self, table: str) -> dict[str, bool]:
        """Each visible field, and whether it is a number."""
        described = self.query(f"pragma table_info({table})")
        return {
            field["name"]: field["type"] == "INTEGER" or field["name"].endswith("Count")
            for field in described
            if not field["name"].startswith("_")
        }

    def rows(self, table: str, /, **where: Any) -> list[Row]:
        """Matching rows, oldest first. A table's rows carry `_id`, by which they are updated and removed."""
        condition = " and ".join(f'"{name}" = ?' for name in where) or "1"
        if table not in TABLES:
            return self.query(f"select * from {table} where {condition}", [*where.values()])
        return self.query(f"select rowid as _id, * from {table} where {condition} order by rowid", [*where.values()])

    def row(self, table: str, /, **where: Any) -> Row | None:
        return next(iter(self.rows(table, **where)), None)

    def insert(self, table: str, /, *copied: Row, **values: Any) -> Row:
        """Add a row made of what fits from the `copied` rows, then `values`."""
        row = shaped(TABLES[table], *copied) | values
        marks = ", ".join("?" * len(row))
        cursor = self._connection.execute(f"insert into {table} values ({marks})", [*row.values()])
        return row | {"_id": cursor.lastrowid}

    def update(self, table: str, row: Row, /, **changes: Any) -> None:
        if changes:
            assignments = ", ".join(f'"{name}" = ?' for name in changes)
            self.query(f"update {table} set {assignments} where rowid = ?", [*changes.values(), row["_id"]])
            row.update(changes)

    def remove(self, table: str, /, *rows: Row) -> None:
        for row in rows:
            self.query(f"delete from {table} where rowid = ?", [row["_id"]])

    def delete(self, table: str, /, **where: Any) -> None:
        self.remove(table, *self.rows(table, **where))

    def next_number(self, name: str, start: int = 1) -> int:
        counter = self.row("Counter", name=name) or self.insert("Counter", name=name, last=start - 1)
        self.update("Counter", counter, last=counter["last"] + 1)
        return int(counter["last"])

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Undo the block's writes if it raises."""
        self.query("savepoint attempt")
        try:
            yield
        except BaseException:
            self.undo_attempt()
            raise
        finally:
            self.query("release attempt")

    def undo_attempt(self) -> None:
        self.query("rollback to attempt")
