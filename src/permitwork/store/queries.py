"""What the query classes share."""

from dataclasses import fields
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Insert,
    LargeBinary,
    Select,
    Table,
    Text,
    case,
    cast,
    func,
    select,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler


class Queries:
    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def _searchable(self, document: ColumnElement[Any]) -> ColumnElement[Any]:
        """PostgreSQL stores JSON that holds a NUL, but then refuses to look into any part of it."""
        if self._db.dialect.name == "sqlite":
            return document
        return cast(func.replace(cast(document, Text), r"\u0000", r"\u0020"), JSON)

    def lowered(self, text: ColumnElement[Any]) -> ColumnElement[Any]:
        """In every alphabet, where SQLite's own function knows only ASCII."""
        if self._db.dialect.name != "sqlite":
            return func.lower(text.collate("default"))
        if "unicode_lower" not in self._db.info:
            sqlite: Any = self._db.connection.driver_connection
            sqlite.create_function("unicode_lower", 1, lambda value: value and value.lower(), deterministic=True)
            self._db.info["unicode_lower"] = True
        # That calls back into Python, which ASCII text can be spared.
        has_more_than_ascii = func.length(text) != func.length(text.cast(LargeBinary))
        return case((has_more_than_ascii, func.unicode_lower(text)), else_=func.lower(text))


def as_values(row: Any) -> dict[str, Any]:
    """A row's columns, without the deep copy that `dataclasses.asdict` makes."""
    return {column.name: getattr(row, column.name) for column in fields(row)}


def select_as(row_type: type[Any], table: Table) -> Select[*tuple[Any, ...]]:
    """Selects columns in the order of the row type's fields."""
    return select(*(table.c[column.name] for column in fields(row_type)))


class _Upsert(Insert):
    inherit_cache = True


def upsert(table: Table) -> Insert:
    """An insert that replaces the row with the same primary key."""
    return _Upsert(table)


@compiles(_Upsert)
def _compile_upsert(statement: _Upsert, compiler: SQLCompiler, **options: Any) -> str:
    """SQLite and PostgreSQL spell this alike, but SQLAlchemy has a construct for each."""
    names = {compiler.preparer.quote(column.name): column.primary_key for column in statement.table.c}
    key = ", ".join(name for name, is_key in names.items() if is_key)
    replaced = ", ".join(f"{name} = excluded.{name}" for name, is_key in names.items() if not is_key)
    return f"{compiler.visit_insert(statement, **options)} ON CONFLICT ({key}) DO UPDATE SET {replaced}"  # type: ignore[no-untyped-call]
