"""Conditions on a CMMS table as plain data, and their SQL."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, false, func, literal, or_, true

Expression = ColumnElement[Any]

NEVER_EMPTY = ("id", "sort_key", "revision")  # Not asking whether they are keeps their indexes in use.


class Test(NamedTuple):
    name: str  # A column, or `asset.` and a column of the row's asset.
    op: str
    values: Sequence[Any] = ()
    ignores_case: bool = False  # The values are then in lower case.


class AnyOf(NamedTuple):
    parts: Sequence["Where"]


Where = Test | AnyOf | list["Where"]  # All of a list must hold.

_SIGMA, _FINAL_SIGMA = "\u03c3", "\u03c2"
_OPERATORS: dict[str, Callable[[Expression, Sequence[Any]], Expression]] = {
    "in": lambda column, values: column.in_(values),
    "not in": lambda column, values: column.not_in(values),
    "like": lambda column, values: _like(column, values[0]),
    "not like": lambda column, values: ~_like(column, values[0]),
    "is null": lambda column, _: column.is_(None),
    "is not null": lambda column, _: column.is_not(None),
}
_COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def equal(**values: Any) -> list[Where]:
    """A value of None sets no condition."""
    return [Test(name, "=", [value]) for name, value in values.items() if value is not None]


def after(order: Sequence[str], last: Sequence[Any]) -> Where:
    """The rows that follow one with these values, in an order that is total and puts empty values last."""
    ways: list[Where] = []
    tied: list[Where] = []
    for rule, value in zip(order, last, strict=True):
        name = rule.removeprefix("-")
        if value is not None:
            beyond = Test(name, "<" if rule.startswith("-") else ">", [value])
            ways.append([*tied, beyond if name in NEVER_EMPTY else AnyOf([beyond, Test(name, "is null")])])
        tied.append(Test(name, "is null") if value is None else Test(name, "=", [value]))
    return AnyOf(ways)


def as_sql(
    where: Where, column: Callable[[str], Expression], lowered: Callable[[Expression], Expression]
) -> Expression:
    if isinstance(where, list):
        return and_(true(), *(as_sql(part, column, lowered) for part in where))
    if isinstance(where, AnyOf):
        return or_(false(), *(as_sql(part, column, lowered) for part in where.parts))
    left = lowered(column(where.name)) if where.ignores_case else column(where.name)
    if where.op in _COMPARISONS:
        compared: Expression = _COMPARISONS[where.op](left, literal(where.values[0]))
        return compared
    return _OPERATORS[where.op](left, where.values)


def _like(column: Expression, pattern: str) -> Expression:
    """A capital sigma has two small forms, and which one it gets depends on where the text is cut."""
    pattern = pattern.replace(_FINAL_SIGMA, _SIGMA)
    text = func.replace(column, _FINAL_SIGMA, _SIGMA) if _SIGMA in pattern else column
    return text.like(pattern, escape="\\")
