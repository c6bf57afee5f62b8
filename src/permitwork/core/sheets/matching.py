"""Decides for each row whether it makes a record, changes one, or is there already."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from permitwork.core.errors import Failure, printable, quoted
from permitwork.core.plans.comparing import holds
from permitwork.core.plans.imported import EarlierImports
from permitwork.core.plans.steps import DRAFT_PREFIX, ROW_WITHOUT_ID, Change, Step
from permitwork.core.records.record import Record
from permitwork.core.records.text import displayed
from permitwork.core.records.values import Value
from permitwork.core.sheets.cells import Row
from permitwork.core.sheets.converting import RowReader
from permitwork.core.sheets.originals import Original, essence, is_worn_copy
from permitwork.core.sheets.table import BadRow, Table, Values
from permitwork.core.system import Wanted
from permitwork.core.working_sets.edits import Edit
from permitwork.core.working_sets.merging import merge, step_for

_OR_EMPTY_THE_MARKS = "or empty its _original cell to write the row as it is"


@dataclass(slots=True)
class Entry:
    """A row on its way to a step. One that ends with neither a step nor a problem changes nothing."""

    row: Row
    values: Values = field(default_factory=dict)  # Only what the row asks to store, and its id.
    original: Original | None = None
    step: Step | None = None
    problem: str | None = None
    remark: str | None = None


class Matcher:
    """Takes a file's rows in order, some hundreds at a time."""

    def __init__(self, table: Table, reader: RowReader, earlier: EarlierImports) -> None:
        self._table = table
        self._shape = table.shape
        self._reader = reader
        self._earlier = earlier
        self._firsts: dict[str, tuple[int, str]] = {}  # By key or ref: the line that had it first, and what it held.
        self._copies: Counter[str] = Counter()
        self._claimed: set[str] = set()  # The records that stand for rows without an id.

    async def match(self, entries: Sequence[Entry]) -> None:
        by_identity: dict[tuple[str, ...], list[Entry]] = {}
        for entry in entries:
            if not entry.problem:
                by_identity.setdefault(self._table.identity(entry.values), []).append(entry)
        for names, group in by_identity.items():
            await (self._match_by_id(names, group) if names else self._match_by_content(group))
        refusals = await self._table.vet([entry.step for entry in entries if entry.step])
        for entry in entries:
            if refusal := refusals.get(entry.step.ref if entry.step else ""):
                entry.step, entry.problem = None, refusal

    def _is_unedited(self, entry: Entry) -> bool:
        return entry.original is not None and not self._edited(entry, entry.original)

    def _edited(self, entry: Entry, original: Original) -> Values:
        return {
            name: value
            for name, value in entry.values.items()
            if (value is not None or original.covers(name))
            if not original.held(name, self._shape.fields[name].kind, value)
        }

    async def _match_by_id(self, names: tuple[str, ...], entries: list[Entry]) -> None:
        keys = {tuple(entry.values[name] for name in names) for entry in entries}
        wanted = Wanted({name for entry in entries for name in entry.values})
        found: dict[str, list[Record]] = {}
        for record in await self._table.find(names, keys, wanted):
            found.setdefault(self._key(names, record.values), []).append(record)
        for entry in entries:
            key = self._key(names, entry.values)
            records = found.get(key, [])
            try:
                self._check_identity(entry, names, records)
                if not self._is_unedited(entry) and not self._repeats(entry, records[0].ref if records else key):
                    entry.step = self._update(entry, records[0], names) if records else self._create(entry)
            except BadRow as bad:
                entry.problem = str(bad)

    def _check_identity(self, entry: Entry, names: tuple[str, ...], records: list[Record]) -> None:
        if len(records) > 1:
            lacking = " and ".join(name for name in self._shape.keys if name not in names) or "its exact id"
            raise BadRow(f"it fits {len(records)} records: give {lacking}")
        if entry.original and not self._edited(entry, entry.original).keys().isdisjoint(names):
            raise BadRow(f"its id is not the one that was exported: put that back, {_OR_EMPTY_THE_MARKS}")
        if entry.original and not records:
            raise BadRow(f"the record that was exported is not here: leave it out, {_OR_EMPTY_THE_MARKS}")

    def _repeats(self, entry: Entry, key: str) -> bool:
        content = self._digest(entry.values)
        line, first_content = self._firsts.setdefault(key, (entry.row.line, content))
        if first_content != content:
            raise BadRow(f"it has the id of line {line}, with other values")
        if line != entry.row.line:
            entry.remark = "repeat an earlier row with its id, so are that one record"
        return line != entry.row.line

    def _update(self, entry: Entry, record: Record, identity: tuple[str, ...]) -> Step | None:
        asked = self._edited(entry, entry.original) if entry.original else entry.values
        edits = {}
        for name, value in asked.items():
            kind = self._shape.fields[name].kind
            stored = displayed(kind, record.values.get(name))
            if name in identity or essence(kind, value) == essence(kind, stored):
                continue
            if entry.original and entry.original.covers(name):
                if not entry.original.held(name, kind, stored):
                    raise BadRow(f"{name} was edited here, but has become {quoted(stored, 40)} since the export")
                if is_worn_copy(kind, value, stored):
                    entry.remark = "have cells that only lost their zeros or seconds in a spreadsheet, which are kept"
                    continue
            edits[name] = value
        if edits and record.locked:
            raise BadRow(f"{printable(record.label)} cannot be changed: {record.locked}")
        change = self._merged(Change(op="update"), record, edits)
        return None if change.is_empty else step_for(self._table.subject, self._shape, record, change)

    def _create(self, entry: Entry, ref: str | None = None) -> Step:
        line = entry.row.line
        step = Step(subject=self._table.subject, op="create", ref=ref or f"{DRAFT_PREFIX}line-{line}")
        self._merged(step, None, self._table.complete(entry.values))
        step.label = f"{'/'.join(map(str, step.keys.values()))} (line {line})" if ref is None else f"line {line}"
        return step

    def _merged(self, change: Change, record: Record | None, values: Values) -> Change:
        self._reader.check_writable(values)
        try:
            merge(change, self._shape, record, Edit(values))
        except Failure as failure:
            raise BadRow(f"{failure.problem}: {failure.remedy}") from None
        return change

    async def _match_by_content(self, entries: list[Entry]) -> None:
        """The third copy of a row stands for the third such record, so a file can be loaded again, or grow."""
        drafts: dict[str, Entry] = {}
        for entry in entries:
            content = self._digest(entry.values)
            self._copies[content] += 1
            if self._copies[content] > 1:
                entry.remark = "repeat an earlier row in every column read, and are kept as records of their own"
            try:
                if entry.original:
                    raise BadRow(f"its id is missing: put that back, {_OR_EMPTY_THE_MARKS}")
                entry.step = self._create(entry, f"{ROW_WITHOUT_ID}{content}-{self._copies[content]}")
                drafts[entry.step.ref] = entry
            except BadRow as bad:
                entry.problem = str(bad)
        await self._drop_imported(drafts)
        await self._drop_existing([entry for entry in drafts.values() if entry.step])

    async def _drop_imported(self, drafts: Mapping[str, Entry]) -> None:
        """Knows a record again even if it has been worked on since."""
        made = await self._table.made_from(drafts)
        if made is None:
            steps = {draft: entry.step for draft, entry in drafts.items() if entry.step}
            records = await self._earlier.made_from(self._table.subject, list(steps.values()))
            made = {draft: record.ref for draft, record in records.items()}
            for draft in (draft for draft in records if not holds(steps[draft], records[draft].values)):
                drafts[draft].remark = "were imported before, as records that now hold other values and are left so"
        for draft, ref in made.items():
            drafts[draft].step = None
            self._claimed.add(ref)

    async def _drop_existing(self, entries: list[Entry]) -> None:
        steps = [entry.step for entry in entries if entry.step]
        records = await self._table.lookalikes(steps) if steps else []
        if records is None and len(entries) > 1:
            await self._drop_existing(entries[: len(entries) // 2])
            await self._drop_existing(entries[len(entries) // 2 :])
        elif records is None:
            entries[0].step, entries[0].problem = None, "too many records resemble it to tell if it is new: give an id"
        else:
            self._claim_twins(entries, records)

    def _claim_twins(self, entries: list[Entry], records: list[Record]) -> None:
        by_fields: dict[tuple[str, ...], list[Entry]] = {}
        for entry in entries:
            names = (name for name in entry.values if self._shape.fields[name].readable)
            by_fields.setdefault(tuple(name for name in names if name != self._shape.status_field), []).append(entry)
        for fields in sorted(by_fields, key=len, reverse=True):  # A fuller row has the better claim.
            free: dict[str, list[str]] = {}
            for record in records:
                if record.ref not in self._claimed:
                    free.setdefault(self._joined(fields, record.values), []).append(record.ref)
            for entry in by_fields[fields]:
                if twins := free.get(self._joined(fields, entry.values)):
                    self._claimed.add(twins.pop())
                    entry.step, entry.remark = None, "have no id and equal an existing record, so are taken to be it"

    def _key(self, names: Iterable[str], values: Mapping[str, Value]) -> str:
        return self._joined(names, values).casefold()

    def _joined(self, names: Iterable[str], values: Mapping[str, Value]) -> str:
        return "\0".join(f"{name}={essence(self._shape.fields[name].kind, values.get(name))}" for name in names)

    def _digest(self, values: Values) -> str:
        joined = self._joined(sorted(values), values)
        return hashlib.blake2s(joined.encode(errors="replace"), digest_size=10).hexdigest()
