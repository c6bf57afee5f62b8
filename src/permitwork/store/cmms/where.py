"""Conditions on a CMMS table as plain data, and their SQL."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, false, literal, or_, true

Expression = ColumnElement[Any]


class Test(NamedTuple):
    name: str  # A column, or `asset.` and a column of the row's asset.
    op: str
    values: Sequence[Any] = ()
    ignores_case: bool = False  # The values are then in lower case.


class AnyOf(NamedTuple):
    parts: Sequence["Where"]


Where = Test | AnyOf | list["Where"]  # All of a list must hold.

_OPERATORS: dict[str, Callable[[Expression, Sequence[Any]], Expression]] = {
    "in": lambda column, values: column.in_(values),
    "not in": lambda column, values: column.not_in(values),
    "like": lambda column, values: column.like(values[0], escape="\\"),
    "not like": lambda column, values: column.not_like(values[0], escape="\\"),
    "is null": lambda column, _: column.is_(None),
    "is not null": lambda column, _: column.is_not(None),
}
_COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def equal(**values: Any) -> list[Where]:
    """A value of None sets no condition."""
    return [Test(name, "=", [value]) for name, value in values.items() if value is not None]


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
