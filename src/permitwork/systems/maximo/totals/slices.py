"""Maximo cannot group by month or week, but it can total each one as a range of dates."""

import asyncio
from datetime import date, datetime, time, tzinfo
from itertools import islice
from typing import NamedTuple

from permitwork.core.aggregates.periods import day_of
from permitwork.core.aggregates.request import Group
from permitwork.core.filters.tree import Condition, Filter, Op, all_of
from permitwork.core.records.values import Kind
from permitwork.systems.maximo.api.replies import Listing, listing
from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.query.selection import Selection
from permitwork.systems.maximo.query.where import Clause, as_params

_MOST_PERIODS = 400
_ROWS_WORTH_A_REQUEST = 100  # With fewer in the average period, reading them asks less of Maximo.


class Slice(NamedTuple):
    tree: Filter
    label: str | None


async def by_period(
    maximo: Maximo, selection: Selection, filled: Clause, group: Group, zone: tzinfo
) -> list[Slice] | None:
    """One slice for each period, and one for rows with no date. None where it is cheaper to read the rows."""
    assert group.period is not None
    name, kind, period = group.name, group.field.kind, group.period

    async def end(sign: str) -> Listing:
        params = {"oslc.select": name, "oslc.orderBy": sign + name, "oslc.pageSize": "1", "collectioncount": "1"}
        return listing(await maximo.reader.get(f"os/{selection.structure.lower()}", as_params(filled) | params))

    def bound(op: Op, day: date) -> Condition:
        start = day if kind is Kind.DATE else datetime.combine(day, time(), zone)
        return Condition(name, op, (start.isoformat(),))

    ends = await asyncio.gather(end("+"), end("-"))
    if not all(page.members and page.members[0].get(name) for page in ends):
        return None
    first, last = (day_of(kind, page.members[0][name], zone) for page in ends)
    starts = [first, *islice(period.starts(first, last), _MOST_PERIODS)]
    if len(starts) > min(_MOST_PERIODS, (ends[0].total or 0) // _ROWS_WORTH_A_REQUEST):
        return None
    ranges = zip(starts, [*starts[1:], date.fromordinal(min(last.toordinal() + 1, date.max.toordinal()))], strict=True)
    slices = [Slice(all_of(bound(Op.GE, start), bound(Op.LT, stop)), period.label(start)) for start, stop in ranges]
    return [*slices, Slice(Condition(name, Op.NULL), None)]
