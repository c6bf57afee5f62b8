"""Stages a file's good rows in a new working set. From there they take the same path as any other change."""

import asyncio
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.plans.imported import EarlierImports
from permitwork.core.plans.parts import MAY_BE_PARTED
from permitwork.core.plans.preview import remarks_of
from permitwork.core.plans.steps import Step
from permitwork.core.plans.surveying import StagedSurvey
from permitwork.core.sheets import layout
from permitwork.core.sheets.cells import Row, text_of, tidy
from permitwork.core.sheets.columns import ORIGINAL, PROBLEM, Column, Names
from permitwork.core.sheets.converting import RowReader
from permitwork.core.sheets.csv_files import CsvWriter
from permitwork.core.sheets.matching import Entry, Matcher
from permitwork.core.sheets.originals import Original
from permitwork.core.sheets.request import Reading
from permitwork.core.sheets.settings import SheetSettings, too_many_rows
from permitwork.core.sheets.summary import Summary
from permitwork.core.sheets.table import BadRow, Progress, Table
from permitwork.core.working_sets.access import new_working_set

_ROWS_AT_ONCE = 200
_LEFT_OUT = "the row is not imported, because it has a problem"


@dataclass
class Import:
    call: Call
    table: Table
    reading: Reading
    progress: Progress
    bad_rows: IO[bytes] | None = None  # Takes them as a CSV file to correct.
    most_bad_rows: int = 50

    async def stage(self, file: IO[bytes]) -> Summary:
        """The file is read once, since a cell's meaning may depend on the last row. Its rows wait on disk."""
        names, limits = Names(self.table, self.reading.map), self.call.runtime.load(SheetSettings)
        with TemporaryFile() as spool:
            async with layout.opened(file, names, self.reading.answers, limits) as found:
                fixed = {names.field_named(name).name: tidy(text) for name, text in self.reading.set.items()}
                columns = [*found.columns, *self._fixed_columns(found, list(fixed))]
                reader = RowReader(
                    self.table, found.grid, columns, self.reading.answers, await self.table.connector.zone()
                )
                rows = (self._with_fixed(row, found, list(fixed.values())) for row in found.rows())
                total = await self._survey(rows, reader, spool, limits.max_rows)
            reader.settle()
            summary = Summary(found, reader, self.most_bad_rows)
            await self._stage_all(_batches_in(spool), total, summary)
        return summary

    def _fixed_columns(self, found: layout.Layout, names: list[str]) -> Iterator[Column]:
        """A value for all rows is read like a column of them, after the file's own."""
        for index, name in enumerate(names, len(found.columns)):
            if any(known.name == name for column in found.columns for known in column.fields):
                raise Failure("needs_mapping", f"{name} is set, and has a column too", "map that column to nothing")
            yield Column(index, f"the set {name}", [self.table.shape.fields[name]])

    @staticmethod
    def _with_fixed(row: Row, found: layout.Layout, fixed: list[str]) -> Row:
        cells = [*row.cells[: len(found.columns)], *(text or None for text in fixed)]
        return row if row.fault else row._replace(cells=cells)

    async def _survey(self, rows: Iterator[Row], reader: RowReader, spool: IO[bytes], most: int) -> int:
        def take() -> int:
            if batch := list(islice(rows, _ROWS_AT_ONCE)):
                for row in batch:
                    reader.survey(row)
                pickle.dump(batch, spool)
            return len(batch)

        total = 0
        while count := await asyncio.to_thread(take):
            total += count
            if total > most:
                raise too_many_rows(most)
            await self.progress("Reading", total, None)
        return total

    async def _stage_all(self, batches: Iterator[list[Row]], total: int, summary: Summary) -> None:
        store, connector = self.call.store, self.table.connector
        working_set = new_working_set(self.call, connector, self.table.subject)
        working_set.cursor = MAY_BE_PARTED
        await store.write(lambda tx: tx.working_sets.add(working_set))
        try:
            await self._match_all(batches, total, summary, working_set.id)
            if summary.counts["creates"] or summary.counts["updates"]:
                review = await StagedSurvey(store, connector, working_set).review(partial(self.progress, "Reviewing"))
                summary.findings = remarks_of(review)
                summary.ws_id = working_set.id
        finally:
            if summary.ws_id is None:
                await asyncio.shield(store.write(lambda tx: tx.working_sets.remove(working_set.id)))

    async def _match_all(self, batches: Iterator[list[Row]], total: int, summary: Summary, ws_id: str) -> None:
        matcher = Matcher(self.table, summary.reader, EarlierImports(self.call.store, self.table.connector))
        set_aside = _BadRowFile(self.bad_rows, summary.layout) if self.bad_rows else None
        for batch in batches:
            entries = [self._entry(row, summary) for row in batch]
            await matcher.match(entries)
            steps = [entry.step for entry in entries if entry.step]
            groundwork = self.table.groundwork(steps)
            bad = [entry for entry in entries if entry.problem]
            await self._append(ws_id, [*groundwork, *steps, *map(self._left_out, bad)])
            summary.add(entries)
            summary.also_created.update(step.subject for step in groundwork)
            if set_aside:
                set_aside.add(bad)
            await self.progress("Checking", summary.counts.total(), total)
        if set_aside:
            set_aside.close()

    def _entry(self, row: Row, summary: Summary) -> Entry:
        entry = Entry(row)
        place = None if ORIGINAL in self.reading.map else summary.layout.place_of(ORIGINAL)
        try:
            values = summary.reader.read(row)
            if place is not None and row.cells[place] is not None:
                entry.original = Original(text_of(row.cells[place]))
            # Only in an export does an empty cell show that a value was taken out.
            values = {name: value for name, value in values.items() if value is not None or entry.original}
            if not any(column.fields and row.cells[column.index] is not None for column in summary.layout.columns):
                raise BadRow("it has no value in any column that is read")
            entry.values = self.table.understand(values)
        except BadRow as bad:
            entry.problem = str(bad)
        return entry

    def _left_out(self, entry: Entry) -> Step:
        """So that whoever approves sees that the file had more."""
        label = f"line {entry.row.line}"
        return Step(subject=self.table.subject, op="create", ref=label, label=label, skipped=_LEFT_OUT)

    async def _append(self, ws_id: str, steps: list[Step]) -> None:
        documents = [step.as_json() for step in steps]
        await self.call.store.note(lambda tx: tx.working_sets.append_staged(ws_id, documents))


class _BadRowFile:
    """Has the file's own columns and separator, so that it can be imported once it is corrected."""

    def __init__(self, file: IO[bytes], found: layout.Layout) -> None:
        self._writer = CsvWriter(file, found.grid.separator or ",")
        self._width = len(found.columns)
        self._skipped = found.place_of(PROBLEM)
        self._write(PROBLEM, found.header)

    def add(self, entries: list[Entry]) -> None:
        for entry in entries:
            advice = f". {layout.UNTIL_EMPTIED}" if entry.row.fault else ""
            self._write(f"line {entry.row.line}: {entry.problem}{advice}", entry.row)

    def _write(self, problem: str, row: Row) -> None:
        cells = row.cells if row.fault else row.cells[: self._width]
        self._writer.write([problem, *(cell for index, cell in enumerate(cells) if index != self._skipped)])

    def close(self) -> None:
        self._writer.close()


def _batches_in(spool: IO[bytes]) -> Iterator[list[Row]]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)
