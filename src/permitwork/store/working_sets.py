"""Queries on working sets, their loaded rows and their staged steps."""

from collections.abc import Collection, Sequence
from typing import Any

from pydantic_core import to_json
from sqlalchemy import delete, exists, func, insert, select, update

from permitwork.store.queries import Queries, as_values, select_as, upsert
from permitwork.store.rows import Json, LoadedRow, WorkingSet
from permitwork.store.tables import loaded_rows, staged_steps, working_sets

_INSERT_SET = insert(working_sets)
_SAVE_ROWS = upsert(loaded_rows)


class WorkingSets(Queries):
    def add(self, working_set: WorkingSet) -> None:
        self._db.execute(_INSERT_SET, as_values(working_set))

    def get(self, ws_id: str, caller: str) -> WorkingSet | None:
        owned = (working_sets.c.id == ws_id) & (working_sets.c.caller == caller)
        row = self._db.execute(select_as(WorkingSet, working_sets).where(owned)).first()
        return WorkingSet(*row) if row else None

    def latest_query(self, caller: str, connection: str, subject: str) -> str | None:
        sets = working_sets.c
        own = (sets.caller == caller) & (sets.connection == connection) & (sets.subject == subject)
        has_rows = exists().where((loaded_rows.c.ws_id == sets.id) & loaded_rows.c.position.is_not(None))
        newest = select(sets.id).where(own, has_rows).order_by(sets.touched_at.desc()).limit(1)
        ws_id: str | None = self._db.scalar(newest)
        return ws_id

    def update(self, ws_id: str, **values: Any) -> None:
        self._db.execute(update(working_sets).where(working_sets.c.id == ws_id).values(values))

    def remove(self, ws_id: str) -> None:
        self._db.execute(delete(working_sets).where(working_sets.c.id == ws_id))

    def remove_idle(self, before: float) -> None:
        has_staged = exists().where(staged_steps.c.ws_id == working_sets.c.id)
        self._db.execute(delete(working_sets).where(working_sets.c.touched_at < before, ~has_staged))

    def remove_abandoned(self, connections: Collection[str], before: float) -> None:
        """With what they hold staged."""
        sets = working_sets.c
        abandoned = sets.connection.in_(connections) & (sets.touched_at < before) & sets.plan_id.is_(None)
        self._db.execute(delete(working_sets).where(abandoned))

    def of_plan(self, plan_id: str) -> list[str]:
        return list(self._db.scalars(select(working_sets.c.id).where(working_sets.c.plan_id == plan_id)))

    def rows(self, ws_id: str) -> list[LoadedRow]:
        query = select_as(LoadedRow, loaded_rows).where(loaded_rows.c.ws_id == ws_id).order_by(loaded_rows.c.number)
        return [LoadedRow(*row) for row in self._db.execute(query)]

    def save_rows(self, ws_id: str, rows: Sequence[LoadedRow]) -> None:
        if rows:
            self._db.execute(_SAVE_ROWS, [{"ws_id": ws_id, **as_values(row)} for row in rows])

    def restart_reading(self, ws_id: str) -> None:
        self._db.execute(update(loaded_rows).where(loaded_rows.c.ws_id == ws_id).values(position=None))

    def staged(self, ws_id: str, span: range | None = None) -> list[Json]:
        query = select(staged_steps.c.step).where(staged_steps.c.ws_id == ws_id).order_by(staged_steps.c.position)
        if span is not None:
            query = query.where(staged_steps.c.position.between(span.start, span.stop - 1))
        return list(self._db.scalars(query))

    def has_lines(self, ws_id: str) -> bool:
        """Whether a staged step may depend on another."""
        step = self._searchable(staged_steps.c.step)
        in_line = (step["op"].as_string() == "action") | step["sequence"].as_string().is_not(None)
        return bool(self._db.scalar(select(exists().where(staged_steps.c.ws_id == ws_id, in_line))))

    def count_staged(self, ws_id: str) -> int:
        return self._db.scalar(select(func.count()).where(staged_steps.c.ws_id == ws_id)) or 0

    def clear_staged(self, ws_id: str) -> None:
        self._db.execute(delete(staged_steps).where(staged_steps.c.ws_id == ws_id))

    def amend_staged(self, ws_id: str, old: Sequence[Json], new: Sequence[Json]) -> None:
        """`old` is all that is staged now. Only the differences are written."""
        kept = [to_json(one) == to_json(other) for one, other in zip(old, new, strict=False)]  # 1 == True in Python.
        differing = (position for position in range(len(new)) if position >= len(kept) or not kept[position])
        if rows := [{"ws_id": ws_id, "position": position, "step": new[position]} for position in differing]:
            self._db.execute(upsert(staged_steps), rows)
        if len(new) < len(old):
            beyond = (staged_steps.c.ws_id == ws_id) & (staged_steps.c.position >= len(new))
            self._db.execute(delete(staged_steps).where(beyond))

    def append_staged(self, ws_id: str, steps: Sequence[Json]) -> None:
        if steps:
            last = self._db.scalar(select(func.max(staged_steps.c.position)).where(staged_steps.c.ws_id == ws_id))
            numbered = enumerate(steps, 0 if last is None else last + 1)
            rows = [{"ws_id": ws_id, "position": position, "step": step} for position, step in numbered]
            self._db.execute(insert(staged_steps), rows)
