"""The audit trail, newest first, with a search. Archived months follow the store's."""

import json
from datetime import date, datetime, time
from itertools import islice
from typing import TYPE_CHECKING, get_args

from starlette.responses import Response

from permitwork.console.visit import Section, Visit, page
from permitwork.core.audit.retention import whole_trail
from permitwork.core.audit.trail import Operation
from permitwork.core.errors import Failure, quoted
from permitwork.store.rows import AuditEntry, AuditSearch

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

_ENTRIES_A_PAGE = 50


@page("/audit")
async def audit(visit: Visit) -> Response:
    search = AuditSearch(
        caller=visit.viewer.only_audit_of,
        text=visit.asked("q") or None,
        plan_id=visit.asked("plan") or None,
        operation=visit.asked("operation") or None,
        from_ms=_milliseconds(visit.asked("from"), time.min),
        to_ms=_milliseconds(visit.asked("to"), time.max),
    )
    archive, skipped = visit.console.archive, (visit.page_number - 1) * _ENTRIES_A_PAGE
    wanted = _ENTRIES_A_PAGE + 1  # One more shows whether there is another page.

    def read(tx: "Transaction") -> tuple[list[AuditEntry], bool]:
        entries = tx.audit.search(search, wanted, skipped)
        if len(entries) == wanted or not tx.audit.has_archive():
            return entries, False
        if archive is None or not archive.files():
            return entries, True
        return list(islice(whole_trail(tx, archive, search, newest_first=True), skipped, skipped + wanted)), False

    entries, lacks_archive = await visit.console.store.read(read)
    return visit.render(
        "audit.html",
        entries=[(entry, json.loads(entry.detail)) for entry in entries[:_ENTRIES_A_PAGE]],
        has_older=len(entries) == wanted,
        lacks_archive=lacks_archive,
        operations=get_args(Operation),
    )


def _milliseconds(day: str, at: time) -> int | None:
    """In this machine's time zone, in which the page shows times too."""
    try:
        return int(datetime.combine(date.fromisoformat(day), at).timestamp() * 1000) if day else None
    except (ValueError, OverflowError, OSError):
        raise Failure("bad_date", f"{quoted(day, 40)} is not a date", "write it as 2027-01-31") from None


AUDIT = Section([audit], "Audit", "/audit")
