"""Shows an agent its own part of the audit trail."""

import json
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime

from permitwork.core.call import Call
from permitwork.core.callers.grants import Scope
from permitwork.core.errors import quoted
from permitwork.core.records.text import shortened
from permitwork.core.results import Result, Table, given, largest_that_fits
from permitwork.store.rows import AuditEntry, AuditSearch

_COLUMNS = ("at", "operation", "planId", "subject", "record", "state", "decided", "detail")
_OUTSIDE_DETAIL = ("by", "how", "digest", "address", "changes")


async def search_result(call: Call, search: AuditSearch, limit: int, offset: int) -> Result:
    own = replace(search, caller=None if Scope.ADMIN in call.grants.scopes and call.grants.is_remote else call.caller)
    total, entries = await call.store.read(lambda tx: (tx.audit.count(own), tx.audit.search(own, limit, offset)))
    # The policy may have been tightened since. The trail knows no object names, so any listing of a field hides it.
    hidden = {name.rpartition(".")[2] for name in call.runtime.policy.hidden_fields}
    rows = [described(entry, hidden) for entry in entries]
    has_archive = await call.store.read(lambda tx: tx.audit.has_archive())
    archived = has_archive and "older months are not searched; an operator can use permitwork audit"
    off = not call.settings.audit_enabled and "AUDIT_ENABLED is false, so new plans are not recorded"

    def build(shown: int) -> Result:
        more = offset + shown < total and f"offset={offset + shown}"
        facts = {"total": total, "shown": shown, "more": more} | given(note=off, archived=archived)
        return Result(facts, [Table(_COLUMNS, rows[:shown])])

    return build(largest_that_fits(len(rows), build, call.settings.max_result_chars))


def time_of(entry: AuditEntry) -> str:
    return datetime.fromtimestamp(entry.at_ms / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def described(entry: AuditEntry, hidden: Collection[str] = ()) -> tuple[str, ...]:
    """An entry's cells, without the changes to the `hidden` fields."""
    detail = json.loads(entry.detail)
    decided = f"{detail['by']} via {detail['how']}" if "by" in detail else ""
    changes = [
        f"{name}: {quoted(before, 200)} → {quoted(after, 200)}"
        for name, before, after in detail.get("changes", ())
        if name.rpartition(".")[2] not in hidden
    ]
    others = [f"{name}: {value}" for name, value in detail.items() if name not in _OUTSIDE_DETAIL]
    text = shortened("; ".join(changes + others), 1500)
    return time_of(entry), entry.operation, entry.plan_id, entry.subject, entry.record, entry.state, decided, text
