"""One pass over the jobs. It keeps a few numbers for each asset and day, and the moment of each stoppage."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from enum import StrEnum

from permitwork.core.kpis.jobs import Job, Progress
from permitwork.core.kpis.request import KpiSettings

AGES = {"0-7 days": 7, "8-30 days": 30, "31-90 days": 90, "91-365 days": 365, "over 365 days": float("inf")}


class Work(StrEnum):
    REACTIVE = "reactive"
    PREVENTIVE = "preventive"
    OTHER = "other"


@dataclass(slots=True)
class AssetFigures:
    jobs: int = 0
    cost: float | None = None
    failures: set[float] = field(default_factory=set)  # Two parts that fail at one instant stop the asset once.
    stoppages: dict[float, float] = field(default_factory=dict)  # The longest downtime from each instant.

    @property
    def downtime(self) -> float | None:
        return sum(self.stoppages.values()) if self.stoppages else None


class Counts:
    def __init__(self, settings: KpiSettings, now: datetime, since: date | None, until: date | None) -> None:
        self.settings, self.now, self.since, self.until = settings, now, since, until
        self.assets: defaultdict[str, AssetFigures] = defaultdict(AssetFigures)
        self.other_types: Counter[str] = Counter()
        self.backlog: Counter[str] = Counter()
        self.left_out: defaultdict[str, Counter[str]] = defaultdict(Counter)  # By the figure, then the reason.
        self.repairs, self.repair_hours = 0, 0.0
        self.pm_due, self.pm_on_time = 0, 0
        self.with_downtime = 0
        self._days: defaultdict[date, Counter[Work]] = defaultdict(Counter)  # All that the history covers.
        self._undated: Counter[Work] = Counter()
        self._grace = timedelta(days=settings.grace_days)
        self._zone = now.tzinfo
        self._earliest, self._latest = since or date.min, until or date.max

    @property
    def kinds(self) -> Counter[Work]:
        return sum(self._days.values(), self._undated)

    @property
    def months(self) -> dict[str, Counter[Work]]:
        months: dict[str, Counter[Work]] = {}
        for day, kinds in self._days.items():
            if kinds:
                months.setdefault(day.isoformat()[:7], Counter()).update(kinds)
        return months

    @property
    def period(self) -> tuple[date, date] | None:
        """An end that was not given is that of the history. Days to come have no operating hours."""
        first, last = self.since or min(self._days, default=None), self.until or max(self._days, default=None)
        if first is None or last is None:
            return None
        last = min(last, max([self.now.date(), *self._days]))
        return (first, last) if first <= last else None

    @property
    def hours(self) -> float:
        if self.period is None:
            return 0
        start, end = (datetime.combine(day, time(), self.now.tzinfo).timestamp() for day in self.period)
        return (end - start) / 3600 + 24

    def cover(self, day: date) -> None:
        if day not in self._days:
            self._days[day] = Counter()

    def add(self, job: Job) -> None:
        when = job.reported or job.started or job.finished
        day = self._day(when) if when else None
        is_inside = self._is_inside(day) if day else not (self.since or self.until)
        if job.is_task or job.progress is Progress.CANCELLED:
            if is_inside:
                self.left_out["all"]["tasks" if job.is_task else "cancelled"] += 1
                self.left_out["downtime"]["on tasks or cancelled jobs"] += bool(job.downtime_hours)
                self._add_cost(job)  # The money was spent all the same.
            return
        kind = self._kind(job)
        if job.progress is Progress.OPEN:
            self._add_to_backlog(day)
        if kind is Work.PREVENTIVE and (self._is_inside(job.due) if job.due else is_inside):
            self._add_to_compliance(job)
        if is_inside:
            self._add_to_period(job, kind, when, day)
        elif day is None:
            self.left_out["all"]["no date"] += 1

    def _day(self, when: datetime) -> date:
        return when.astimezone(self._zone).date()

    def _is_inside(self, day: date) -> bool:
        return self._earliest <= day <= self._latest

    def _kind(self, job: Job) -> Work:
        work_type = (job.work_type or "").strip().lower()
        if work_type in self.settings.reactive_types:
            return Work.REACTIVE
        if work_type in self.settings.preventive_types or job.is_preventive:
            return Work.PREVENTIVE
        if not work_type and (job.has_failure_code or job.is_preventive is False):
            return Work.REACTIVE
        return Work.OTHER

    def _add_to_period(self, job: Job, kind: Work, when: datetime | None, day: date | None) -> None:
        (self._days[day] if day else self._undated)[kind] += 1
        if kind is Work.OTHER:
            self.other_types[(job.work_type or "").strip().lower()] += 1
        if kind is Work.REACTIVE:
            self._add_repair(job)
        self._add_cost(job)
        if day and job.finished and (finished := self._day(job.finished)) > day:
            self.cover(finished)
        if job.asset and when:
            self._add_to_asset(job, self.assets[job.asset], kind, when.timestamp())
            return
        reason = "no date" if job.asset else "no asset"
        for figure, applies in (("mtbf", kind is Work.REACTIVE), ("downtime", job.downtime_hours is not None)):
            self.left_out[figure][reason] += applies

    def _add_to_asset(self, job: Job, asset: AssetFigures, kind: Work, instant: float) -> None:
        asset.jobs += 1
        if kind is Work.REACTIVE:
            self.left_out["mtbf"]["same asset and instant as another"] += instant in asset.failures
            asset.failures.add(instant)
        if job.downtime_hours is None:
            self.left_out["downtime"]["failures with no downtime recorded"] += kind is Work.REACTIVE
            return
        self.with_downtime += 1
        asset.stoppages[instant] = max(job.downtime_hours, asset.stoppages.get(instant, 0))

    def _add_cost(self, job: Job) -> None:
        if job.asset and job.cost is not None:
            asset = self.assets[job.asset]
            asset.cost = (asset.cost or 0) + job.cost

    def _add_repair(self, job: Job) -> None:
        hours = job.repair_hours
        if hours is None and job.started and job.finished:
            hours = (job.finished.timestamp() - job.started.timestamp()) / 3600
        if job.progress is Progress.OPEN:
            self.left_out["mttr"]["not finished"] += 1
        elif hours is None or hours < 0:
            self.left_out["mttr"]["no repair time" if hours is None else "ends before it starts"] += 1
        else:
            self.repairs += 1
            self.repair_hours += hours

    def _add_to_backlog(self, day: date | None) -> None:
        age = (self.now.date() - day).days if day else None
        self.backlog["undated" if age is None else next(name for name, most in AGES.items() if age <= most)] += 1

    def _add_to_compliance(self, job: Job) -> None:
        left_out, grace = self.left_out["pm_compliance"], self._grace
        if job.due is None:
            left_out["no due date"] += 1
        elif job.progress is Progress.OPEN and self.now.date() - job.due <= grace:
            left_out["not due yet"] += 1
        elif job.progress is Progress.OPEN:
            self.pm_due += 1
        elif job.finished is None:
            left_out["no finish time"] += 1
        else:
            self.pm_due += 1
            self.pm_on_time += self._day(job.finished) - job.due <= grace
