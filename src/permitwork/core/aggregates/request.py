"""Groups, measures and their order, as an agent writes them."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pydantic import Field as Argument

from permitwork.core.aggregates.periods import Period
from permitwork.core.errors import Failure, quoted
from permitwork.core.records.shapes import Field
from permitwork.core.records.values import Kind
from permitwork.core.tools.arguments import Arguments

Resolve = Callable[[str], Awaitable[tuple[str, Field]]]
"""Checks a name, and gives it as records will hold it, with its field."""

_APPLIED = re.compile(r"(\w+)\(([^()]+)\)")
_LONGEST_TERM = 300


class TotalsArguments(Arguments):
    """A system's tool adds the name of what is counted, and a filter."""

    group_by: list[str] = Argument(default_factory=list, max_length=8)
    measures: list[str] = Argument(default_factory=list, max_length=16)
    sort: list[str] = Argument(default_factory=list, max_length=24)
    top: int | None = Argument(None, ge=1)


class Function(StrEnum):
    COUNT = "count"
    SUM = "sum"
    AVG = "avg"
    MIN = "min"
    MAX = "max"


@dataclass(frozen=True)
class Group:
    heading: str
    name: str
    field: Field
    period: Period | None = None

    @property
    def kind(self) -> Kind:
        return Kind.TEXT if self.period else self.field.kind


@dataclass(frozen=True, eq=False)
class Measure:
    heading: str
    function: Function
    name: str  # Empty for the count of records.
    field: Field

    @property
    def kind(self) -> Kind:
        return self.field.kind if self.function in (Function.MIN, Function.MAX) else Kind.DECIMAL


COUNT = Measure("count", Function.COUNT, "", Field("", Kind.INTEGER))


@dataclass(frozen=True)
class Totals:
    groups: list[Group]
    measures: list[Measure]
    ordering: list[tuple[int, bool]]  # The number of a column, and whether it descends.
    top: int | None

    @property
    def columns(self) -> list[Group | Measure]:
        return [*self.groups, *self.measures]

    @property
    def needs_zone(self) -> bool:
        return any(column.field.kind is Kind.DATETIME for column in self.columns)


async def parse_totals(args: TotalsArguments, resolve: Resolve) -> Totals:
    groups = [await _group(term, resolve) for term in dict.fromkeys(map(_term, args.group_by))]
    measures = [await _measure(term, resolve) for term in dict.fromkeys(map(_term, args.measures))] or [COUNT]
    headings = [group.heading for group in groups] + [measure.heading for measure in measures]
    asked = [_sort_rule(rule, headings) for rule in args.sort]
    largest_first = [(len(groups), True)] if args.top and not asked else []
    by_groups = [(column, False) for column in range(len(groups))]
    return Totals(groups, measures, asked + largest_first + by_groups, args.top)


def _term(text: str) -> str:
    if len(text) > _LONGEST_TERM:
        raise Failure("bad_arguments", f"{quoted(text, 60)} is too long for a name", "give one name in each item")
    term = "".join(text.lower().split())
    return "count" if term in ("count(*)", "count()") else term


async def _group(term: str, resolve: Resolve) -> Group:
    if "(" not in term:
        return Group(term, *await resolve(term))
    applied = _APPLIED.fullmatch(term)
    if applied is None or applied[1] not in tuple(Period):
        remedy = f"give a field, or period(field) with one of {', '.join(Period)}"
        raise Failure("bad_group", f"cannot group by {quoted(term, 80)}", remedy)
    name, field = await resolve(applied[2])
    if field.kind not in (Kind.DATE, Kind.DATETIME):
        raise Failure("bad_group", f"{name} is not a date, so it has no {applied[1]}", f"group by {name} itself")
    return Group(term, name, field, Period(applied[1]))


async def _measure(term: str, resolve: Resolve) -> Measure:
    if term == COUNT.heading:
        return COUNT
    applied = _APPLIED.fullmatch(term)
    if applied is None or applied[1] not in tuple(Function):
        remedy = f"give count, or function(field) with one of {', '.join(Function)}"
        raise Failure("bad_measure", f"cannot measure {quoted(term, 80)}", remedy)
    function, (name, field) = Function(applied[1]), await resolve(applied[2])
    if function in (Function.SUM, Function.AVG) and field.kind not in (Kind.INTEGER, Kind.DECIMAL):
        raise Failure("bad_measure", f"{name} is not a number, so it has no {function}", "use count, min or max")
    return Measure(term, function, name, field)


def _sort_rule(rule: str, headings: Sequence[str]) -> tuple[int, bool]:
    rule = rule.strip().lower()
    heading = _term(rule.removesuffix(" desc").removesuffix(" asc").lstrip("+-"))
    if heading not in headings:
        remedy = f"use one of {', '.join(headings)}, with - in front to descend"
        raise Failure("bad_order", f"cannot sort by {quoted(rule, 60)}", remedy)
    return headings.index(heading), rule.startswith("-") or rule.endswith(" desc")
