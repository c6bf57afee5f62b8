"""Knows a file's row again although it has no id, so that it is never made twice."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from permitwork.core.plans.steps import ROW_WITHOUT_ID, Step
from permitwork.core.records.record import Record
from permitwork.core.system import Connector, Wanted

if TYPE_CHECKING:
    from permitwork.store.database import Store


class EarlierImports:
    """Reads the journal once for each subject, so it does not see what is stored after that."""

    def __init__(self, store: "Store", connector: Connector) -> None:
        self._store = store
        self._connector = connector
        self._made: dict[str, dict[str, str]] = {}

    async def made_from(self, subject: str, steps: Sequence[Step]) -> dict[str, Record]:
        """The records that such drafts made in other plans and that still exist, by the drafts' refs."""
        drafts = [step for step in steps if step.ref.startswith(ROW_WITHOUT_ID)]
        if drafts and subject not in self._made:
            key = self._connector.connection.key
            self._made[subject] = await self._store.read(lambda tx: tx.plans.records_made(key, subject, ROW_WITHOUT_ID))
        made = {draft.ref: ref for draft in drafts if (ref := self._made[subject].get(draft.ref))}
        records = await self._connector.read(subject, list(made.values()), Wanted.for_steps(drafts)) if made else {}
        return {draft: records[ref] for draft, ref in made.items() if ref in records}
