"""Knows a file's row again although it has no id, so that it is never made twice."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from permitwork.core.plans.steps import ROW_WITHOUT_ID
from permitwork.core.system import Connector, Wanted

if TYPE_CHECKING:
    from permitwork.store.database import Store


class EarlierImports:
    """Reads the journal once for each subject, so it does not see what is stored after that."""

    def __init__(self, store: "Store", connector: Connector) -> None:
        self._store = store
        self._connector = connector
        self._made: dict[str, dict[str, str]] = {}

    async def made_from(self, subject: str, drafts: Collection[str]) -> dict[str, str]:
        """The records that these drafts made in other plans and that still exist, by the drafts' refs."""
        if not any(draft.startswith(ROW_WITHOUT_ID) for draft in drafts):
            return {}
        if subject not in self._made:
            key = self._connector.connection.key
            self._made[subject] = await self._store.read(lambda tx: tx.plans.records_made(key, subject, ROW_WITHOUT_ID))
        made = {draft: self._made[subject][draft] for draft in drafts if draft in self._made[subject]}
        existing = await self._connector.read(subject, list(made.values()), Wanted()) if made else {}
        return {draft: ref for draft, ref in made.items() if ref in existing}
