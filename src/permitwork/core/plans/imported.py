"""Knows a file's row again although it has no id, so that it is never made twice."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from permitwork.core.plans.outcomes import Outcome
from permitwork.core.plans.steps import ROW_WITHOUT_ID, Step
from permitwork.core.records.record import Record
from permitwork.core.system import Connector, Wanted
from permitwork.store.rows import Plan

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction


class EarlierImports:
    def __init__(self, store: "Store", connector: Connector) -> None:
        self._store = store
        self._connector = connector

    async def made_from(self, subject: str, steps: Sequence[Step]) -> dict[str, Record]:
        """The records that such drafts made in other plans and that still exist, by the drafts' refs."""
        drafts = {step.ref: step for step in steps if step.ref.startswith(ROW_WITHOUT_ID)}
        if not drafts:
            return {}
        key = self._connector.connection.key
        made = await self._store.read(lambda tx: tx.imported_rows.records_of(key, subject, list(drafts)))
        wanted = Wanted.for_steps(drafts.values())
        records = await self._connector.read(subject, list(made.values()), wanted) if made else {}
        return {draft: records[ref] for draft, ref in made.items() if ref in records}


def remember_imported(tx: "Transaction", plan: Plan, outcomes: Sequence[Outcome]) -> None:
    rows = (outcome for outcome in outcomes if outcome.step.ref.startswith(ROW_WITHOUT_ID))
    made = ((row.step.subject, row.step.ref, row.journal.ref) for row in rows if row.journal.ref)
    tx.imported_rows.keep(plan.connection, made)
