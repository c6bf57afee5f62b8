"""Reads a system's own tables, as they were before a job and as the job left them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from evaluation.systems import System

ZONE = ZoneInfo("America/New_York")  # That of the Maximo and OpenPages sandboxes.

RowId = tuple[str, int]  # A table and a rowid.


class Tables:
    """Statements may use `:today`, and `local(instant)`, which gives text like `2027-03-01 08:00`."""

    def __init__(self, connection: sqlite3.Connection, today: date) -> None:
        self.connection, self.today = connection, today
        connection.create_function("local", 1, _local, deterministic=True)

    def rows(self, statement: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(statement, {"today": self.today.isoformat()}).fetchall()

    def values(self, statement: str) -> list[Any]:
        return [value for row in self.rows(statement) for value in row]

    def matching(self, table: str, condition: str) -> set[RowId]:
        return {(table, rowid) for rowid in self.values(f'select rowid from "{table}" where {condition}')}

    def row(self, row_id: RowId) -> dict[str, Any]:
        table, rowid = row_id
        cursor = self.connection.execute(f'select * from "{table}" where rowid = ?', [rowid])
        return dict(zip((column[0] for column in cursor.description), cursor.fetchone(), strict=True))

    def columns(self) -> dict[str, list[str]]:
        tables = self.values("select name from main.sqlite_master where type = 'table' and name not like 'sqlite_%'")
        return {table: self.values(f"select name from pragma_table_info('{table}', 'main')") for table in tables}


@dataclass
class Differences:
    added: set[RowId]
    removed: set[RowId]
    updated: dict[RowId, set[str]]  # With the columns that differ.


@dataclass
class States:
    before: Tables
    after: Tables

    def differences(self, system: System) -> Differences:
        found = Differences(set(), set(), {})
        if self.before is self.after:
            return found
        old_tables, new_tables = self.before.columns(), self.after.columns()
        for table in (old_tables.keys() | new_tables.keys()) - set(system.bookkeeping_tables.split()):
            if table not in new_tables:
                found.removed |= self.before.matching(table, "true")
            elif table not in old_tables:
                found.added |= self.after.matching(table, "true")
            else:
                columns = set(old_tables[table]) & set(new_tables[table]) - set(system.bookkeeping_columns)
                self._compare(table, columns, found)
        return found

    def _compare(self, table: str, columns: set[str], found: Differences) -> None:
        old, new = f'before."{table}"', f'main."{table}"'
        for rows, here, there in ((found.added, new, old), (found.removed, old, new)):
            only_here = self.after.values(f"select rowid from {here} where rowid not in (select rowid from {there})")
            rows.update((table, rowid) for rowid in only_here)
        differs = " or ".join(f'old."{column}" is not new."{column}"' for column in columns)
        pairs = f"{old} old join {new} new on old.rowid = new.rowid"
        for rowid in self.after.values(f"select old.rowid from {pairs} where {differs}"):
            was, now = self.before.row((table, rowid)), self.after.row((table, rowid))
            found.updated[table, rowid] = {column for column in columns if was[column] != now[column]}


@contextmanager
def states_of(before: Path, after: Path, today: date) -> Iterator[States]:
    with closing(_connect(before)) as old, closing(_connect(after)) as new:
        new.execute("attach ? as before", [_read_only(before)])
        final = Tables(new, today)
        yield States(final if before == after else Tables(old, today), final)


def copy_database(source: Path, target: Path) -> None:
    with closing(_connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


def read_once(database: Path, statement: str) -> list[tuple[Any, ...]]:
    with closing(_connect(database)) as connection:
        return connection.execute(statement).fetchall()


def _connect(database: Path) -> sqlite3.Connection:
    return sqlite3.connect(_read_only(database), uri=True)


def _read_only(database: Path) -> str:
    return f"{database.as_uri()}?mode=ro"


def _local(instant: str | None) -> str | None:
    return instant and f"{datetime.fromisoformat(instant).astimezone(ZONE):%Y-%m-%d %H:%M}"
