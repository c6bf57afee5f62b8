"""When a PM schedule falls due, by time or by meter, and where it goes from there."""

import math
from datetime import date, timedelta

from permitwork.core.errors import Failure
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.where import equal

_LONGEST_INTERVAL_DAYS = 36_500


def check(plant: Plant, schedule: Row) -> None:
    by_time = [schedule.get(name) is not None for name in ("interval_days", "next_due")]
    by_meter = [schedule.get(name) is not None for name in ("meter_id", "meter_interval", "next_reading")]
    if not any(by_time + by_meter) or any(any(way) and not all(way) for way in (by_time, by_meter)):
        remedy = "give interval_days and next_due, or meter_id, meter_interval and next_reading, or all five"
        raise Failure("invalid", "the schedule does not say when it falls due", remedy)
    if all(by_time) and not 0 < schedule["interval_days"] <= _LONGEST_INTERVAL_DAYS:
        raise Failure("invalid", "interval_days is out of range", f"give 1 to {_LONGEST_INTERVAL_DAYS}")
    if all(by_meter) and schedule["meter_interval"] <= 0:
        raise Failure("invalid", "meter_interval is not positive", "give the units between two services")
    if all(by_meter) and not (plant.get("meters", schedule["meter_id"]) or {}).get("cumulative"):
        raise Failure("invalid", "that meter does not count up", "choose one whose cumulative is true")


def latest_reading(plant: Plant, meter_id: str) -> Row | None:
    return next(iter(plant.rows("readings", equal(meter_id=meter_id), ["-read_at", "-revision"], limit=1)), None)


def due_date(plant: Plant, schedule: Row, today: date) -> str | None:
    """Of the work order that the schedule calls for now, if it calls for one."""
    if schedule["active"] is False:
        return None
    dates = []
    if schedule["next_due"] and (date.fromisoformat(schedule["next_due"]) - today).days <= (schedule["lead_days"] or 0):
        dates.append(schedule["next_due"])
    if schedule["meter_id"] and _meter_value(plant, schedule) >= schedule["next_reading"]:
        dates.append(today.isoformat())
    return min(dates, default=None)


def occurrence(schedule: Row) -> str:
    """Changes each time the schedule generates work."""
    return " or ".join(str(schedule[name]) for name in ("next_due", "next_reading") if schedule[name] is not None)


def work_order(schedule: Row, due: str) -> Row:
    return {name: schedule[name] for name in ("asset_id", "title", "description")} | {
        "wo_type": schedule["wo_type"] or "preventive",
        "priority": schedule["priority"] or "medium",
        "due_date": due,
        "pm_id": schedule["id"],
    }


def advanced(plant: Plant, schedule: Row, today: date) -> Row:
    """The trigger that fell due keeps its rhythm, skipping what was missed. The other starts afresh."""
    moved: Row = {}
    if schedule["next_due"]:
        due, interval = date.fromisoformat(schedule["next_due"]), schedule["interval_days"]
        late = (today - due).days + (schedule["lead_days"] or 0)
        start = due + timedelta(days=late // interval * interval) if late >= 0 else today
        moved["next_due"] = (start + timedelta(days=interval)).isoformat()
    if schedule["meter_id"] and math.isfinite(value := _meter_value(plant, schedule)):
        over, interval = value - schedule["next_reading"], schedule["meter_interval"]
        moved["next_reading"] = (value - over % interval if over >= 0 else value) + interval
    return schedule | moved


def _meter_value(plant: Plant, schedule: Row) -> float:
    reading = latest_reading(plant, schedule["meter_id"])
    return float(reading["value"]) if reading else -math.inf
