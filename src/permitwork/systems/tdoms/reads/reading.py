"""What a read is asked, and how its rows become a result."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from permitwork.core.results import Result, Table, compact_json, given, paged
from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.api.database import PAGE_SIZE, Row, plain
from permitwork.systems.tdoms.catalogue.inputs import OUR_NAMES, Input, Values, inputs_of

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms


@dataclass(frozen=True)
class Query:
    context: Values
    search: str | None = None
    number: int = 1
    size: int | None = PAGE_SIZE  # None for every row.


@dataclass
class Found:
    rows: Sequence[Row]
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class OptionSet:
    about: str
    family: str  # The structure that policy knows it by.
    notation: str  # Of its context, as for an operation's inputs.
    read: Callable[["Tdoms", Query], Awaitable[Found]]
    value: str | None = None  # The column that an entry of optionSelections must match.
    fills: tuple[str, ...] = ()  # The inputs that such an entry can stand for. By default, that of the column's name.

    @property
    def inputs(self) -> dict[str, Input]:
        return inputs_of(self.notation)


def page_facts(total: int, query: Query) -> dict[str, Any]:
    has_more = query.size is not None and query.number * query.size < total
    return {"total": total} | given(more=has_more and f"pageNumber={query.number + 1}")


def searched(tdoms: "Tdoms", rows: Sequence[Row], search: str | None) -> list[Row]:
    """Hidden fields go first, or a search would give their values away."""
    words = (search or "").lower()
    return [
        row for row in limits.visible(tdoms.policy, list(rows)) if any(words in str(v).lower() for v in row.values())
    ]


def page_of(tdoms: "Tdoms", rows: Sequence[Row], query: Query, **facts: Any) -> Found:
    """Searches and pages rows that are all at hand."""
    rows = searched(tdoms, rows, query.search)
    shown = rows if query.size is None else rows[(query.number - 1) * query.size : query.number * query.size]
    return Found(shown, facts | page_facts(len(rows), query))


def as_result(tdoms: "Tdoms", found: Found, offset: int) -> Result:
    """Empty columns are left out, and one with the same value in every row moves to the first line."""
    rows = [_spelt_our_way(row) for row in limits.visible(tdoms.policy, list(found.rows))]
    columns = list(dict.fromkeys(name for row in rows for name, value in row.items() if value not in (None, "")))
    same = {name: rows[0][name] for name in columns[1:] if len(rows) > 2 and len({row.get(name) for row in rows}) == 1}
    columns = [name for name in columns if name not in same]
    facts = limits.visible(tdoms.policy, found.facts) | given(same=same)
    table = Table(columns, [[row.get(name) for name in columns] for row in rows])
    return paged(facts, table, offset, tdoms.settings.max_result_chars, "the same call with")


def _spelt_our_way(row: Mapping[str, Any]) -> Row:
    cells = {OUR_NAMES.get(name, name): value for name, value in plain(dict(row)).items()}
    return {name: compact_json(value) if isinstance(value, dict | list) else value for name, value in cells.items()}
