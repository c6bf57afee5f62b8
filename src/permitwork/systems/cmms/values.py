"""Values as the CMMS stores them, and the columns that follow from the others."""

import re
from datetime import UTC, datetime, tzinfo

from permitwork.core.errors import Failure, quoted
from permitwork.core.records.values import EXPECTED, Kind, Value, moment, parse
from permitwork.store.cmms.plant import Row
from permitwork.systems.cmms.vocabulary import ACTIVE, CRITICALITIES, PRIORITIES, SEVERITIES, rank_of, stage_of

UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")

_LAST_SECOND = int(datetime.max.replace(tzinfo=UTC).timestamp())
_LARGEST_NUMBER = 1e15


def timestamp(when: datetime) -> str:
    return when.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def stored(name: str, kind: Kind, value: Value, zone: tzinfo = UTC) -> Value:
    """`zone` is for a time without an offset. One that has been staged or bound has its offset."""
    try:
        parsed = parse(kind, value, zone)
        if parsed is not None and kind is Kind.DATETIME:
            return timestamp(moment(str(parsed), UTC))
    except (ValueError, OverflowError):
        raise Failure("invalid", f"{name} cannot be {quoted(value, 40)}", f"give {EXPECTED[kind]}") from None
    if isinstance(parsed, str) and UNSTORABLE.search(parsed):
        raise Failure("invalid", f"{name} holds a NUL character, or half of a surrogate pair", "remove it")
    if isinstance(parsed, int | float) and abs(parsed) >= _LARGEST_NUMBER:
        raise Failure("invalid", f"{name} is too large", "give a number of at most 15 digits")
    return parsed


def hours_between(start: str | None, end: str | None) -> float | None:
    return (moment(end, UTC) - moment(start, UTC)).total_seconds() / 3600 if start and end else None


def derived(table: str, row: Row) -> Row:
    """A sort key is a list's whole order in one column, so that one index serves it. Its first digit is the rank."""
    get = row.get
    tail = f"{len(row['id']):03}{row['id']}"  # Puts 9999 before 10000.
    match table:
        case "assets":
            return {"sort_key": f"{rank_of(get('criticality'), CRITICALITIES)}{tail}"}
        case "work_orders":
            stage = stage_of(get("status")) or ("closed" if get("completed_at") else "open")
            return {
                "stage": stage,
                "active_due_date": get("due_date") if stage in ACTIVE else None,
                "sort_key": f"{rank_of(get('priority'), PRIORITIES)}{get('due_date') or '9999-99-99'}{tail}",
            }
        case "alarms":
            age = _LAST_SECOND - int(moment(get("raised_at") or "0001-01-01", UTC).timestamp())
            return {
                "state": get("state") or alarm_state(row),
                "duration_hours": hours_between(get("raised_at"), get("cleared_at")),
                "sort_key": f"{rank_of(get('severity'), SEVERITIES)}{age:012}{tail}",
            }
        case "readings":
            return {"limit_state": _limit_state(row["value"], get("lower_limit"), get("upper_limit"))}
    return {}


def alarm_state(alarm: Row) -> str:
    if alarm.get("cleared_at"):
        return "cleared"
    return "acknowledged" if alarm.get("acknowledged_at") or alarm.get("acknowledged_by") else "active"


def _limit_state(value: float, lower: float | None, upper: float | None) -> str | None:
    if upper is not None and value > upper:
        return "above"
    if lower is not None and value < lower:
        return "below"
    return None if lower is None and upper is None else "within"
