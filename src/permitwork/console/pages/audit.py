"""The audit trail, newest first, with a search."""

import json
from datetime import date, datetime, time
from typing import get_args

from starlette.responses import Response

from permitwork.console.visit import Section, Visit, page
from permitwork.core.audit.trail import Operation
from permitwork.core.errors import Failure, quoted
from permitwork.store.rows import AuditSearch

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
    store = visit.console.store
    pager = visit.pager(await store.read(lambda tx: tx.audit.count(search)), _ENTRIES_A_PAGE)
    entries = await store.read(lambda tx: tx.audit.search(search, pager.size, pager.start))
    detailed = [(entry, json.loads(entry.detail)) for entry in entries]
    archived = await store.read(lambda tx: tx.audit.has_archive())
    return visit.render("audit.html", entries=detailed, pager=pager, operations=get_args(Operation), archived=archived)


def _milliseconds(day: str, at: time) -> int | None:
    """In this machine's time zone, in which the page shows times too."""
    try:
        return int(datetime.combine(date.fromisoformat(day), at).timestamp() * 1000) if day else None
    except (ValueError, OverflowError, OSError):
        raise Failure("bad_date", f"{quoted(day, 40)} is not a date", "write it as 2027-01-31") from None


AUDIT = Section([audit], "Audit", "/audit")
