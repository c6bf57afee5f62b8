"""Option sets that are rows of one table."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.api.database import Comparison, Conditions, Row
from permitwork.systems.tdoms.catalogue.inputs import Values, bad_input
from permitwork.systems.tdoms.reads.reading import Found, Query, page_facts, page_of
from permitwork.systems.tdoms.records import COMPLETED

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

_NOT_COLUMNS = ("allUsers", "open")


@dataclass(frozen=True)
class Listing:
    """Where the vendor does not name a table's columns, none is asked for: whatever comes back is shown."""

    table: str
    order: str = ""
    shown: str = ""  # All columns, if empty.
    searched_in: str = ""  # For a table too large to search here.
    columns: dict[str, str] = field(default_factory=lambda: {"taskNumber": "fixNumber"})  # Where unlike the context's.
    owner: str | None = None  # Limits the rows to the user's own, unless the context names a task or allUsers.
    is_distinct: bool = False

    async def __call__(self, tdoms: "Tdoms", query: Query) -> Found:
        where = self._conditions(query.context)
        facts = {}
        if self.owner and not (query.context.get("allUsers") or query.context.keys() & {"taskNumber", self.owner}):
            where[self.owner] = tdoms.user
            facts["only"] = f"those of {tdoms.user}; context.allUsers widens it"
        for column in (*where, *(self.shown.split() if self.is_distinct else ())):
            limits.check_visible(tdoms.policy, column)
        if query.size and not query.search and not self.is_distinct:
            rows, total = await tdoms.database.page(self.table, where, self.order.split(), query.number, query.size)
            return Found(self._narrowed(rows), facts | page_facts(total, query))
        return page_of(tdoms, self._narrowed(await self._candidates(tdoms, where, query.search)), query, **facts)

    def _conditions(self, context: Values) -> dict[str, str | Comparison]:
        where: dict[str, str | Comparison] = {}
        for name, value in context.items():
            if name not in _NOT_COLUMNS:
                # Most IBM i names are in capitals, but not those of IFS files.
                text = str(value)
                where[self.columns.get(name, name)] = Comparison("EQ", text, ignores_case=text != text.upper())
        if "open" in context:
            if "fixStatus" in where:
                raise bad_input("open and fixStatus are both given", "give one of them")
            where["fixStatus"] = Comparison("NE" if context["open"] else "EQ", COMPLETED)
        return where

    async def _candidates(self, tdoms: "Tdoms", where: Conditions, search: str | None) -> list[Row]:
        order = self.order.split()
        if self.is_distinct:
            rows = await tdoms.database.rows(self.table, where, self.shown.split(), distinct=self.shown.split())
            return [row for row in rows if any(row.values())]
        if not (search and self.searched_in):
            return await tdoms.database.rows(self.table, where, order)
        found, holds_it = {}, Comparison("CONTAINS", search, ignores_case=True)
        for column in self.searched_in.split():
            for row in await tdoms.database.rows(self.table, {column: holds_it, **where}, order):
                found[tuple(row.values())] = row
        return list(found.values())

    def _narrowed(self, rows: list[Row]) -> list[Row]:
        return [{name: row[name] for name in self.shown.split() or row if name in row} for row in rows]
