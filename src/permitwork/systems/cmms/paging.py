"""Pages that do not shift when rows come and go between them."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from permitwork.core.call import Call
from permitwork.core.results import Result, largest_that_fits
from permitwork.store.cmms.database import Plants
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.where import Where, after
from permitwork.systems.cmms.tools.common import cmms_of

Show = Callable[[Plant, list[Row], int, int | None], Result]
"""Given the rows of a page, the total, and the offset of the next page if there is one."""


@dataclass(frozen=True)
class Listing:
    table: str
    where: Where
    order: Sequence[str]
    asked: object  # The filter as it was given: `where` may differ from call to call, by the clock.
    names: Collection[str] | None = None

    async def page(self, call: Call, limit: int, offset: int, show: Show) -> Result:
        """An offset that this caller was given goes on after the row where that page ended."""
        cmms, ordered_by = cmms_of(call), [rule.removeprefix("-") for rule in self.order]
        names = self.names and list(dict.fromkeys([*self.names, *ordered_by]))

        def bookmark(plant: Plant, position: int) -> str:
            listing = (call.caller, plant.name, self.table, self.asked, self.order, position)
            return hashlib.sha256(repr(listing).encode()).hexdigest()

        def read(plants: Plants) -> tuple[Result, tuple[str, list[object]] | None]:
            plant = plants.served
            total = plant.count(self.table, self.where)
            last = plants.bookmark(bookmark(plant, offset)) if offset else None
            rest, skipped = ([self.where, after(self.order, last)], 0) if last else (self.where, offset)
            rows = plant.rows(self.table, rest, self.order, limit + 1, skipped, names) if total else []

            def build(shown: int) -> Result:
                return show(plant, rows[:shown], total, offset + shown if shown < len(rows) else None)

            shown = largest_that_fits(min(len(rows), limit), build, call.settings.max_result_chars)
            if not 0 < shown < len(rows):
                return build(shown), None
            return build(shown), (bookmark(plant, offset + shown), [rows[shown - 1][name] for name in ordered_by])

        result, end = await cmms.in_plants(read)
        if end:
            await cmms.database.note(lambda plants: plants.set_bookmark(*end))
        return result
