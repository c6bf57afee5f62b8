"""Finds the table in a file: its sheet or separator, its header, and the rows that do not fit under it."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from typing import IO, NamedTuple

from permitwork.core.errors import Failure, TooLarge, UnknownName, quoted
from permitwork.core.files.settings import MEGABYTE
from permitwork.core.sheets import csv_files, xlsx_files
from permitwork.core.sheets.cells import Cell, Grid, Row, text_of
from permitwork.core.sheets.columns import PROBLEM, Column, Names
from permitwork.core.sheets.formulas import as_it_was
from permitwork.core.sheets.request import Answers
from permitwork.core.sheets.settings import SheetSettings, too_many_rows

UNTIL_EMPTIED = "Once its cells are in place, empty this one."  # Saving a ragged row makes it look whole.

_ROWS_TO_THE_HEADER = 50
_ROWS_FOR_THE_USUAL_WIDTH = 200
_TOTAL = re.compile(r"((grand|sub)[ -]?)?(totals?|sum|summe|gesamt)( ?:)?|```", re.IGNORECASE)
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass
class Layout:
    grid: Grid
    header: Row
    columns: list[Column]
    is_plain: bool  # The header is the first row, and names a field.
    other_sheets: list[str] = field(default_factory=list)

    def place_of(self, heading: str) -> int | None:
        return next((column.index for column in self.columns if column.heading.lower() == heading), None)

    def rows(self) -> Iterator[Row]:
        """Those below the header, none shorter than it. One that would be misread comes with its fault."""
        widths = Counter(len(row.cells) for row in islice(self._below_header(), _ROWS_FOR_THE_USUAL_WIDTH))
        width = len(self.columns)
        named = max(index for index, cell in enumerate(self.header.cells) if cell is not None) + 1
        usual = {width, named, *(count for count, _ in widths.most_common(1) if count >= named)}
        is_ours = self.grid.separator and not all(column.is_shown for column in self.columns)
        problem = self.place_of(PROBLEM)
        for line, cells, fault in self._below_header():
            if is_ours:
                cells = [as_it_was(cell) if isinstance(cell, str) else cell for cell in cells]
            if any(cell is not None for cell in cells[width:]):
                fault = fault or "it has values beyond the header's last column"
            elif self.grid.separator and len(cells) not in usual:
                fault = fault or f"its cells may have shifted: it has {len(cells)}, and the header {named}"
            cells += [None] * (width - len(cells))
            if problem is not None and text_of(cells[problem]).endswith(UNTIL_EMPTIED):
                fault = fault or f"its {PROBLEM} cell says that its cells are out of place"
            yield Row(line, cells, fault or self._is_no_record(cells[:width]))

    def _below_header(self) -> Iterator[Row]:
        return dropwhile(lambda row: row.line <= self.header.line, self.grid.rows())

    def _is_no_record(self, cells: list[Cell]) -> str | None:
        if cells == self.header.cells:
            return "it repeats the header"
        first, *rest = [cell for cell in cells if cell is not None] or [""]
        is_total = isinstance(first, str) and _TOTAL.fullmatch(first)
        if is_total and not any(isinstance(cell, str) and re.search(r"[^\W\d]{4}", cell) for cell in rest):
            return "it is a footer, not a record"
        return None


class _Candidate(NamedTuple):
    known: int
    filled: int
    grid: Grid
    header: Row
    lines_above: int


@asynccontextmanager
async def opened(file: IO[bytes], names: Names, answers: Answers, limits: SheetSettings) -> AsyncIterator[Layout]:
    most_bytes = limits.max_mb * MEGABYTE
    if file.seek(0, 2) > most_bytes:
        raise TooLarge(most_bytes, "MCP_MAX_SHEET_MB")
    file.seek(0)
    start = file.read(len(_ZIP))
    file.seek(0)
    if start == _OLD_OFFICE:
        raise Failure("bad_file", "the file is an xls workbook, or has a password", "save it as plain xlsx or CSV")
    reading = xlsx_files.grids(file, most_bytes) if start == _ZIP else csv_files.grids(file, answers.encoding)
    with ExitStack() as open_files:
        found = await asyncio.to_thread(lambda: _layout(open_files.enter_context(reading), names, answers.sheet))
        too_many = found.header.line + limits.max_rows + 1
        if found.grid.count and await asyncio.to_thread(found.grid.count, too_many) == too_many:
            raise too_many_rows(limits.max_rows)
        yield found


def _layout(grids: Sequence[Grid], names: Names, sheet: str | None) -> Layout:
    """The header is the row that names the most fields."""
    sheets = [grid.sheet for grid in grids if grid.sheet]
    if sheet and sheets:
        grids = [grid for grid in grids if str(grid.sheet).casefold() == sheet.casefold()]
        if not grids:
            raise UnknownName("needs_answer", "the workbook shows no sheet", sheet, sheets, f"use {quoted(sheets)}")
    candidates = [found for grid in grids if (found := _likeliest_header(grid, names))]
    if not candidates:
        raise Failure("bad_file", "the file is empty", "export or save it again")
    best = max(candidates, key=lambda one: (one.known, one.filled))
    rivals = [one.grid.sheet for one in candidates if one.grid.sheet and one.known == best.known]
    if best.known and len(rivals) > 1:
        raise Failure("needs_answer", f"the sheets {quoted(rivals)} all fit", "answer sheet, and import each in turn")
    columns = names.columns(best.header.cells)
    if not any(column.fields for column in columns):
        headings = quoted(", ".join(map(text_of, best.header.cells)), 600)
        raise Failure("needs_mapping", f"no column of {headings} names a field to write", "map columns to fields")
    others = [str(one.grid.sheet) for one in candidates if one.grid.sheet != best.grid.sheet]
    return Layout(best.grid, best.header, columns, best.known > 0 and not best.lines_above, others)


def _likeliest_header(grid: Grid, names: Names) -> _Candidate | None:
    candidates = [
        _Candidate(names.count_known(row.cells), sum(cell is not None for cell in row.cells), grid, row, above)
        for above, row in enumerate(islice(grid.rows(), _ROWS_TO_THE_HEADER))
    ]
    best = max(candidates, key=lambda one: one.known, default=None)
    if best is None:
        return None
    # A line of details such as "Site: BEDFORD" may name as many fields as the header, but is narrower.
    widest = max(one.filled for one in candidates if one.known == best.known)
    return next(one for one in candidates if one.known == best.known and one.filled * 2 > widest)
