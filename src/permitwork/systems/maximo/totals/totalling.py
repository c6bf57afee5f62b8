"""Chooses how a total is worked out."""

import time
from datetime import UTC

from permitwork.core.aggregates.folding import Tally
from permitwork.core.aggregates.request import TotalsArguments, parse_totals
from permitwork.core.filters.evaluate import predicate
from permitwork.core.filters.parse import parse_filter
from permitwork.core.records.shapes import Field
from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import Selection
from permitwork.systems.maximo.totals.grouping import CannotGroup, Grouping


async def total(maximo: Maximo, structure: str, where: str | None, args: TotalsArguments) -> Tally:
    selection = await Selection.of(maximo.dictionary, structure)
    criteria = Criteria(selection, maximo.policy, takes_offsets=maximo.reader.takes_offsets)
    criteria.limit_to_allowed_sites()
    await criteria.filter_by(parse_filter(where, maximo.settings), time.time())

    async def resolve(name: str) -> tuple[str, Field]:
        spelt, field = await criteria.selection.add_path(name.removeprefix("rel."))
        criteria.fields[spelt] = field
        return spelt, field

    totals = await parse_totals(args, resolve)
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
