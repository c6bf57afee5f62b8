"""The CMMS's work orders, as KPIs read them."""

from collections.abc import AsyncIterator, Sequence
from datetime import date, datetime, tzinfo
from typing import Any

from permitwork.core.aggregates.periods import day_of
from permitwork.core.kpis.jobs import History, Job, Progress
from permitwork.core.kpis.request import KpiArguments
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import Kind
from permitwork.store.cmms.plant import Plant
from permitwork.store.cmms.where import AnyOf, Test, Where
from permitwork.systems.cmms.connector import Cmms
from permitwork.systems.cmms.reading import require_visible
from permitwork.systems.cmms.vocabulary import ACTIVE, DONE, STATUSES

_NEEDED = ("asset_id", "stage", "parent_id", "wo_type", "preventive")  # Without these, figures would be wrong.
_TIMES = ("created_at", "started_at", "completed_at")
_USED = ("failure_code", *_TIMES, "due_date", "duration_hours", "downtime_hours", "cost")
_PROGRESS = {
    stage: Progress.OPEN if stage in ACTIVE else Progress.DONE if stage in DONE else Progress.CANCELLED
    for stage in STATUSES
}
_ROWS_AT_ONCE = 2000


async def history(cmms: Cmms, args: KpiArguments) -> History:
    reader = cmms.reader("work_orders")
    require_visible(reader.shape, "status", *_NEEDED)
    where = [reader.where(args.where), _bearing_on(args) if "created_at" in reader.shape.fields else []]
    names = [name if name in reader.shape.fields else None for name in ("id", *_NEEDED, *_USED)]

    async def jobs() -> AsyncIterator[list[Job]]:
        last = ""

        def next_rows(plant: Plant) -> Sequence[Sequence[Any]]:
            return plant.tuples(reader.table, [*where, Test("id", ">", [last])], ["id"], _ROWS_AT_ONCE, 0, names)

        while rows := await cmms.in_plant(next_rows):
            last = rows[-1][0]
            yield list(map(_job, rows))

    is_dated = any(kind in (Kind.DATE, Kind.DATETIME) for kind in reader.kinds_in(args.where).values())
    covers = [] if is_dated else await cmms.in_plant(lambda plant: _end_days(plant, reader.shape, cmms.time_zone))
    is_sample = await cmms.in_plant(lambda plant: plant.is_sample)
    return History("the sample plant" if is_sample else "the CMMS", cmms.now, jobs(), is_sample, covers)


def _bearing_on(period: KpiArguments) -> Where:
    """Leaves out finished work that was neither reported nor due near the period. Two days allow for any zone."""

    def near(name: str) -> Where:
        ends = ((">=", period.since, -2), ("<=", period.until, 2))
        return [Test(name, op, [_shifted(day, days)]) for op, day, days in ends if day]

    return AnyOf([near("created_at"), near("due_date"), Test("created_at", "is null"), Test("stage", "in", ACTIVE)])


def _shifted(day: date, days: int) -> str:
    return date.fromordinal(min(max(day.toordinal() + days, 1), date.max.toordinal())).isoformat()


def _end_days(plant: Plant, shape: Shape, zone: tzinfo) -> list[date]:
    measures = [(function, name) for name in _TIMES if name in shape.fields for function in ("min", "max")]
    _, *times = plant.totals("work_orders", [], [], [("count", ""), *measures])[0]
    return [day_of(Kind.DATETIME, time, zone) for time in times if time]


def _job(row: Sequence[Any]) -> Job:
    _, asset, stage, parent, work_type, is_preventive, failure_code, reported, started, finished, due, *amounts = row
    return Job(
        asset,
        _PROGRESS[stage],
        parent is not None,
        work_type,
        is_preventive,
        bool(failure_code),
        reported and datetime.fromisoformat(reported),
        started and datetime.fromisoformat(started),
        finished and datetime.fromisoformat(finished),
        due and date.fromisoformat(due),
        *amounts,
    )
