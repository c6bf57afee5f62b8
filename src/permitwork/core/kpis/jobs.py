"""A work order in the terms that KPIs need."""

from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import Enum, auto


class Progress(Enum):
    OPEN = auto()
    DONE = auto()
    CANCELLED = auto()


@dataclass(slots=True)
class Job:
    """Times carry their zone. None means not recorded, which is not zero."""

    asset: str | None
    progress: Progress
    is_task: bool = False
    work_type: str | None = None
    is_preventive: bool | None = None  # Where the system says so apart from the work type.
    has_failure_code: bool = False
    reported: datetime | None = None
    started: datetime | None = None
    finished: datetime | None = None
    due: date | None = None
    repair_hours: float | None = None
    downtime_hours: float | None = None
    cost: float | None = None


@dataclass
class History:
    source: str  # For a heading.
    now: datetime  # In the zone in which days begin and end.
    jobs: AsyncIterator[list[Job]]  # May hold more than the period needs.
    is_sample: bool = False
    # Days that the history is known to cover, so that one asset's first and last failures do not bound its period.
    covers: Sequence[date] = ()
    downtime_left_out: Mapping[str, int] = field(default_factory=dict)  # What belongs to no job, by the reason.
