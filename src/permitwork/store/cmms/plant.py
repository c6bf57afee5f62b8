"""One plant's rows, within one transaction."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

from sqlalchemy import Connection, Select, bindparam, delete, func, insert, select, update

from permitwork.store.cmms.tables import OWN, SAMPLE, counters
from permitwork.store.cmms.where import Expression, Test, Where, as_sql
from permitwork.store.queries import Queries, upsert

Row = dict[str, Any]
PlantName = Literal["own", "sample"]

_IDS_AT_ONCE = 5000
_REVISION = "revision"
_COUNTER = select(counters.c.value).where(counters.c.plant == bindparam("plant"), counters.c.name == bindparam("name"))


class Plant(Queries):
    """New rows and counters are held back until the next query or `flush`, so that many go in one statement."""

    def __init__(self, connection: Connection, name: PlantName) -> None:
        super().__init__(connection)
        self.name = name
        self._tables = SAMPLE if name == "sample" else OWN
        self._known: dict[tuple[str, str], Row | None] = {}
        self._unwritten: dict[str, list[Row]] = {}
        self._counters: dict[str, int] = {}
        self._raised: set[str] = set()

    @property
    def is_sample(self) -> bool:
        return self.name == "sample"

    @property
    def exists(self) -> bool:
        return self.counter(_REVISION) > 0

    def get(self, table: str, row_id: str) -> Row | None:
        return self.get_many(table, [row_id]).get(row_id)

    def get_many(self, table: str, ids: Iterable[str]) -> dict[str, Row]:
        ids = set(ids)
        unknown = [row_id for row_id in ids if (table, row_id) not in self._known]
        for start in range(0, len(unknown), _IDS_AT_ONCE):
            some = unknown[start : start + _IDS_AT_ONCE]
            found = {row["id"]: row for row in self.rows(table, Test("id", "in", some))}
            self._known.update({(table, row_id): found.get(row_id) for row_id in some})
        return {row_id: row for row_id in ids if (row := self._known[table, row_id])}

    def rows(
        self,
        table: str,
        where: Where,
        order: Sequence[str] = (),
        limit: int | None = None,
        offset: int = 0,
        names: Collection[str] | None = None,
    ) -> list[Row]:
        """In `order`, `-name` descends. Empty values go last either way."""
        source = _Source(self, table)
        names = list(names or self._tables[table].c.keys())
        query = select(*map(source.column, names)).order_by(*map(source.ordering, order))
        query = source.filtered(query, where).limit(limit).offset(offset or None)
        return [dict(zip(names, row, strict=True)) for row in self._run(query)]

    def count(self, table: str, where: Where) -> int:
        return int(self.totals(table, where, [], [("count", "")])[0][0])

    def totals(
        self, table: str, where: Where, groups: Sequence[str], measures: Sequence[tuple[str, str]]
    ) -> list[Sequence[Any]]:
        """A group is a name, or `day:` and a name. A measure is a SQL function and a name, or no name for rows."""
        source = _Source(self, table)
        keys = [source.grouping(group).label(f"group_{number}") for number, group in enumerate(groups)]
        measured = [source.measure(function, name) for function, name in measures]
        query = select(*keys, *measured).group_by(*(key.name for key in keys))
        return list(self._run(source.filtered(query, where)))

    def add(self, table: str, values: Row) -> Row:
        row: Row = dict.fromkeys(self._tables[table].c.keys()) | values | {_REVISION: self.revision}
        self._unwritten.setdefault(table, []).append(row)
        self._known[table, row["id"]] = row
        return row

    def replace(self, table: str, values: Row) -> Row:
        row: Row = values | {_REVISION: self.revision}
        stored = self._tables[table]
        self.flush()
        self._db.execute(update(stored).where(stored.c.id == bindparam("row_id")), row | {"row_id": row["id"]})
        self._known[table, row["id"]] = row
        return row

    def remove(self, table: str, where: Where) -> None:
        self.flush()
        self._db.execute(delete(self._tables[table]).where(_Source(self, table).condition(where)))
        self._known = {key: row for key, row in self._known.items() if key[0] != table}

    @cached_property
    def revision(self) -> int:
        """Of this transaction's writes."""
        return self.raise_counter(_REVISION, self.counter(_REVISION) + 1)

    def counter(self, name: str) -> int:
        if name not in self._counters:
            self._counters[name] = self._db.scalar(_COUNTER, {"plant": self.name, "name": name}) or 0
        return self._counters[name]

    def raise_counter(self, name: str, value: int) -> int:
        if value > self.counter(name):
            self._counters[name] = value
            self._raised.add(name)
        return value

    def flush(self) -> None:
        while self._unwritten:
            table, rows = self._unwritten.popitem()
            self._db.execute(insert(self._tables[table]), rows)
        if self._raised:
            raised = [{"plant": self.name, "name": name, "value": self._counters[name]} for name in self._raised]
            self._db.execute(upsert(counters), raised)
            self._raised.clear()

    def _run(self, query: Select[*tuple[Any, ...]]) -> Iterator[Sequence[Any]]:
        self.flush()
        return iter(self._db.execute(query).all())


class _Source:
    """A table, joined with the assets if a name asks for them."""

    def __init__(self, plant: Plant, table: str) -> None:
        self._table = plant._tables[table]
        self._assets = plant._tables["assets"]
        self._db = plant._db
        self._needs_assets = False

    def column(self, name: str) -> Expression:
        if name.startswith("asset."):
            self._needs_assets = True
            return self._assets.c[name.removeprefix("asset.")]
        return self._table.c[name]

    def ordering(self, rule: str) -> Expression:
        name = rule.removeprefix("-")
        ordered = self.column(name).desc() if rule.startswith("-") else self.column(name).asc()
        # These are never empty, and saying so keeps their indexes in use.
        return ordered if name in ("id", "sort_key", _REVISION) else ordered.nulls_last()

    def grouping(self, group: str) -> Expression:
        column = self.column(group.removeprefix("day:"))
        return func.substr(column, 1, len("2026-10-09")) if group.startswith("day:") else column

    def measure(self, function: str, name: str) -> Expression:
        measured: Expression = getattr(func, function)(self.column(name)) if name else func.count()
        return measured

    def condition(self, where: Where) -> Expression:
        return as_sql(where, self.column, self._lowered)

    def filtered(self, query: Select[*tuple[Any, ...]], where: Where) -> Select[*tuple[Any, ...]]:
        query = query.where(self.condition(where))
        if self._needs_assets:
            return query.select_from(self._table.outerjoin(self._assets, self._assets.c.id == self._table.c.asset_id))
        return query.select_from(self._table)

    def _lowered(self, column: Expression) -> Expression:
        if self._db.dialect.name != "sqlite":
            return func.lower(column.collate("default"))
        if "unicode_lower" not in self._db.info:  # SQLite's own knows only ASCII.
            sqlite: Any = self._db.connection.driver_connection
            sqlite.create_function("unicode_lower", 1, lambda text: text and text.lower(), deterministic=True)
            self._db.info["unicode_lower"] = True
        return func.unicode_lower(column)
