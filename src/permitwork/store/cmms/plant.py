"""One plant's rows, within one transaction."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Select, bindparam, case, delete, func, insert, null, select, update

from permitwork.store.cmms.tables import OWN, SAMPLE, counters
from permitwork.store.cmms.where import NEVER_EMPTY, Expression, Test, Where, as_sql
from permitwork.store.queries import Queries, upsert

Row = dict[str, Any]
PlantName = Literal["own", "sample"]

_IDS_AT_ONCE = 5000
_REVISION = "revision"
_COUNTER = select(counters.c.value).where(counters.c.plant == bindparam("plant"), counters.c.name == bindparam("name"))


class Stretches(NamedTuple):
    """Groups a column of times by parts of the UTC day. Each group goes by the time at which it starts."""

    name: str
    starts: Sequence[str]  # Such as 00:00:00 and 22:00:00.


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
        names = list(names or self._tables[table].c.keys())
        return [dict(zip(names, row, strict=True)) for row in self.tuples(table, where, order, limit, offset, names)]

    def tuples(
        self,
        table: str,
        where: Where,
        order: Sequence[str],
        limit: int | None,
        offset: int,
        names: Sequence[str | None],
    ) -> Sequence[Sequence[Any]]:
        """As `rows`, at half the cost. A name of None gives an empty column."""
        source = _Source(self, table)
        columns = (source.column(name) if name else null().label(None) for name in names)
        query = select(*columns).order_by(*map(source.ordering, order))
        return self._run(source.filtered(query, where).limit(limit).offset(offset or None))

    def count(self, table: str, where: Where) -> int:
        return int(self.totals(table, where, [], [("count", "")])[0][0])

    def totals(
        self, table: str, where: Where, groups: Sequence[str | Stretches], measures: Sequence[tuple[str, str]]
    ) -> Sequence[Sequence[Any]]:
        """A measure is a SQL function and a name, or no name for rows."""
        source = _Source(self, table)
        keys = [source.grouping(group).label(f"group_{number}") for number, group in enumerate(groups)]
        measured = [source.measure(function, name) for function, name in measures]
        query = select(*keys, *measured).group_by(*(key.name for key in keys))
        return self._run(source.filtered(query, where))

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

    def _run(self, query: Select[*tuple[Any, ...]]) -> Sequence[Sequence[Any]]:
        self.flush()
        return self._db.execute(query).all()


class _Source:
    """A table, joined with the assets if a name asks for them."""

    def __init__(self, plant: Plant, table: str) -> None:
        self._table = plant._tables[table]
        self._assets = plant._tables["assets"]
        self._plant = plant
        self._needs_assets = False

    def column(self, name: str) -> Expression:
        if name.startswith("asset."):
            self._needs_assets = True
            return self._assets.c[name.removeprefix("asset.")]
        return self._table.c[name]

    def ordering(self, rule: str) -> Expression:
        name = rule.removeprefix("-")
        ordered = self.column(name).desc() if rule.startswith("-") else self.column(name).asc()
        return ordered if name in NEVER_EMPTY else ordered.nulls_last()

    def grouping(self, group: str | Stretches) -> Expression:
        if isinstance(group, str):
            return self.column(group)
        column, day_length = self.column(group.name), len("2026-10-09T")
        clock = func.substr(column, day_length + 1)
        start = case(*((clock >= start, f"{start}Z") for start in sorted(group.starts, reverse=True)))
        return func.substr(column, 1, day_length).concat(start)

    def measure(self, function: str, name: str) -> Expression:
        measured: Expression = getattr(func, function)(self.column(name)) if name else func.count()
        return measured

    def condition(self, where: Where) -> Expression:
        return as_sql(where, self.column, self._plant.lowered)

    def filtered(self, query: Select[*tuple[Any, ...]], where: Where) -> Select[*tuple[Any, ...]]:
        query = query.where(self.condition(where))
        if self._needs_assets:
            return query.select_from(self._table.outerjoin(self._assets, self._assets.c.id == self._table.c.asset_id))
        return query.select_from(self._table)
