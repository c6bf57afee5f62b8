"""Decides which column fills which field."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.records.shapes import Field
from permitwork.core.sheets.cells import Cell, squeezed, text_of
from permitwork.core.sheets.table import Table

ORIGINAL = "_original"  # An export's record of what its cells held.
PROBLEM = "_problem"  # Why a row was set aside.

_RELATED = re.compile(r"[a-z0-9_]+(\.[a-z0-9_]+)+")  # As exports head them: `asset.name` is not `assetname`.
_BY_MAPPING, _BY_NAME, _BY_TITLE, _BY_ALIAS = range(4)


@dataclass
class Column:
    index: int
    heading: str
    fields: list[Field] = field(default_factory=list)
    why_unused: str = "no field has this name"

    @property
    def is_shown(self) -> bool:
        return self.heading.lower() not in (ORIGINAL, PROBLEM)


class Names:
    """Every heading that a table answers to."""

    def __init__(self, table: Table, mapping: Mapping[str, str | None]) -> None:
        self._table = table
        self._mapping = mapping
        self._known: dict[str, tuple[int, list[Field]]] = {}
        fields = table.shape.fields
        for heading, names in mapping.items():
            wanted = [self.field_named(name) for name in (names or "").split(",") if name.strip()]
            self._known[squeezed(heading) or heading] = _BY_MAPPING, wanted
        for rank, spellings in (
            (_BY_NAME, [(name, name) for name in fields]),
            (_BY_TITLE, [(known.title, name) for name, known in fields.items()]),
            (_BY_ALIAS, [(alias, name) for alias, name in table.aliases.items() if name in fields]),
        ):
            for spelling, name in spellings:
                found_rank, found = self._known.setdefault(squeezed(spelling), (rank, []))
                if found_rank == rank:
                    found.append(fields[name])
        self._known.pop("", None)

    def field_named(self, name: str) -> Field:
        shape = self._table.shape
        titled = [known for known in shape.fields.values() if squeezed(known.title) == squeezed(name)]
        return titled[0] if len(titled) == 1 and name.strip().lower() not in shape.fields else shape.field_named(name)

    def count_known(self, cells: list[Cell]) -> int:
        return len({squeezed(cell) or cell for cell in cells if isinstance(cell, str)} & self._known.keys())

    def columns(self, header: list[Cell]) -> list[Column]:
        columns = [Column(index, text_of(cell) or f"column {index + 1}") for index, cell in enumerate(header)]
        self._check_mapping(columns)
        claims = [(*self._claim(column), column) for column in columns]
        filled: dict[str, tuple[int, Column]] = {}
        for rank, fields, column in sorted(claims, key=lambda claim: claim[0]):
            for known in fields:
                first_rank, first = filled.setdefault(known.name, (rank, column))
                if first is column:
                    column.fields.append(known)
                elif first_rank == rank:
                    problem = f"the columns {quoted(first.heading, 60)} and {quoted(column.heading, 60)} both fill"
                    remedy = f"rename one, or map 'column {column.index + 1}' to another field or to nothing"
                    raise Failure("needs_mapping", f"{problem} {known.name}", remedy)
                else:
                    column.why_unused = f"{first.heading} fills {known.name}"
        return columns

    def _claim(self, column: Column) -> tuple[int, list[Field]]:
        by_place, by_heading = f"column{column.index + 1}", squeezed(column.heading) or column.heading
        rank, fields = self._known.get(by_place) or self._known.get(by_heading) or (_BY_ALIAS, [])
        if not column.is_shown:
            return rank, []
        if (
            rank != _BY_MAPPING
            and _RELATED.fullmatch(column.heading)
            and column.heading not in self._table.shape.fields
        ):
            column.why_unused = "it belongs to a related record"
            return rank, []
        usable = [known for known in fields if not known.read_only or self._table.identifies(known.name)]
        if rank == _BY_MAPPING and not fields:
            column.why_unused = "as asked"
        elif fields and not usable:
            column.why_unused = f"{fields[0].name} is read-only"
        elif rank != _BY_MAPPING and len(usable) > 1:
            problem = f"{quoted(column.heading, 60)} is the title of {' and '.join(one.name for one in usable)}"
            raise Failure("needs_mapping", problem, "map the column to one of them")
        return rank, usable

    def _check_mapping(self, columns: list[Column]) -> None:
        headings = Counter(squeezed(column.heading) or column.heading for column in columns)
        headings.update({f"column{column.index + 1}" for column in columns} - headings.keys())
        for heading in self._mapping:
            if not headings[squeezed(heading) or heading]:
                names = [column.heading for column in columns]
                remedy = f"map one of {quoted(', '.join(names), 600)}"
                raise UnknownName("needs_mapping", "the file has no column", heading, names, remedy)
