"""Finds the record that a create made, when the system never told us which it is."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from permitwork.core.plans.comparing import fullest_first, has_keys, holds, is_wholly_stored, resembles
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.records.record import Record
from permitwork.core.system import Connector, Wanted
from permitwork.store.rows import Plan

if TYPE_CHECKING:
    from permitwork.store.database import Store


class CreateFinder:
    """Each method takes creates of one subject."""

    def __init__(self, store: "Store", connector: Connector, plan: Plan) -> None:
        self._store = store
        self._connector = connector
        self._plan = plan
        self.taken: set[str] = set()  # The records that this plan is known to have made.

    async def note_what_exists(self, creates: Sequence[Outcome]) -> None:
        """Before sending, so that any process can tell our records from older ones."""
        unnamed = [outcome for outcome in creates if not outcome.step.keys_are_whole]
        found, _ = await asyncio.gather(self._lookalikes(creates), self._note_newest(unnamed))
        for outcome in creates if found is not None else ():
            similar = [record for record in found or () if resembles(outcome.step, record)]
            outcome.journal.existing = [record.ref for record in similar if holds(outcome.step, record.values)]
            outcome.journal.survey = len(similar)

    async def find(self, creates: Sequence[Outcome]) -> set[int]:
        """Journals the ref of each create whose record is found whole. Gives the positions of those that made none."""
        searchable = [outcome for outcome in creates if outcome.journal.existing is not None]
        found = await self._lookalikes(searchable)
        if found is None:
            return set()
        subject = searchable[0].step.subject
        of_other_plans = await self._made_by_other_plans(subject)
        candidates = {outcome.position: _new_matches(outcome, found, of_other_plans) for outcome in searchable}
        refs = {ref for own in candidates.values() for ref in own}
        wanted = Wanted.for_steps(outcome.step for outcome in searchable)
        records = await self._connector.read(subject, refs, wanted) if refs else {}
        for outcome in sorted(searchable, key=lambda one: fullest_first(one.step)):
            free = (ref for ref in candidates[outcome.position] if ref in records and ref not in self.taken)
            whole = [ref for ref in free if is_wholly_stored(outcome.step, records[ref])]
            # More records than we asked for means that someone else made one, and we cannot tell which.
            if whole and len(whole) <= _twins_left(outcome, searchable):
                outcome.journal.ref = whole[0]
                self.taken.add(whole[0])
        left = [record for record in found if record.ref not in self.taken]
        unseen = [
            outcome
            for outcome in searchable
            if outcome.journal.ref is None
            and self.taken.issuperset(candidates[outcome.position])
            and sum(resembles(outcome.step, record) for record in left) <= outcome.journal.survey
        ]
        return {outcome.position for outcome in unseen} - await self._perhaps_reworded(unseen)

    async def _perhaps_reworded(self, unseen: Sequence[Outcome]) -> set[int]:
        """A search by values misses our record once they are rewritten. So any new one without a maker may be ours."""
        numbered = [(outcome, outcome.journal.newest) for outcome in unseen if outcome.journal.newest is not None]
        if not numbered:
            return set()
        subject = unseen[0].step.subject
        new = await self._connector.made_after(subject, min(newest for _, newest in numbered))
        accounted_for = self.taken | await self._made_by_other_plans(subject)
        strays = [record for record in new or () if record.ref not in accounted_for]
        return {one.position for one, _ in numbered if new is None or any(has_keys(one.step, r) for r in strays)}

    async def _note_newest(self, creates: Sequence[Outcome]) -> None:
        newest = await self._connector.newest_number(creates[0].step.subject) if creates else None
        for outcome in creates:
            outcome.journal.newest = newest

    async def _lookalikes(self, creates: Sequence[Outcome]) -> list[Record] | None:
        if not creates:
            return None
        found = await self._connector.lookalikes(creates[0].step.subject, [outcome.step for outcome in creates])
        return None if found is None else [record for record in found if record.ref not in self.taken]

    async def _made_by_other_plans(self, subject: str) -> set[str]:
        return await self._store.read(lambda tx: tx.plans.records_made_beside(self._plan, subject))


def _new_matches(create: Outcome, found: Sequence[Record], of_other_plans: set[str]) -> list[str]:
    before = set(create.journal.existing or ())
    new = (record for record in found if record.ref not in before and record.ref not in of_other_plans)
    return [record.ref for record in new if holds(create.step, record.values)]


def _twins_left(create: Outcome, creates: Sequence[Outcome]) -> int:
    unplaced = (other.step for other in creates if other.journal.ref is None)
    return sum((other.fields, other.children) == (create.step.fields, create.step.children) for other in unplaced)
