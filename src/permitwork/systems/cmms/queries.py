"""Any table's rows and totals, and similar past work."""

from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Any

from permitwork.core.aggregates.folding import Tally
from permitwork.core.aggregates.request import Function, TotalsArguments, parse_totals
from permitwork.core.aggregates.result import totals_result
from permitwork.core.call import Call
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.records.text import shortened
from permitwork.core.records.values import Kind
from permitwork.core.results import Result, Table, given
from permitwork.store.cmms.plant import Plant, Row, Stretches
from permitwork.systems.cmms.connector import Cmms
from permitwork.systems.cmms.paging import Listing
from permitwork.systems.cmms.reading import require_visible
from permitwork.systems.cmms.similar import WEIGHTS
from permitwork.systems.cmms.tools.common import cmms_of
from permitwork.systems.cmms.views import table_of
from permitwork.systems.cmms.writes.rules import existing

_LONGEST_CELL = 2000
_SHOWN_OF_PAST_WORK = ("id", "asset_id", "status", "assignee", "completed_at", *WEIGHTS)


async def one_row(cmms: Cmms, shape: Shape, row_id: str, facts: dict[str, Any]) -> Result:
    def read(plant: Plant) -> Result:
        row = existing(plant, shape.object, row_id)
        values = {name: row[name] for name in shape.fields if row[name] is not None}
        return Result({"saved": _short(values)} | facts | given(sample=plant.is_sample))

    return await cmms.in_plant(read)


async def rows(
    call: Call, table: str, text: str | None, select: Sequence[str], order_by: Sequence[str], limit: int, offset: int
) -> Result:
    reader = cmms_of(call).reader(table)
    every_name = [name for name in reader.shape.fields if name != "fingerprint"]
    names = list(dict.fromkeys(["id", *(reader.resolve(name)[0] for name in select or every_name)]))

    def show(plant: Plant, found: list[Row], total: int, next_offset: int | None) -> Result:
        listed = table_of("rows", [_short({name: row[name] for name in names}) for row in found])
        facts = {"total": total, "shown": len(found), "more": next_offset is not None and f"offset={next_offset}"}
        empty = [name for name in names if name not in listed.columns]
        return Result(facts | given(empty_fields=" ".join(empty), sample=plant.is_sample), [listed])

    listing = Listing(reader.table, reader.where(text), reader.ordering(order_by), text, names)
    return await listing.page(call, limit, offset, show)


async def totals(cmms: Cmms, table: str, text: str | None, args: TotalsArguments) -> Result:
    """The database sums by day and by value, and the tally folds those into the groups asked for."""
    reader = cmms.reader(table)

    async def resolve(name: str) -> tuple[str, Field]:
        return reader.resolve(name)

    asked, where = await parse_totals(args, resolve), reader.where(text)
    groups = [
        Stretches(one.name, _midnights(cmms.time_zone)) if one.period and one.field.kind is Kind.DATETIME else one.name
        for one in asked.groups
    ]
    functions = {Function.AVG: Function.SUM}
    measures = [("count", "")]
    for one in asked.measures:
        measures += [(str(functions.get(one.function, one.function)), one.name), ("count", one.name)]

    def fold(plant: Plant) -> Result:
        tally = Tally(asked, cmms.time_zone)
        for row in plant.totals(reader.table, where, groups, measures):
            records, *measured = row[len(groups) :]
            tally.records += records
            key = tuple(map(tally.key_part, asked.groups, row))
            for running, value, count in zip(tally.running(key), measured[::2], measured[1::2], strict=True):
                running.add(value, count)
        result = totals_result(tally, cmms.settings.max_result_chars)
        result.facts |= given(sample=plant.is_sample)
        return result

    return await cmms.in_plant(fold)


@cache
def _midnights(zone: tzinfo) -> list[str]:
    """The UTC times at which a day begins there or in UTC, in any season of any year. No day changes between two."""
    days = (datetime(year, month, 1, tzinfo=zone) for year in range(1970, 2070) for month in range(1, 13))
    return list({"00:00:00", *(day.astimezone(UTC).time().isoformat() for day in days)})


async def similar_work(cmms: Cmms, text: str, asset_id: str | None, limit: int) -> Result:
    shape = await cmms.shape("work_orders")
    require_visible(shape, *["asset_id"] if asset_id else ())
    searched = [name for name in WEIGHTS if name in shape.fields]
    shown = ["match", "times", *(name for name in _SHOWN_OF_PAST_WORK if name in shape.fields)]
    most_read = cmms.settings.max_scan_rows

    def find(plant: Plant) -> Result:
        if asset_id:
            existing(plant, "assets", asset_id)
        found, size = cmms.past_work.find(plant, searched, text, asset_id, limit, most_read)
        table: Table = table_of("rows", [_short({name: row[name] for name in shown}, 200) for row in found])
        note = size >= most_read and "only the work orders written last were searched: give asset_id to go further back"
        return Result({"searched": size, "shown": len(found)} | given(note=note, sample=plant.is_sample), [table])

    return await cmms.in_plant(find)


def _short(row: Row, longest: int = _LONGEST_CELL) -> Row:
    return {name: shortened(value, longest) if isinstance(value, str) else value for name, value in row.items()}
