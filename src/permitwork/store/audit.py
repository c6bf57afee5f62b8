"""Queries on the audit trail."""

from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, delete, func, insert, or_, select, update

from permitwork.store.queries import Queries, as_values, select_as
from permitwork.store.rows import AuditEntry, AuditSearch
from permitwork.store.tables import audit_entries, audit_head

_entry = audit_entries.c
_READ_AT_ONCE = 1000


class Audit(Queries):
    def head(self) -> tuple[int, str]:
        """The last entry's number and hash."""
        seq, head_hash = self._db.execute(select(audit_head.c.seq, audit_head.c.hash)).one()
        return seq, head_hash

    def append(self, entries: Sequence[AuditEntry]) -> None:
        self._db.execute(insert(audit_entries), [as_values(entry) for entry in entries])
        self._db.execute(update(audit_head).values(seq=entries[-1].seq, hash=entries[-1].hash))

    def search(self, search: AuditSearch, limit: int, offset: int = 0) -> list[AuditEntry]:
        """Newest first."""
        query = select_as(AuditEntry, audit_entries).where(*self._conditions(search)).order_by(_entry.seq.desc())
        return [AuditEntry(*row) for row in self._db.execute(query.limit(limit).offset(min(offset, 2**62)))]

    def count(self, search: AuditSearch) -> int:
        return self._db.scalar(select(func.count()).select_from(audit_entries).where(*self._conditions(search))) or 0

    def in_order(self, search: AuditSearch, *, newest_first: bool = False) -> Iterator[AuditEntry]:
        """A page at a time, so that no statement stays open between pages."""
        query = select_as(AuditEntry, audit_entries).where(*self._conditions(search)).limit(_READ_AT_ONCE)
        page = query = query.order_by(_entry.seq.desc() if newest_first else _entry.seq)
        while entries := [AuditEntry(*row) for row in self._db.execute(page)]:
            yield from entries
            page = query.where(_entry.seq < entries[-1].seq if newest_first else _entry.seq > entries[-1].seq)

    def has_archive(self) -> bool:
        """Whether the oldest entries have left the store."""
        first = select(func.min(_entry.seq)).scalar_subquery()
        return bool(self._db.scalar(select(func.coalesce(first, audit_head.c.seq + 1) > 1)))

    def remove_through(self, seq: int) -> None:
        self._db.execute(delete(audit_entries).where(_entry.seq <= seq))

    def _conditions(self, search: AuditSearch) -> list[ColumnElement[bool]]:
        exact = ("caller", "system", "subject", "ws_id", "plan_id", "operation")
        conditions = [_entry[name] == value for name in exact if (value := getattr(search, name)) is not None]
        if search.from_ms is not None:
            conditions.append(_entry.at_ms >= search.from_ms)
        if search.to_ms is not None:
            conditions.append(_entry.at_ms <= search.to_ms)
        if text := search.text:
            searched = (_entry.record, _entry.detail, _entry.caller, _entry.subject, _entry.plan_id, _entry.state)
            lowered = func.lower if text.isascii() else self.lowered  # The first is quicker.
            conditions.append(or_(*(lowered(column).contains(text.lower(), autoescape=True) for column in searched)))
        return conditions
