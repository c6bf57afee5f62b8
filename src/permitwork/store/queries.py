"""What the query classes share."""

from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, Select, Table, select
from sqlalchemy.dialects.sqlite import Insert, insert


class Queries:
    def __init__(self, connection: Connection) -> None:
        self._db = connection


def as_values(row: Any) -> dict[str, Any]:
    """A row's columns, without the deep copy that `dataclasses.asdict` makes."""
    return {column.name: getattr(row, column.name) for column in fields(row)}


def select_as(row_type: type[Any], table: Table) -> Select[*tuple[Any, ...]]:
    """Selects columns in the order of the row type's fields."""
    return select(*(table.c[column.name] for column in fields(row_type)))


def upsert(table: Table) -> Insert:
    """An insert that replaces the row with the same primary key."""
    statement = insert(table)
    replaced = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=replaced)
