"""The audit trail as files for other programs."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from permitwork.core.audit.reading import time_of
from permitwork.core.sheets.formulas import inert
from permitwork.store.rows import AuditEntry

_COLUMNS = (
    *("seq", "at", "atMs", "operation", "caller", "system", "subject"),
    *("wsId", "planId", "record", "state", "detail", "hash"),
)


def write_json_lines(entries: Iterable[AuditEntry], output: TextIO) -> None:
    """Exact, so that the chain can be checked from the export alone. `detail` stays the text that was hashed."""
    for entry in entries:
        output.write(json.dumps(dict(zip(_COLUMNS, _cells(entry), strict=True)), separators=(",", ":")) + "\n")


def write_csv(entries: Iterable[AuditEntry], output: TextIO) -> None:
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for entry in entries:
        writer.writerow(inert(cell) if isinstance(cell, str) else cell for cell in _cells(entry))


def _cells(entry: AuditEntry) -> tuple[str | int, ...]:
    return (
        *(entry.seq, time_of(entry), entry.at_ms, entry.operation, entry.caller, entry.system, entry.subject),
        *(entry.ws_id, entry.plan_id, entry.record, entry.state, entry.detail, entry.hash),
    )
