"""Queries on plans, their journal, and the processes that can run them."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, func, insert, select, true, update

from permitwork.store.queries import Queries, as_values, select_as, upsert
from permitwork.store.rows import PERSONAL, Json, Plan, PlanState, PlanStep, StepState
from permitwork.store.tables import imported_rows, plan_steps, plans, workers, working_sets


class Plans(Queries):
    def add(self, plan: Plan, parts: Iterable[Sequence[Json]]) -> None:
        self._db.execute(insert(plans), as_values(plan))
        positions = itertools.count()
        for part in filter(None, parts):
            rows = [{"plan_id": plan.id, **as_values(PlanStep(next(positions), step))} for step in part]
            self._db.execute(insert(plan_steps), rows)

    def get(self, plan_id: str) -> Plan | None:
        return next(iter(self._where(plans.c.id == plan_id)), None)

    def with_open_key(self, open_key: str) -> Plan | None:
        return next(iter(self._where(plans.c.open_key == open_key)), None)

    def newest(
        self, states: Collection[PlanState] = tuple(PlanState), limit: int | None = None, caller: str | None = None
    ) -> list[Plan]:
        in_state = plans.c.state.in_(states)
        return self._where(in_state if caller is None else in_state & (plans.c.caller == caller), limit)

    def _where(self, condition: ColumnElement[bool], limit: int | None = None) -> list[Plan]:
        query = select_as(Plan, plans).where(condition).order_by(plans.c.created_at.desc()).limit(limit)
        return [Plan(*row) for row in self._db.execute(query)]

    def change(self, seen: Plan, **values: Any) -> bool:
        """Updates the plan only if its state and lease holder are still as seen. Of several racers, one wins."""
        unchanged = (plans.c.state == seen.state) & plans.c.lease_owner.is_not_distinct_from(seen.lease_owner)
        if not self._db.execute(update(plans).where(plans.c.id == seen.id, unchanged).values(values)).rowcount:
            return False
        for name, value in values.items():
            setattr(seen, name, value)
        return True

    def steps(
        self, plan_id: str, span: range | None, states: Collection[StepState] | None, limit: int | None
    ) -> list[PlanStep]:
        query = select_as(PlanStep, plan_steps).where(plan_steps.c.plan_id == plan_id).order_by(plan_steps.c.position)
        if span is not None:
            query = query.where(plan_steps.c.position.between(span.start, span.stop - 1))
        if states is not None:
            query = query.where(plan_steps.c.state.in_(states))
        return [PlanStep(*row) for row in self._db.execute(query.limit(limit))]

    def remove_finished(self, connections: Collection[str], before: float, limit: int) -> None:
        is_old = (plans.c.created_at < before) & (plans.c.finished_at < before)
        old = select(plans.c.id).where(plans.c.connection.in_(connections), is_old).limit(limit)
        if ids := list(self._db.scalars(old)):
            self._db.execute(update(working_sets).where(working_sets.c.plan_id.in_(ids)).values(plan_id=None))
            self._db.execute(delete(plans).where(plans.c.id.in_(ids)))

    def records_made_beside(self, plan: Plan, subject: str) -> set[str]:
        """What other plans, which had not ended when this one was made, are known to have created."""
        step, journal = self._searchable(plan_steps.c.step), self._searchable(plan_steps.c.journal)
        record = func.coalesce(journal["ref"].as_string(), journal["reply", "ref"].as_string())
        overlaps = plans.c.finished_at.is_(None) | (plans.c.finished_at >= plan.created_at)
        others = select(plans.c.id).where(plans.c.connection == plan.connection, plans.c.id != plan.id, overlaps)
        creates = (step["op"].as_string() == "create") & (step["subject"].as_string() == subject)
        query = select(record).where(plan_steps.c.plan_id.in_(others), creates, record.is_not(None))
        return set(self._db.scalars(query))

    def count_steps(self, plan_id: str) -> dict[StepState, int]:
        query = select(plan_steps.c.state, func.count()).where(plan_steps.c.plan_id == plan_id)
        return {StepState(state): count for state, count in self._db.execute(query.group_by(plan_steps.c.state))}

    def journal(self, plan_id: str, steps: Sequence[PlanStep]) -> None:
        if steps:
            this_step = (plan_steps.c.plan_id == plan_id) & (plan_steps.c.position == bindparam("at"))
            rows = [{"at": step.position, "state": step.state, "journal": step.journal} for step in steps]
            self._db.execute(update(plan_steps).where(this_step), rows)


class ImportedRows(Queries):
    def keep(self, connection: str, made: Iterable[tuple[str, str, str]]) -> None:
        """Each is a subject, a draft and the record that it became."""
        rows = [{"connection": connection, "subject": of, "draft": draft, "record": ref} for of, draft, ref in made]
        if rows:
            self._db.execute(upsert(imported_rows), rows)

    def records_of(self, connection: str, subject: str, drafts: Collection[str]) -> dict[str, str]:
        row = imported_rows.c
        known = (row.connection == connection) & (row.subject == subject) & row.draft.in_(drafts)
        return {draft: record for draft, record in self._db.execute(select(row.draft, row.record).where(known))}  # noqa: C416


class Workers(Queries):
    def announce(self, worker_id: str, connection: str, credential: str, now: float) -> None:
        row = {"id": worker_id, "connection": connection, "credential": credential, "seen_at": now}
        self._db.execute(upsert(workers), row)

    def retire(self, worker_id: str) -> None:
        self._db.execute(delete(workers).where(workers.c.id == worker_id))

    def forget_silent(self, before: float) -> None:
        self._db.execute(delete(workers).where(workers.c.seen_at < before))

    def any_for(self, plan: Plan, since: float) -> bool:
        """A worker can run plans under its own credential, and under those that callers have stored."""
        able = workers.c.connection == plan.connection
        able &= true() if plan.credential.startswith(PERSONAL) else workers.c.credential == plan.credential
        return self._db.execute(select(workers.c.id).where(able, workers.c.seen_at >= since)).first() is not None
