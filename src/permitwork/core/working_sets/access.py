"""Finds a caller's working set, and the record that an agent means within it."""

import re
import secrets
import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from permitwork.core.call import Call
from permitwork.core.errors import Failure, printable, quoted
from permitwork.core.plans.steps import DRAFT_PREFIX
from permitwork.core.records.record import Record
from permitwork.core.system import Connector
from permitwork.store.rows import LoadedRow, WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

_RECORD = TypeAdapter(Record)
_SPAN = re.compile(r"#?(\d{1,9})(?: ?- ?#?(\d{1,9}))?", re.ASCII)
_ROW_NUMBERS = re.compile(rf"(?=#){_SPAN.pattern}(?:, ?{_SPAN.pattern}){{0,999}}", re.ASCII)


def new_working_set(call: Call, connector: Connector, subject: str) -> WorkingSet:
    return WorkingSet(f"ws_{secrets.token_hex(5)}", call.caller, connector.connection.key, subject, time.time())


def owned(tx: "Transaction", call: Call, ws_id: str) -> WorkingSet:
    if working_set := tx.working_sets.get(ws_id.strip(), call.caller):
        return working_set
    remedy = "it was removed, or expired unused: run the query again for a new wsId"
    raise Failure("ws_not_found", f"there is no working set {quoted(ws_id, 40)}", remedy)


class Opened:
    """A working set with its rows and the connector that it belongs to."""

    def __init__(self, call: Call, working_set: WorkingSet, rows: list[LoadedRow]) -> None:
        self.working_set = working_set
        self.rows = rows
        self.connector = call.connector_for(working_set.connection)
        if working_set.query or rows:  # Otherwise its subject may be no structure, as with a script.
            self.connector.policy.check_structure(working_set.subject)

    @classmethod
    async def by_id(cls, call: Call, ws_id: str) -> "Opened":
        def load(tx: "Transaction") -> tuple[WorkingSet, list[LoadedRow]]:
            working_set = owned(tx, call, ws_id)
            return working_set, tx.working_sets.rows(working_set.id)

        working_set, rows = await call.store.read(load)
        now = time.time()
        await call.note(lambda tx: tx.working_sets.update(working_set.id, touched_at=now))
        return cls(call, working_set, rows)

    def ref_of(self, rest_id: str) -> str:
        text = rest_id.strip()
        if text == "active":
            if self.working_set.active is None:
                raise Failure("no_active_record", "no record is active", "give a row number such as #1")
            return self.working_set.active
        if text.startswith("#") and text[1:].isdecimal() and len(text) < 10:
            if not 1 <= int(text[1:]) <= len(self.rows):
                remedy = f"it has {len(self.rows)} rows loaded: read more of the query, or give the record's id"
                raise Failure("row_not_found", f"the working set has no row {text}", remedy)
            return self.rows[int(text[1:]) - 1].ref
        return text if text.startswith(DRAFT_PREFIX) else self._loaded_as(text) or self.connector.ref_of(text)

    def refs_of(self, rest_id: str) -> list[str]:
        """Also takes several row numbers: `#1-10,#14`."""
        if not _ROW_NUMBERS.fullmatch(rest_id.strip()):
            return [self.ref_of(rest_id)]
        spans = [(int(first), int(last or first)) for first, last in _SPAN.findall(rest_id)]
        if any(first > last for first, last in spans):
            raise Failure("row_not_found", f"{quoted(rest_id, 60)} runs backwards", "write it like #1-10")
        numbers = (number for first, last in spans for number in range(first, last + 1))
        return list(dict.fromkeys(self.ref_of(f"#{number}") for number in numbers))

    def _loaded_as(self, text: str) -> str | None:
        """A bare number that is only a loaded row's key may be another record's id, so it is not settled here."""
        by_id = self._rows_by_name.get(("id", text), [])
        meant = {row.ref: row for row in (*by_id, *self._rows_by_name.get(("label", text.lower()), ()))}
        if len(meant) > 1 and text not in meant:
            raise ambiguous(text, [f"#{row.number} ({row.record['label']})" for row in meant.values()])
        return text if text in meant else next(iter(meant), None) if by_id or not text.isdecimal() else None

    @cached_property
    def _rows_by_name(self) -> dict[tuple[str, str | None], list[LoadedRow]]:
        index: dict[tuple[str, str | None], list[LoadedRow]] = {}
        for row in self.rows:
            ids = [("id", name) for name in {row.ref, row.record.get("unique_id")}]
            for key in (*ids, *(("label", name) for name in _short_names(row.record["label"]))):
                index.setdefault(key, []).append(row)
        return index

    def row_of(self, rest_id: str) -> LoadedRow:
        ref = self.ref_of(rest_id)
        if row := next((row for row in self.rows if row.ref == ref), None):
            return row
        problem = f"{quoted(rest_id, 60)} is not among the loaded rows"
        raise Failure("row_not_found", problem, "give a row number such as #1")


def is_called(label: str, text: str) -> bool:
    return text.lower() in _short_names(label)


def _short_names(label: str) -> set[str]:
    """`1001/BEDFORD` also answers to `1001`."""
    return {label.lower(), label.lower().partition("/")[0]} - {""}


def ambiguous(text: str, choices: Sequence[str]) -> Failure:
    problem = f"{quoted(text, 60)} could mean {printable(' or '.join(choices[:6]))}"
    return Failure("ambiguous_record", problem, "give one of those as restId")


def record_of(row: LoadedRow) -> Record:
    return _RECORD.validate_python(row.record)


def numbered(known: Sequence[LoadedRow], records: Sequence[Record], first_position: int | None) -> list[LoadedRow]:
    """A record keeps its number for the life of the working set, so that `#3` never comes to mean another."""
    numbers = {row.ref: row.number for row in known}
    return [
        LoadedRow(
            number=numbers.setdefault(record.ref, len(numbers) + 1),
            ref=record.ref,
            stamp=record.stamp,
            record=to_jsonable_python(record),
            position=None if first_position is None else first_position + index,
        )
        for index, record in enumerate(records)
    ]
