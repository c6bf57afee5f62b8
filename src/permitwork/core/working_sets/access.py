"""Finds a caller's working set, and the record that an agent means within it."""

import secrets
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from permitwork.core.call import Call
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.steps import DRAFT_PREFIX
from permitwork.core.records.record import Record
from permitwork.core.system import Connector
from permitwork.store.rows import LoadedRow, WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

_RECORD = TypeAdapter(Record)


def new_working_set(call: Call, connector: Connector, subject: str) -> WorkingSet:
    return WorkingSet(f"ws_{secrets.token_hex(5)}", call.caller, connector.connection.key, subject, time.time())


def owned(tx: "Transaction", call: Call, ws_id: str) -> WorkingSet:
    if working_set := tx.working_sets.get(ws_id.strip(), call.caller):
        return working_set
    remedy = "it was removed, or expired with nothing staged: run the query again for a new wsId"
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
            tx.working_sets.update(working_set.id, touched_at=time.time())
            return working_set, tx.working_sets.rows(working_set.id)

        return cls(call, *await call.store.note(load))

    def ref_of(self, rest_id: str) -> str:
        text = rest_id.strip()
        if text == "active":
            if self.working_set.active is None:
                raise Failure("no_active_record", "no record is active", "give a row number such as #1")
            return self.working_set.active
        if text.startswith("#") and text[1:].isdecimal() and len(text) < 10:
            if not 1 <= int(text[1:]) <= len(self.rows):
                remedy = f"it has {len(self.rows)} rows loaded: ws_load with next=true reads more"
                raise Failure("row_not_found", f"the working set has no row {text}", remedy)
            return self.rows[int(text[1:]) - 1].ref
        return text if text.startswith(DRAFT_PREFIX) else self.connector.ref_of(text)

    def row_of(self, rest_id: str) -> LoadedRow:
        ref = self.ref_of(rest_id)
        if row := next((row for row in self.rows if row.ref == ref), None):
            return row
        problem = f"{quoted(rest_id, 60)} is not among the loaded rows"
        raise Failure("row_not_found", problem, "give a row number such as #1")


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
