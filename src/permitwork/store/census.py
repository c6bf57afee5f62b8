"""How much the store holds."""

from sqlalchemy import func, select

from permitwork.store.queries import Queries
from permitwork.store.tables import metadata


class Census(Queries):
    def rows_by_table(self) -> dict[str, int]:
        tables = metadata.tables.items()
        return {name: self._db.scalar(select(func.count()).select_from(table)) or 0 for name, table in tables}
