"""Streams work orders, each with the downtime that was reported on it."""

import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterable
from datetime import datetime, tzinfo

from permitwork.core.errors import Failure
from permitwork.core.filters.parse import parse_filter
from permitwork.core.kpis.jobs import History, Job, Progress
from permitwork.core.kpis.request import KpiArguments
from permitwork.core.records.values import Kind, Value, moment
from permitwork.systems.maximo.actions.finding import criteria_for, selecting, structure_for
from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.metadata.objects import is_refusal
from permitwork.systems.maximo.query.selection import Selection

Values = dict[str, Value]

_OUTAGES = "MXAPIASSETSTATUS"
_NEEDED = ("wonum", "siteid", "assetnum", "worktype", "istask", "status_maxvalue", "reportdate")
_COSTS = ("actlabcost", "actmatcost", "acttoolcost", "actservcost")
_USED = ("pmnum", "problemcode", "actstart", "actfinish", "targcompdate", *_COSTS)
_PROGRESS = dict.fromkeys(("COMP", "CLOSE", "HISTEDIT"), Progress.DONE) | {"CAN": Progress.CANCELLED}


async def history(maximo: Maximo, args: KpiArguments) -> History:
    selection = await selecting(maximo, await structure_for(maximo, "WORKORDER"), _USED)
    selection.add_all(_NEEDED)
    criteria = await criteria_for(maximo, selection, args.where)
    is_dated = Kind.DATETIME in criteria.kinds.values()
    await criteria.filter_by(parse_filter(_period(args, selection), maximo.settings), time.time())
    zone, unplaced = await maximo.zone(), Counter[str]()
    downtime = await _downtime(maximo, unplaced)

    async def jobs() -> AsyncIterator[list[Job]]:
        async for records in maximo.reader.stream(criteria):
            rows = (record.values for record in criteria.narrow(records))
            yield [_job(row, zone, downtime.get((row["siteid"], row["wonum"]))) for row in rows]

    now = datetime.now(zone)
    return History("Maximo", now, jobs(), covers=[] if is_dated else [now.date()], downtime_left_out=unplaced)


def _is_unavailable(failure: Failure) -> bool:
    return is_refusal(failure) or failure.code in ("unknown_structure", "unknown_field", "policy_denied")


def _period(args: KpiArguments, selection: Selection) -> str | None:
    """Spares old history. Open work counts whatever its age, and a PM by when it was due."""
    if args.since is None or not {"historyflag", "targcompdate"} <= selection.shape.fields.keys():
        return None
    return f"historyflag = false or reportdate >= '{args.since}' or targcompdate >= '{args.since}'"


async def _downtime(maximo: Maximo, unplaced: Counter[str]) -> dict[tuple[Value, Value], float]:
    """By site and work order. A work order's own `downtime` is only a flag."""
    hours: defaultdict[tuple[Value, Value], float] = defaultdict(float)
    try:
        selection = await Selection.of(maximo.dictionary, _OUTAGES)
        selection.add_all(["siteid", "wonum"])
        criteria = await criteria_for(maximo, selection, "downtime > 0")
        async for records in maximo.reader.stream(criteria):
            for outage in (record.values for record in criteria.narrow(records)):
                hours[outage["siteid"], outage["wonum"]] += _total([outage["downtime"]]) or 0
                unplaced["outages with no work order"] += not outage["wonum"]
    except Failure as failure:
        if not _is_unavailable(failure):
            raise
        unplaced[f"unreadable {_OUTAGES}"] = 1
        return {}
    return hours


def _job(row: Values, zone: tzinfo, downtime: float | None) -> Job:
    def time_of(name: str) -> datetime | None:
        return moment(str(row[name]), zone).astimezone(zone) if row.get(name) else None

    due = time_of("targcompdate")
    return Job(
        asset=f"{row['siteid']}/{row['assetnum']}" if row["assetnum"] else None,
        progress=_PROGRESS.get(str(row["status_maxvalue"]), Progress.OPEN),
        is_task=bool(row["istask"]),
        work_type=str(row["worktype"] or ""),
        is_preventive=True if row.get("pmnum") else None,
        has_failure_code=bool(row.get("problemcode")),
        reported=time_of("reportdate"),
        started=time_of("actstart"),
        finished=time_of("actfinish"),
        due=due.date() if due else None,
        downtime_hours=downtime,
        cost=_total(map(row.get, _COSTS)),
    )


def _total(values: Iterable[Value]) -> float | None:
    numbers = [float(value) for value in values if value is not None]
    return sum(numbers) if numbers else None
