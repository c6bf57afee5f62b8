"""What an import found, for the agent or the person who runs it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from permitwork.core.records.text import shortened
from permitwork.core.results import Result, Table, given, largest_that_fits
from permitwork.core.sheets.converting import RowReader
from permitwork.core.sheets.layout import Layout
from permitwork.core.sheets.matching import Entry

_LINES_NAMED = 10


@dataclass
class Summary:
    layout: Layout
    reader: RowReader
    most_bad_rows: int  # To list. All are counted.
    ws_id: str | None = None  # None if nothing is staged.
    counts: Counter[str] = field(default_factory=Counter)
    also_created: Counter[str] = field(default_factory=Counter)  # By subject.
    bad_rows: list[tuple[int, str]] = field(default_factory=list)
    remarks: dict[str, list[int]] = field(default_factory=dict)
    findings: dict[str, Any] = field(default_factory=dict)  # Of the guards.

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.counts["bad" if entry.problem else f"{entry.step.op}s" if entry.step else "unchanged"] += 1
            if entry.problem and len(self.bad_rows) < self.most_bad_rows:
                self.bad_rows.append((entry.row.line, entry.problem))
            elif entry.remark and not entry.problem:
                self.remarks.setdefault(entry.remark, []).append(entry.row.line)

    @property
    def totals(self) -> dict[str, int]:
        """Every row is in exactly one of the four."""
        kinds = ("creates", "updates", "unchanged", "bad")
        return {"rows": self.counts.total()} | {kind: self.counts[kind] for kind in kinds}

    @property
    def notes(self) -> list[str]:
        layout, notes = self.layout, []
        if not layout.is_plain:
            notes.append(f"line {layout.header.line} is taken for the header, and only the rows below it are read")
        if layout.other_sheets:
            notes.append(f"only the sheet {layout.grid.sheet} is read, not {', '.join(layout.other_sheets[:10])}")
        for remark, lines in self.remarks.items():
            named = ", ".join(map(str, sorted(lines)[:_LINES_NAMED])) + (", …" if len(lines) > _LINES_NAMED else "")
            notes.append(f"rows that {remark}: {len(lines):,} (line {named})")
        return notes

    @property
    def mapping(self) -> list[tuple[str, str, str]]:
        """Each column, its fields, and how it was read or why it was not."""
        rows = []
        for column in self.layout.columns:
            names = [known.name for known in column.fields]
            said = self.reader.fields[names[0]].remarks if names else [f"not read: {column.why_unused}"]
            if column.is_shown:
                rows.append((shortened(column.heading, 60), " ".join(names), "; ".join(said)))
        return rows

    def as_result(self, advice: dict[str, Any], limit: int) -> Result:
        facts = given(wsId=self.ws_id) | self.totals | given(also_creates=dict(self.also_created), notes=self.notes)
        mapping = Table(("column", "field", "note"), self.mapping[:300], "mapping")

        def build(count: int) -> Result:
            unlisted = self.counts["bad"] - count
            more = given(more=unlisted and f"{unlisted:,} more bad rows: import again with a file to save them in")
            bad = Table(("line", "problem"), self.bad_rows[:count], "bad_rows")
            return Result(facts | self.findings | advice | more, [mapping, bad])

        return build(largest_that_fits(len(self.bad_rows), build, limit))
