"""Copies one store into another that is empty."""

from sqlalchemy import Connection, MetaData, delete, func, insert, select

from permitwork.store.errors import StoreError
from permitwork.store.tables import audit_head, cached_metadata, workers

_ROWS_AT_ONCE = 2000
_REPLACED = (audit_head, cached_metadata, workers)  # A store holds these before anyone has worked in it.


def copy_rows(metadata: MetaData, source: Connection, target: Connection) -> dict[str, int]:
    """The number of rows in each table."""
    for table in metadata.sorted_tables:
        if table in _REPLACED:
            target.execute(delete(table))
        elif target.scalar(select(func.count()).select_from(table)):
            raise StoreError(f"the target is in use (its table {table.name} has rows), and nothing was copied")
    copied = dict.fromkeys((table.name for table in metadata.sorted_tables), 0)
    for table in metadata.sorted_tables:
        for rows in source.execute(select(table)).mappings().partitions(_ROWS_AT_ONCE):
            target.execute(insert(table), [dict(row) for row in rows])
            copied[table.name] += len(rows)
    return copied
