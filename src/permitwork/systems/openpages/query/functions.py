"""The functions and arithmetic that OpenPages lacks."""

import operator
import re
from collections.abc import Callable
from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from permitwork.core.aggregates.request import Function
from permitwork.core.errors import Failure, UnknownName
from permitwork.core.filters.bind import bind
from permitwork.core.filters.tree import Condition, Op, conditions
from permitwork.core.records.values import Kind, Value, moment
from permitwork.systems.openpages.query.terms import Term, computed, constant, key_for, rating_of

NUMBERS = (Kind.INTEGER, Kind.DECIMAL)
TIMES = (Kind.DATE, Kind.DATETIME)
_TEXTS = (Kind.TEXT, Kind.RICH_TEXT)
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def _day(value: str) -> date:
    return datetime.fromisoformat(value).date()


# What each takes, what it gives, and how.
_OF_ONE: dict[str, tuple[tuple[Kind, ...], Kind, Callable[[Any], Value]]] = {
    "lower": (_TEXTS, Kind.TEXT, str.lower),
    "upper": (_TEXTS, Kind.TEXT, str.upper),
    "trim": (_TEXTS, Kind.TEXT, str.strip),
    "length": (_TEXTS, Kind.INTEGER, len),
    "abs": (NUMBERS, Kind.DECIMAL, abs),
    "year": (TIMES, Kind.INTEGER, lambda value: _day(value).year),
    "quarter": (TIMES, Kind.INTEGER, lambda value: (_day(value).month + 2) // 3),
    "month": (TIMES, Kind.INTEGER, lambda value: _day(value).month),
    "day": (TIMES, Kind.INTEGER, lambda value: _day(value).day),
}
_OTHERS = ("date", "round", "coalesce", "ifnull", "nvl", "nullif", "concat", "contains", *Function)


def called(name: str, parts: list[Term]) -> Term:
    kinds = [part.kind for part in parts]
    if name in _OF_ONE and len(parts) == 1 and kinds[0] in _OF_ONE[name][0]:
        takes, gives, work = _OF_ONE[name]
        return computed(name, gives, lambda value: work(str(value) if takes is _TEXTS else value), *parts)
    if name == "date" and len(parts) == 1 and (kinds[0] in TIMES or parts[0].is_constant):
        return day_of(as_time(parts[0]))
    if name == "round" and len(parts) in (1, 2) and set(kinds) <= set(NUMBERS):
        return computed(name, Kind.DECIMAL, _rounded, *parts)
    if name in ("coalesce", "ifnull", "nvl") and parts:
        return computed("coalesce", common_kind(parts), _first_filled, *parts, takes_empty=True)
    if name == "nullif" and len(parts) == 2:
        return computed(name, kinds[0], lambda one, other: None if one == other else one, *parts, takes_empty=True)
    if name == "concat":
        return computed(name, Kind.TEXT, _concatenated, *parts, takes_empty=True)
    if name in (*_OF_ONE, *_OTHERS):
        raise _misused(name.upper(), parts)
    known = [known.upper() for known in (*_OF_ONE, *_OTHERS)]
    remedy = f"use one of {', '.join(known)}; for dates, write CURRENT_DATE - 30 or subtract two"
    raise UnknownName("bad_query", "there is no function", name.upper(), known, remedy)


def aggregate(function: Function, parts: list[Term], *, is_distinct: bool) -> Term:
    part = parts[0] if parts else constant(1)
    is_sum = function in (Function.SUM, Function.AVG)
    if function is not Function.COUNT and (not parts or (is_sum and part.kind not in NUMBERS)):
        raise _misused(function.upper(), parts)
    if len(parts) > 1 or any(inner.function for inner in part.walk()):
        raise _misused(function.upper(), parts)
    if function is not Function.COUNT and part.holds_choices:
        return _extreme_rating(function, part)
    kind = Kind.INTEGER if function is Function.COUNT else Kind.DECIMAL if is_sum else part.kind
    key = key_for(function, is_distinct, part.key)
    return Term(key, kind, parts=(part,), function=function, is_distinct=is_distinct)


def _extreme_rating(function: Function, part: Term) -> Term:
    place = aggregate(function, [rating_of(part)], is_distinct=False)
    assert part.field
    ratings = part.field.ratings
    extreme = computed("rated", Kind.TEXT, lambda place: ratings[place].shown, place)
    extreme.field = part.field
    return extreme


def arithmetic(left: Term, sign: str, right: Term) -> Term:
    if sign == "||":
        return called("concat", [left, right])
    if sign == "-" and (left.kind in TIMES or right.kind in TIMES) and right.kind not in NUMBERS:
        return computed("days", Kind.INTEGER, lambda a, b: (_day(a) - _day(b)).days, as_time(left), as_time(right))
    if sign in "+-" and left.kind not in NUMBERS and right.kind is Kind.INTEGER and right.is_constant:
        return shifted(left, sign, f"{right.of({})}d")
    if left.kind not in NUMBERS or right.kind not in NUMBERS:
        raise _misused(sign, [left, right])

    def work(one: Value, other: Value) -> Value:
        if sign == "/" and not other:
            return None
        number = float(_OPERATORS[sign](Decimal(str(one)), Decimal(str(other))))
        return int(number) if number.is_integer() else number

    is_whole = sign != "/" and left.kind is right.kind is Kind.INTEGER
    return computed(sign, Kind.INTEGER if is_whole else Kind.DECIMAL, work, left, right)


def shifted(start: Term, sign: str, interval: str) -> Term:
    """By an interval such as `INTERVAL '3' MONTH`, with the calendar rules of the core's relative dates."""
    amount, unit = re.findall(r"(\d+)'?\s*([a-z]+)", interval.lower())[0]
    start = as_time(start)
    relative = Condition("", Op.GE, (f"now{sign}{amount}{unit}".replace("--", "+"),))

    def work(value: str) -> Value:
        return next(conditions(bind(relative, {"": start.kind}, moment(value, UTC)))).values[0]

    return computed(str(relative), start.kind, work, start)


def day_of(term: Term) -> Term:
    if term.kind is Kind.DATE:
        return term
    day = computed("date", Kind.DATE, lambda value: value[:10], term)
    day.is_day = True
    return day


def as_time(term: Term) -> Term:
    if term.kind in TIMES:
        return term
    try:
        text = str(term.of({})) if term.is_constant else ""
        instant = datetime.fromisoformat(text)
    except ValueError:
        raise _misused("date arithmetic", [term]) from None
    is_day = len(text) <= len("2025-03-31")
    return constant(instant.date().isoformat(), Kind.DATE) if is_day else constant(instant.isoformat(), Kind.DATETIME)


def common_kind(terms: list[Term]) -> Kind:
    kinds = {term.kind for term in terms if not (term.is_constant and term.of({}) is None)}
    if Kind.DATE in kinds and all(term.kind is Kind.DATE or _is_day(term) for term in terms):
        return Kind.DATE
    return kinds.pop() if len(kinds) == 1 else Kind.DECIMAL if kinds <= set(NUMBERS) else Kind.TEXT


def _is_day(term: Term) -> bool:
    try:
        return term.is_constant and (term.of({}) is None or day_of(as_time(term)).of({}) == term.of({}))
    except Failure:
        return False


def _rounded(number: float, places: float = 0) -> float:
    scale = max(-20, min(int(places), 20))
    return float(Decimal(str(number)).scaleb(scale).to_integral_value(ROUND_HALF_UP).scaleb(-scale))


def _first_filled(*values: Value) -> Value:
    return next((value for value in values if value is not None), None)


def _concatenated(*values: Value) -> str:
    return "".join(str(value) for value in values if value is not None)


def _misused(what: str, parts: list[Term]) -> Failure:
    given = ", ".join(f"{part.field.name} ({part.field.data_type})" if part.field else part.kind for part in parts)
    return Failure("bad_query", f"{what} does not apply to {given or 'nothing'}", "use a field of a fitting type")
