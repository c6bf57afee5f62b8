"""Gives a filter's values the types of their fields, and turns dates into exact ranges."""

import calendar
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from permitwork.core.errors import Failure, quoted
from permitwork.core.filters.tree import Condition, Filter, Op, all_of, any_of, negated, rewritten
from permitwork.core.records.values import EXPECTED, Kind, Value, moment, parse

_RELATIVE = re.compile(r"(now|today)(?:\(\))?(?:\s*([+-])\s*(\d{1,6})\s*([a-z]+))?", re.I)
_SECONDS = {"s": 1, "min": 60, "h": 3600, "hour": 3600}
_DAYS = {"d": 1, "day": 1, "w": 7, "week": 7}
_MONTHS = {"M": 1, "month": 1, "y": 12, "year": 12}


def bind(tree: Filter, kinds: Mapping[str, Kind], now: datetime) -> Filter:
    """`now` carries the time zone in which dates without an offset are read."""
    return rewritten(tree, lambda condition: _bound(condition, kinds[condition.name], now))


def _bound(condition: Condition, kind: Kind, now: datetime) -> Filter:
    name, op = condition.name, condition.op
    if op in (Op.NULL, Op.NOT_NULL):
        return condition
    if op in (Op.LIKE, Op.NOT_LIKE):
        if not kind.is_text:
            raise Failure("bad_filter", f"{name} is not text, so like does not apply", "use =, <, > or between")
        return condition
    if kind in (Kind.DATE, Kind.DATETIME):
        return _in_time(condition, kind, now)
    # 2.5 is a fair bound for a whole number.
    read_as = Kind.DECIMAL if kind is Kind.INTEGER and any("." in str(value) for value in condition.values) else kind
    return Condition(name, op, tuple(dict.fromkeys(_typed(name, read_as, value) for value in condition.values)))


def _typed(name: str, kind: Kind, value: Value) -> Value:
    try:
        typed = parse(kind, value, UTC)
    except ValueError:
        typed = None
    if typed is None:
        raise _bad_value(name, value, EXPECTED.get(kind, "a value, or is null"))
    return typed


def _bad_value(name: str, value: Value, expected: str) -> Failure:
    return Failure("bad_filter", f"{name} cannot be compared with {quoted(value, 40)}", f"give {expected}")


def _in_time(condition: Condition, kind: Kind, now: datetime) -> Filter:
    """A date stands for its whole day and a time for its whole second, since systems store finer than they show."""
    name, op = condition.name, condition.op
    ranges = []
    for value in condition.values:
        try:
            start, end = _span(str(value).strip(), kind, now)
        except (ValueError, KeyError, OverflowError):
            raise _bad_value(name, value, f"{EXPECTED[kind]}, or today-7d, now-3M (units s min h d w M y)") from None
        if op in (Op.LT, Op.GE):
            return Condition(name, op, (start,))
        if op in (Op.LE, Op.GT):
            return Condition(name, Op.LT if op is Op.LE else Op.GE, (end,))
        ranges.append(all_of(Condition(name, Op.GE, (start,)), Condition(name, Op.LT, (end,))))
    return any_of(*ranges) if op is Op.IN else negated(any_of(*ranges))


def _span(text: str, kind: Kind, now: datetime) -> tuple[str, str]:
    if relative := _RELATIVE.fullmatch(text):
        base, sign, amount, unit = relative.groups()
        start = _midnight(now) if base.lower() == "today" else now.replace(microsecond=0)
        start = _shifted(start, int(sign + amount), unit) if unit else start
        whole_day = base.lower() == "today" and start == _midnight(start)
    else:
        start, whole_day = moment(text, now.tzinfo or UTC), len(text) <= len("2025-03-31")
    if kind is Kind.DATE:
        return start.date().isoformat(), (start.date() + timedelta(days=1)).isoformat()
    return start.isoformat(), (start + (timedelta(days=1) if whole_day else timedelta(seconds=1))).isoformat()


def _midnight(day: datetime) -> datetime:
    return day.replace(hour=0, minute=0, second=0, microsecond=0)


def _shifted(start: datetime, amount: int, unit: str) -> datetime:
    if unit != "M":
        unit = unit.lower().removesuffix("s") or "s"
    if unit in _SECONDS:
        return (start.astimezone(UTC) + timedelta(seconds=amount * _SECONDS[unit])).astimezone(start.tzinfo)
    if unit in _DAYS:
        return start + timedelta(days=amount * _DAYS[unit])
    year, month = divmod(start.year * 12 + start.month - 1 + amount * _MONTHS[unit], 12)
    return start.replace(year=year, month=month + 1, day=min(start.day, calendar.monthrange(year, month + 1)[1]))
