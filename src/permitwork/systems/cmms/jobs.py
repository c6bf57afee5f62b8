"""The CMMS's work orders, as KPIs read them."""

from collections.abc import AsyncIterator
from datetime import date, datetime

from permitwork.core.kpis.jobs import History, Job, Progress
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import Kind
from permitwork.store.cmms.plant import Plant, Row
from permitwork.systems.cmms.connector import Cmms
from permitwork.systems.cmms.reading import require_visible
from permitwork.systems.cmms.vocabulary import ACTIVE, DONE

_NEEDED = (
    "asset_id",
    "status",
    "stage",
    "parent_id",
    "wo_type",
    "preventive",
)  # Without these, figures would be wrong.
_TIMES = ("created_at", "started_at", "completed_at")
_USED = (*_TIMES, "failure_code", "due_date", "duration_hours", "downtime_hours", "cost")
_PROGRESS = dict.fromkeys(ACTIVE, Progress.OPEN) | dict.fromkeys(DONE, Progress.DONE)


async def history(cmms: Cmms, where: str | None) -> History:
    reader = cmms.reader("work_orders")
    require_visible(reader.shape, *_NEEDED)
    condition, names = reader.where(where), [name for name in (*_NEEDED, *_USED) if name in reader.shape.fields]

    async def jobs() -> AsyncIterator[list[Job]]:
        async for rows in cmms.scan(reader.table, condition, names):
            yield [_job(row) for row in rows]

    is_dated = any(kind in (Kind.DATE, Kind.DATETIME) for kind in reader.kinds_in(where).values())
    covers = [] if is_dated else await cmms.in_plant(lambda plant: _first_and_last_days(plant, reader.shape))
    is_sample = await cmms.in_plant(lambda plant: plant.is_sample)
    return History("the sample plant" if is_sample else "the CMMS", cmms.now, jobs(), is_sample, covers)


def _first_and_last_days(plant: Plant, shape: Shape) -> list[date]:
    measures = [(function, name) for name in _TIMES if name in shape.fields for function in ("min", "max")]
    _, *times = plant.totals("work_orders", [], [], [("count", ""), *measures])[0]
    return [date.fromisoformat(time[:10]) for time in times if time]


def _job(row: Row) -> Job:
    get = row.get
    return Job(
        asset=row["asset_id"],
        progress=_PROGRESS.get(row["stage"], Progress.CANCELLED),
        is_task=row["parent_id"] is not None,
        work_type=row["wo_type"],
        is_preventive=row["preventive"],
        has_failure_code=bool(get("failure_code")),
        reported=_time(get("created_at")),
        started=_time(get("started_at")),
        finished=_time(get("completed_at")),
        due=date.fromisoformat(due) if (due := get("due_date")) else None,
        repair_hours=get("duration_hours"),
        downtime_hours=get("downtime_hours"),
        cost=get("cost"),
    )


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
