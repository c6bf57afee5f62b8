"""Queries on the notes that agents keep between calls."""

from sqlalchemy import delete, insert, update

from permitwork.store.queries import Queries, as_values, select_as
from permitwork.store.rows import ContextSession
from permitwork.store.tables import context_sessions

_session = context_sessions.c


class Contexts(Queries):
    def get(self, caller: str, session_id: str) -> ContextSession | None:
        query = select_as(ContextSession, context_sessions).where(_session.caller == caller, _session.id == session_id)
        row = self._db.execute(query).first()
        return ContextSession(*row) if row else None

    def of(self, caller: str) -> list[ContextSession]:
        """The one used last comes first."""
        query = select_as(ContextSession, context_sessions).where(_session.caller == caller)
        return [ContextSession(*row) for row in self._db.execute(query.order_by(_session.touched_at.desc()))]

    def add(self, session: ContextSession) -> None:
        self._db.execute(insert(context_sessions).values(as_values(session)))

    def save(self, session: ContextSession) -> None:
        self._db.execute(update(context_sessions).where(_session.id == session.id).values(as_values(session)))

    def delete(self, session_id: str) -> None:
        self._db.execute(delete(context_sessions).where(_session.id == session_id))

    def delete_expired(self, before: float) -> None:
        self._db.execute(delete(context_sessions).where(_session.touched_at + _session.lifetime < before))
