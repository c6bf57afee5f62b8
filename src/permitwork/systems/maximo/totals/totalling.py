"""Chooses how a total is worked out."""

from datetime import UTC

from permitwork.core.aggregates.folding import Tally
from permitwork.core.aggregates.request import TotalsArguments, parse_totals
from permitwork.core.filters.evaluate import predicate
from permitwork.systems.maximo.actions.finding import criteria_for
from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import Selection
from permitwork.systems.maximo.totals.grouping import CannotGroup, Grouping


async def total(maximo: Maximo, structure: str, where: str | None, args: TotalsArguments) -> Tally:
    criteria = await criteria_for(maximo, await Selection.of(maximo.dictionary, structure), where)
    totals = await parse_totals(args, criteria.resolve)
    zone = await maximo.zone() if totals.needs_zone else UTC
    try:
        return await Grouping(maximo, criteria, Tally(totals, zone)).run()
    except CannotGroup:
        return await _from_rows(maximo, criteria, Tally(totals, zone))


async def _from_rows(maximo: Maximo, criteria: Criteria, tally: Tally) -> Tally:
    # Where Maximo filters exactly, the filter still decides which related rows count.
    is_settled = criteria.remote().exact and not criteria.selection.branches
    matches = (lambda _: True) if is_settled else predicate(criteria.tree, criteria.kinds)
    async for records in maximo.reader.stream(criteria):
        for record in records:
            tally.add(record, matches)
    return tally
