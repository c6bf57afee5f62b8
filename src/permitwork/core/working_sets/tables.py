"""Lays records out as numbered tables that fit in a result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from permitwork.core.records.record import Record
from permitwork.core.records.text import shortened
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given, largest_that_fits

Numbered = Sequence[tuple[int, Record]]

_TEXT_IN_A_LIST = 240
_CUTS_NAMED = 10
_USUALLY_FIT = 100


def fitted(rows: Numbered, facts: Callable[[int], dict[str, Any]], limit: int, *, lean: bool) -> tuple[Result, int]:
    """The result and how many rows it shows. `facts` gives the first line for that number."""
    text_limit = _TEXT_IN_A_LIST if len(rows) > 1 else limit // 2
    child_limit = limit

    def build(count: int) -> Result:
        return _Layout(text_limit, child_limit).result(rows[:count], facts(count), lean=lean)

    if len(rows) <= _USUALLY_FIT and len((whole := build(len(rows))).as_text()) <= limit:
        return whole, len(rows)
    while child_limit and len(build(min(len(rows), 1)).as_text()) > limit:
        text_limit, child_limit = max(text_limit * 3 // 4, 40), child_limit // 2
    count = largest_that_fits(len(rows), build, limit)
    return build(count), count


@dataclass
class _Layout:
    text_limit: int
    child_limit: int
    tables: dict[str, list[dict[str, Value]]] = field(default_factory=dict)
    cuts: list[str] = field(default_factory=list)
    has_shortened: bool = False

    def result(self, rows: Numbered, facts: dict[str, Any], *, lean: bool) -> Result:
        objects = [self._add("", number, record) for number, record in rows]
        same = self._take_constant_columns()
        more_cuts = [f"and {len(self.cuts) - _CUTS_NAMED} more"] if len(self.cuts) > _CUTS_NAMED else []
        facts = facts | given(
            same=same,
            cut=self.cuts and ", ".join(self.cuts[:_CUTS_NAMED] + more_cuts) + ": page them with childOptions offset",
            shortened=self.has_shortened and "ws_get_records with restId and field gives a whole text",
        )
        return Result(facts, [_table(flat) for flat in self.tables.values()], lean=lean, rows=objects)

    def _add(self, path: str, number: int | str, record: Record) -> dict[str, Any]:
        """A child's table is headed `worklog#`, and its rows are numbered after their parent: 3.1, 3.2."""
        values = {name: self._cell(value) for name, value in record.values.items()}
        self.tables.setdefault(path, []).append({f"{path}#": number, **values})
        nested: dict[str, Any] = {"#": number, **values}
        for name, children in record.children.items():
            shown, total = children[: self.child_limit], record.child_totals.get(name, len(children))
            if len(shown) < total:
                self.cuts.append(f"#{number} shows {len(shown)} of {total} {name}")
            child_path = f"{path}.{name}".lstrip(".")
            added = [self._add(child_path, f"{number}.{place}", child) for place, child in enumerate(shown, 1)]
            nested[f"{name}[]" if name in values else name] = added
        return nested

    def _cell(self, value: Value) -> Value:
        if not isinstance(value, str):
            return value
        short = shortened(value, self.text_limit)
        self.has_shortened |= short is not value
        return short

    def _take_constant_columns(self) -> dict[str, Value]:
        rows = self.tables.get("", [])
        if len(rows) < 3:
            return {}
        same = {name: value for name, value in rows[0].items() if all(row.get(name) == value for row in rows)}
        self.tables[""] = [{name: value for name, value in row.items() if name not in same} for row in rows]
        return same


def _table(rows: list[dict[str, Value]]) -> Table:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return Table(columns, [[row.get(name) for name in columns] for row in rows])
