"""Folds records, or subtotals that a system has worked out, into one running total for each group."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from decimal import Decimal
from itertools import product
from typing import Any

from permitwork.core.aggregates.periods import day_of
from permitwork.core.aggregates.request import Function, Group, Measure, Totals
from permitwork.core.records.record import Record
from permitwork.core.records.text import displayed
from permitwork.core.records.values import Kind, Value, comparable, moment, parse

Key = tuple[Value, ...]

_UNSCALED_PLACES = 6  # Enough for any duration, and short of where a database's floating-point sums differ.


@dataclass(slots=True)
class Running:
    """One measure of one group. As in SQL, empty values count for nothing."""

    measure: Measure
    count: int = 0
    total: Decimal = Decimal(0)
    extreme: Value = None

    def add(self, value: Value, count: int = 1) -> None:
        """`value` is the sum, the least or the greatest of `count` values."""
        if value is None:
            return
        self.count += count
        function = self.measure.function
        if function in (Function.SUM, Function.AVG):
            self.total += Decimal(str(value))
        elif function is not Function.COUNT:
            choose = min if function is Function.MIN else max
            self.extreme = value if self.extreme is None else choose(self.extreme, value, key=self._rank)

    def _rank(self, value: Value) -> Any:
        return comparable(self.measure.field.kind, value)

    @property
    def result(self) -> Value:
        function, scale = self.measure.function, self.measure.field.scale
        if function is Function.COUNT:
            return self.count
        if function in (Function.MIN, Function.MAX) or not self.count:
            return self.extreme
        number = round(float(self.total), _UNSCALED_PLACES if scale is None else scale)
        if function is Function.AVG:
            number = round(number / self.count, max(scale or 0, 2) + 2)
        return int(number) if number.is_integer() else number


class Tally:
    """Its size depends on the number of groups, and not on the number of records."""

    def __init__(self, totals: Totals, zone: tzinfo) -> None:
        self.totals = totals
        self.zone = zone
        self.records = 0
        self.overlaps = False  # Whether some record is in several groups, through its related rows.
        self.groups: dict[Key, list[Running]] = {}

    def running(self, key: Key) -> list[Running]:
        if key not in self.groups:
            self.groups[key] = [Running(measure) for measure in self.totals.measures]
        return self.groups[key]

    def add(self, record: Record, matches: Callable[[Record], bool]) -> None:
        """Like an SQL join under the filter, except that no row counts twice towards one group of one record."""
        counted: set[tuple[Key, int, int]] = set()
        for joined in filter(matches, _joins(record)):
            key = tuple(self.key_part(group, _at(joined, group.name)[0]) for group in self.totals.groups)
            for column, running in enumerate(self.running(key)):
                measure = running.measure
                value, row = _at(joined, measure.name)
                if (key, column, row) not in counted:
                    counted.add((key, column, row))
                    running.add(self.as_shown(measure.field.kind, value) if measure.name else 1)
        self.records += bool(counted)
        self.overlaps |= len({key for key, _, _ in counted}) > 1

    def key_part(self, group: Group, value: Value) -> Value:
        if group.period and value:
            return group.period.label(day_of(group.field.kind, str(value), self.zone))
        return self.as_shown(group.field.kind, value)

    def as_shown(self, kind: Kind, value: Value) -> Value:
        """One spelling for each value, whichever way the system sent it."""
        if value is None or value == "":
            return None
        if kind is Kind.DATETIME:
            return moment(str(value), self.zone).astimezone(self.zone).isoformat()
        if kind is Kind.BOOLEAN or (isinstance(value, str) and not kind.is_text):
            return parse(kind, value, self.zone)
        return displayed(kind, value)


def _joins(record: Record) -> Iterator[Record]:
    """The record once for each way of choosing one row from each of its relations."""
    if all(len(rows) <= 1 and not any(row.children for row in rows) for rows in record.children.values()):
        yield record
        return
    choices: Sequence[list[list[Record]]] = [
        [[join] for row in rows for join in _joins(row)] or [[]] for rows in record.children.values()
    ]
    for choice in product(*choices):
        yield replace(record, children=dict(zip(record.children, choice, strict=True)))


def _at(joined: Record, name: str) -> tuple[Value, int]:
    """The value at a dotted name, and the identity of the row that holds it."""
    *relations, last = name.split(".")
    for relation in relations:
        if not joined.children.get(relation):
            return None, 0
        (joined,) = joined.children[relation]
    return joined.values.get(last), id(joined.values)
