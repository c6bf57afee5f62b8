"""Finds the record that a create made, when the system never told us which it is."""

from collections.abc import Sequence

from permitwork.core.plans.comparing import fullest_first, holds, is_wholly_stored, resembles
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.records.record import Record
from permitwork.core.system import Connector, Wanted


async def note_lookalikes(connector: Connector, creates: Sequence[Outcome], taken: set[str]) -> None:
    """Before sending, journals what is there already. `taken` holds the records that other steps made."""
    found = await _lookalikes(connector, creates, taken)
    for outcome in creates if found is not None else ():
        similar = [record for record in found or () if resembles(outcome.step, record)]
        outcome.journal.existing = [record.ref for record in similar if holds(outcome.step, record.values)]
        outcome.journal.survey = len(similar)


async def find_created(connector: Connector, creates: Sequence[Outcome], taken: set[str]) -> set[int]:
    """Journals the ref of each create whose record is found whole. Returns the positions of those that made none."""
    searchable = [outcome for outcome in creates if outcome.journal.existing is not None]
    found = await _lookalikes(connector, searchable, taken)
    if found is None:
        return set()
    candidates = {outcome.position: _new_matches(outcome, found) for outcome in searchable}
    refs = {ref for own in candidates.values() for ref in own}
    wanted = Wanted.for_steps(outcome.step for outcome in searchable)
    records = await connector.read(searchable[0].step.subject, refs, wanted) if refs else {}
    for outcome in sorted(searchable, key=lambda one: fullest_first(one.step)):
        free = (ref for ref in candidates[outcome.position] if ref in records and ref not in taken)
        whole = [ref for ref in free if is_wholly_stored(outcome.step, records[ref])]
        # More records than we asked for means that someone else made one, and we cannot tell which.
        if whole and len(whole) <= _twins_left(outcome, searchable):
            outcome.journal.ref = whole[0]
            taken.add(whole[0])
    left = [record for record in found if record.ref not in taken]
    return {
        outcome.position
        for outcome in searchable
        if taken.issuperset(candidates[outcome.position])
        and sum(resembles(outcome.step, record) for record in left) <= outcome.journal.survey
    }


async def _lookalikes(connector: Connector, creates: Sequence[Outcome], taken: set[str]) -> list[Record] | None:
    if not creates:
        return None
    found = await connector.lookalikes(creates[0].step.subject, [outcome.step for outcome in creates])
    return None if found is None else [record for record in found if record.ref not in taken]


def _new_matches(create: Outcome, found: Sequence[Record]) -> list[str]:
    before = set(create.journal.existing or ())
    return [record.ref for record in found if record.ref not in before and holds(create.step, record.values)]


def _twins_left(create: Outcome, creates: Sequence[Outcome]) -> int:
    unplaced = (other.step for other in creates if other.journal.ref is None)
    return sum((other.fields, other.children) == (create.step.fields, create.step.children) for other in unplaced)
