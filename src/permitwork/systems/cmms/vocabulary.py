"""The CMMS's own values, and how the words in other plants' history map onto them."""

import re
from collections.abc import Sequence
from typing import Literal, get_args

Status = Literal["open", "assigned", "in_progress", "on_hold", "completed", "closed", "cancelled"]
Priority = Literal["urgent", "high", "medium", "low"]
WorkType = Literal["corrective", "preventive", "inspection"]
Severity = Literal["critical", "warning", "info"]
AlarmState = Literal["active", "acknowledged", "cleared"]
AssetStatus = Literal["running", "stopped", "maintenance"]
Criticality = Literal["A", "B", "C"]
Role = Literal["viewer", "technician", "supervisor"]
TableName = Literal[
    "assets",
    "locations",
    "users",
    "work_orders",
    "alarms",
    "meters",
    "readings",
    "pm_schedules",
    "labour",
    "failure_codes",
]

STATUSES: tuple[str, ...] = get_args(Status)
ACTIVE = STATUSES[:4]
DONE = ("completed", "closed")
PRIORITIES: tuple[str, ...] = get_args(Priority)
SEVERITIES: tuple[str, ...] = get_args(Severity)
CRITICALITIES: tuple[str, ...] = get_args(Criticality)
ROLES: tuple[str, ...] = get_args(Role)
TABLES: tuple[str, ...] = get_args(TableName)

_OTHER_WORDS = {
    "open": "new wappr appr approved requested pending planned wsch waiting backlog todo crtd",
    "assigned": "scheduled sched dispatched released",
    "in_progress": "inprg started active wip ongoing",
    "on_hold": "hold wmatl wpcond paused suspended deferred waitingforparts",
    "completed": "comp complete done finished resolved teco",
    "closed": "close clsd archived histedit",
    "cancelled": "can cancel canceled void rejected",
}
_STAGES = {word: stage for stage, words in _OTHER_WORDS.items() for word in (stage.replace("_", ""), *words.split())}


def stage_of(status: str | None) -> str | None:
    """Where in the life cycle a status lies, if its word is known."""
    return _STAGES.get(re.sub(r"[\s_-]", "", (status or "").lower()))


def rank_of(value: str | None, highest_first: Sequence[str]) -> int:
    """Any other word ranks last."""
    lowered, wanted = [one.lower() for one in highest_first], (value or "").lower()
    return lowered.index(wanted) if wanted in lowered else len(lowered)
