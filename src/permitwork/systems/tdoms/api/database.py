"""Reads TD/OMS's tables. Only single conditions joined by AND are sent: how lists and OR groups behave is unknown."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from permitwork.core.errors import Failure
from permitwork.systems.tdoms.catalogue.dates import readable

if TYPE_CHECKING:
    from permitwork.systems.tdoms.api.client import Client

Row = dict[str, Any]

PAGE_SIZE = 50  # TD/OMS's own limit.


class Comparison(NamedTuple):
    """In place of a value that a column must equal."""

    operator: Literal["EQ", "NE", "CONTAINS"]
    text: str
    ignores_case: bool = False


Conditions = Mapping[str, str | Comparison]


class Database:
    def __init__(self, client: "Client", most_rows: int) -> None:
        self._client = client
        self._most_rows = most_rows

    async def page(
        self,
        table: str,
        where: Conditions,
        order: Sequence[str] = (),
        number: int = 1,
        size: int = PAGE_SIZE,
        distinct: Sequence[str] = (),
    ) -> tuple[list[Row], int]:
        """The rows, and how many there are in all. In `order`, `-name` descends."""
        query: dict[str, Any] = {
            "table": table,
            "pageNumber": number,
            "recordsPerPage": size,
            "returnTotalRecords": True,
            "fieldSelections": [_selection(column, value) for column, value in where.items()],
            "sortFields": [{"fieldName": n.lstrip("-"), "sortBy": "desc" if n[0] == "-" else "asc"} for n in order],
        }
        if distinct:
            query |= {"returnFields": list(distinct), "distinct": True}
        body = await self._client.read("database.query", query)
        return list(map(plain, body.get("records") or ())), int(body["listStatus"]["totalRecords"])

    async def rows(
        self, table: str, where: Conditions, order: Sequence[str] = (), distinct: Sequence[str] = ()
    ) -> list[Row]:
        found: list[Row] = []
        for number in count(1):
            rows, total = await self.page(table, where, order, number, distinct=distinct)
            if max(total, len(found)) > self._most_rows:
                problem = f"{table} has more than {self._most_rows:,} such rows"
                raise Failure("too_many_rows", problem, "narrow the context, or raise MCP_MAX_SCAN_ROWS")
            found += rows
            if len(rows) < PAGE_SIZE or len(found) == total:
                break
        return found


def plain(row: Row) -> Row:
    return {name: readable(name, value) for name, value in row.items()}


def _selection(column: str, value: str | Comparison) -> dict[str, Any]:
    operator, text, ignores_case = value if isinstance(value, Comparison) else Comparison("EQ", value)
    return {"field": column, "operator": operator, "value": text, "ignoreCase": ignores_case}
