"""The KPIs, each with its formula, its inputs and what it left out."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from permitwork.core.call import Call
from permitwork.core.errors import Failure, quoted
from permitwork.core.kpis.counting import AGES, AssetFigures, Counts, Work
from permitwork.core.kpis.jobs import History
from permitwork.core.kpis.request import KpiArguments, KpiSettings

_TYPES_NAMED = 8


@dataclass
class Kpi:
    name: str
    title: str
    unit: str
    formula: str
    value: float | None
    inputs: Mapping[str, float]
    left_out: Mapping[str, int] = field(default_factory=dict)
    why_undefined: str = ""

    def __post_init__(self) -> None:
        self.value = _rounded(self.value)
        self.inputs = {name: round(value, 2) for name, value in self.inputs.items()}
        self.left_out = {reason: count for reason, count in self.left_out.items() if count}


class AssetLine(NamedTuple):
    asset: str
    failures: int
    cost: float | None
    downtime_hours: float | None
    mtbf_hours: float | None


@dataclass
class Figures:
    history: History
    counts: Counts
    kpis: list[Kpi]
    worst: dict[str, list[AssetLine]]  # By the field that ranks them.

    @property
    def backlog(self) -> dict[str, int]:
        return {age: self.counts.backlog[age] for age in AGES} | dict(self.counts.backlog)


async def figures_for(call: Call, system: str, args: KpiArguments) -> Figures:
    if args.since and args.until and args.since > args.until:
        raise Failure("bad_arguments", "since is after until", "swap them")
    read_history = call.runtime.systems[system].work_history
    if read_history is None:
        raise Failure("no_work_orders", f"{system} holds no work orders", "choose another system")
    history = await read_history(call, args)
    counts = Counts(call.runtime.load(KpiSettings), history.now, args.since, args.until)
    counts.left_out["downtime"].update(history.downtime_left_out)
    for day in history.covers:
        counts.cover(day)
    async for jobs in history.jobs:
        for job in jobs:
            counts.add(job)
    return Figures(history, counts, [*_reliability(counts), *_workload(counts)], _worst(counts, args.top))


def _reliability(counts: Counts) -> list[Kpi]:
    assets = [asset for asset in counts.assets.values() if asset.jobs]
    failures = sum(len(asset.failures) for asset in assets)
    downtime = sum(asset.downtime or 0 for asset in assets)
    exposure = {"assets with a job": len(assets), "period hours": counts.hours, "downtime hours": downtime}
    possible = len(assets) * counts.hours
    uptime = possible - downtime if downtime <= possible else None
    no_downtime = "no job records downtime"
    too_much = "the downtime is longer than the period" if uptime is None else ""
    return [
        Kpi(
            "mtbf",
            "MTBF",
            "hours",
            "(assets x period hours - downtime) / failures",
            _ratio(uptime, failures),
            exposure | {"failures": failures},
            counts.left_out["mtbf"],
            too_much or "no failures",
        ),
        Kpi(
            "mttr",
            "MTTR",
            "hours",
            "repair hours / finished reactive jobs; a repair lasts its recorded duration, or else from start to finish",
            _ratio(counts.repair_hours, counts.repairs),
            {"repair hours": counts.repair_hours, "repairs": counts.repairs},
            counts.left_out["mttr"],
            "no finished reactive job has a repair time",
        ),
        Kpi(
            "downtime",
            "Downtime",
            "hours",
            "sum of downtime; of jobs on one asset at one instant, the longest",
            downtime if counts.with_downtime else None,
            {"jobs with downtime": counts.with_downtime},
            counts.left_out["downtime"],
            no_downtime,
        ),
        Kpi(
            "availability",
            "Availability",
            "%",
            "1 - downtime / (assets x period hours)",
            _ratio(uptime, possible / 100) if counts.with_downtime else None,
            exposure,
            counts.left_out["downtime"],
            too_much or no_downtime,
        ),
    ]


def _workload(counts: Counts) -> list[Kpi]:
    kinds = counts.kinds
    reactive, preventive = kinds[Work.REACTIVE], kinds[Work.PREVENTIVE]
    named = counts.other_types.most_common(_TYPES_NAMED)
    other = {f"type {quoted(name, 40)}" if name else "no type": count for name, count in named}
    other["further types"] = kinds[Work.OTHER] - sum(count for _, count in named)
    return [
        Kpi(
            "pm_compliance",
            "PM compliance",
            "%",
            "preventive jobs finished by their due date + grace days / those finished or past it",
            _ratio(counts.pm_on_time, counts.pm_due / 100),
            {"on time": counts.pm_on_time, "due": counts.pm_due, "grace days": counts.settings.grace_days},
            counts.left_out["pm_compliance"],
            "no preventive job with a due date is finished or past it",
        ),
        Kpi(
            "reactive_share",
            "Reactive share",
            "%",
            "reactive jobs / (reactive + preventive jobs)",
            _ratio(reactive, (reactive + preventive) / 100),
            {"reactive": reactive, "preventive": preventive},
            other,
            "no job has a type in KPI_REACTIVE_TYPES or KPI_PREVENTIVE_TYPES",
        ),
        Kpi(
            "backlog",
            "Backlog",
            "jobs",
            "jobs open now, whatever the period, by days since they were reported",
            counts.backlog.total(),
            {age: counts.backlog[age] for age in AGES} | counts.backlog,
        ),
    ]


def _worst(counts: Counts, top: int) -> dict[str, list[AssetLine]]:
    hours = counts.hours
    lines = [_line(name, asset, hours) for name, asset in sorted(counts.assets.items())]
    return {
        by: heapq.nlargest(top, (line for line in lines if getattr(line, by)), key=lambda line: getattr(line, by))
        for by in ("failures", "cost", "downtime_hours")
    }


def _line(name: str, asset: AssetFigures, hours: float) -> AssetLine:
    uptime = hours - (asset.downtime or 0)
    mtbf = _ratio(uptime if uptime >= 0 else None, len(asset.failures))
    return AssetLine(name, len(asset.failures), _rounded(asset.cost), _rounded(asset.downtime), _rounded(mtbf))


def _ratio(part: float | None, whole: float) -> float | None:
    return part / whole if whole and part is not None else None


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 2)
