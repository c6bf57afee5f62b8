"""Writes a query's rows to a file, a page at a time."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, tzinfo
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile
from typing import IO

from permitwork.core.errors import Failure, quoted
from permitwork.core.records.record import Record
from permitwork.core.records.text import shortened
from permitwork.core.records.values import Kind, Value, moment
from permitwork.core.sheets.cells import Cell
from permitwork.core.sheets.columns import ORIGINAL
from permitwork.core.sheets.csv_files import CsvWriter
from permitwork.core.sheets.originals import marks_of
from permitwork.core.sheets.settings import too_many_rows
from permitwork.core.sheets.table import Extract, Progress
from permitwork.core.sheets.xlsx_files import XlsxWriter

Writer = CsvWriter | XlsxWriter

_WRITERS: dict[str, type[Writer]] = {".csv": CsvWriter, ".xlsx": XlsxWriter}
_FIRST_YEAR_OF_WORKBOOKS = "1901"


def writer_for(name: str) -> type[Writer]:
    if writer := _WRITERS.get(PurePath(name).suffix.lower()):
        return writer
    raise Failure("bad_arguments", f"{quoted(name, 100)} names no format", "end it in .xlsx or .csv")


@contextmanager
def new_file(path: Path, *, replace: bool = False) -> Iterator[IO[bytes]]:
    """Appears whole or not at all."""
    if path.exists() and not replace:
        raise Failure("file_exists", f"{quoted(path.name, 100)} is there already, and may hold edits", "use a new name")
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=".permitwork-", delete=False) as file:
            draft = Path(file.name)
            try:
                yield file
                file.close()
                draft.replace(path)
            finally:
                file.close()
                draft.unlink(missing_ok=True)
    except OSError as error:
        problem = f"{quoted(path.name, 100)} cannot be written ({error.strerror})"
        raise Failure("file_unwritable", problem, "check its folder, and close it in other programs") from None


async def export(extract: Extract, writer: Writer, most_rows: int, progress: Progress) -> int:
    """Returns the number of records."""
    records = lines = 0
    most_rows = min(most_rows, writer.most_rows or most_rows)
    try:
        writer.write([*extract.columns, ORIGINAL])
        async for page in extract.pages:
            lines += await asyncio.to_thread(_write, extract, writer, page.records)
            records += len(page.records)
            if max(lines, page.total or 0) > most_rows:
                raise too_many_rows(most_rows)
            await progress("Exporting", records, page.total)
    finally:
        await asyncio.to_thread(writer.close)
    return records


def _write(extract: Extract, writer: Writer, records: list[Record]) -> int:
    rows = [row for record in records for row in _rows_of(record)]
    for row in rows:
        values = {heading: _fitted(row.get(heading), writer) for heading in extract.columns}
        marks = marks_of((name, extract.columns[name], values[name]) for name in extract.own)
        cells = (_cell(kind, values[heading], writer, extract.zone) for heading, kind in extract.columns.items())
        writer.write([*cells, marks])
    return len(rows)


def _rows_of(record: Record, prefix: str = "") -> list[Mapping[str, Value]]:
    """One for each child row, with its parent's values repeated."""
    own = {prefix + name: value for name, value in record.values.items()}
    children = ((f"{prefix}{name}.", child) for name, rows in record.children.items() for child in rows)
    return [own | dict(row) for inner, child in children for row in _rows_of(child, inner)] or [own]


def _fitted(value: Value, writer: Writer) -> Value:
    return shortened(value, writer.longest_text) if isinstance(value, str) and writer.longest_text else value


def _cell(kind: Kind, value: Value, writer: Writer, zone: tzinfo) -> Cell:
    """A workbook's times name no zone, so they are the system's. One that this would blur stays text."""
    if not (writer.takes_dates and isinstance(value, str) and value > _FIRST_YEAR_OF_WORKBOOKS):
        return value
    if kind is Kind.DATETIME:
        local: datetime = moment(value, zone).astimezone(zone)
        return value if local.fold else local.replace(tzinfo=None)
    return date.fromisoformat(value[:10]) if kind is Kind.DATE else value
