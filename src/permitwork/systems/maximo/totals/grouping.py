"""Has Maximo add up the rows, with `gbcols`. Its groups are believed only if they add up to a plain count."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from permitwork.core.aggregates.folding import Key, Tally
from permitwork.core.aggregates.request import Function, Group, Measure
from permitwork.core.filters.tree import EVERYTHING, Condition, Filter, Op, all_of
from permitwork.core.records.values import Kind, Value
from permitwork.store.rows import Json
from permitwork.systems.maximo.api.replies import MaximoError
from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import INTERNAL_VALUE
from permitwork.systems.maximo.query.where import Clause, as_params
from permitwork.systems.maximo.totals.slices import Slice, by_period

_NUMBERS = (Kind.INTEGER, Kind.DECIMAL)
_GROUPABLE = (*_NUMBERS, Kind.TEXT, Kind.UPPER, Kind.BOOLEAN)  # How Maximo writes a date in a group is not known.


class CannotGroup(Exception):
    """Maximo cannot give this total exactly, so the rows must be read."""


class _Request(NamedTuple):
    period: str | None
    tree: Filter  # Beyond the agent's own filter.
    clause: Clause
    measures: Sequence[Measure]
    counts_records: bool


class Grouping:
    def __init__(self, maximo: Maximo, criteria: Criteria, tally: Tally) -> None:
        self._maximo = maximo
        self._criteria = criteria
        self._selection = criteria.selection
        self._tally = tally
        self._totals = tally.totals
        self._internal: dict[str, dict[Value, Value]] = {}  # By group name: each value's internal value.

    async def run(self) -> Tally:
        clause = self._clause(EVERYTHING)
        if not self._totals.groups and not any(measure.name for measure in self._totals.measures):
            self._tally.records = await self._count(clause)
            return self._tally
        if not all(map(self._can_measure, self._totals.measures)):
            raise CannotGroup
        columns = await self._columns()
        requests = [request for part in await self._slices(clause) for request in self._requests(part)]
        for _ in range(2):  # Someone may have changed a record between the requests.
            count, replies = await asyncio.gather(
                self._count(clause), asyncio.gather(*(self._ask(request, columns) for request in requests))
            )
            answered = [(request, row) for request, rows in zip(requests, replies, strict=True) for row in rows]
            if count == sum(row["count"] for request, row in answered if request.counts_records):
                for request, row in answered:
                    self._add(request, row)
                self._tally.records = count
                return self._tally
        raise CannotGroup

    def _clause(self, narrower: Filter) -> Clause:
        remote = replace(self._criteria, tree=all_of(self._criteria.tree, narrower)).remote()
        if not remote.is_one_exact_clause:
            raise CannotGroup
        return remote.clauses[0]

    async def _count(self, clause: Clause) -> int:
        return await self._maximo.reader.count(self._selection, clause, {})

    def _is_stored(self, name: str) -> bool:
        return name in self._selection.shape.fields and self._selection.shape.fields[name].searchable

    def _can_measure(self, measure: Measure) -> bool:
        is_simple = measure.function is Function.COUNT or measure.field.kind in _NUMBERS
        return not measure.name or (self._is_stored(measure.name) and is_simple)

    async def _columns(self) -> list[str]:
        columns = [await self._column(group) for group in self._totals.groups if not group.period]
        # Only grouped sums are documented, so a grand total is grouped by something with few values.
        shape = self._selection.shape
        few_valued = [name for name in (shape.site_field, shape.status_field) if name and self._is_stored(name)]
        if not columns and not few_valued:
            raise CannotGroup
        return list(dict.fromkeys(columns or few_valued[:1]))

    async def _column(self, group: Group) -> str:
        if self._is_stored(group.name) and group.field.kind in _GROUPABLE:
            return group.name
        base = group.name.removesuffix(INTERNAL_VALUE)
        if base == group.name or not self._is_stored(base):
            raise CannotGroup
        choices = await self._maximo.dictionary.choices(self._selection.structure, base) or ()
        pairs = {(choice["value"], choice.get("maxvalue")) for choice in choices}
        self._internal[group.name] = dict(pairs) | {None: None}
        if not pairs or len(dict(pairs)) < len(pairs):  # Sites may give one value different meanings.
            raise CannotGroup
        return base

    async def _slices(self, clause: Clause) -> list[Slice]:
        dated = [group for group in self._totals.groups if group.period]
        if not dated:
            return [Slice(EVERYTHING, None)]
        if len(dated) > 1 or not self._is_stored(dated[0].name):
            raise CannotGroup
        filled = self._clause(Condition(dated[0].name, Op.NOT_NULL))
        if slices := await by_period(self._maximo, self._selection, filled, dated[0], self._tally.zone):
            return slices
        raise CannotGroup

    def _requests(self, part: Slice) -> list[_Request]:
        """An average is a sum over a count of filled values: some databases cut an average of whole numbers short."""
        by_filled: dict[str, list[Measure]] = {"": []}
        for measure in self._totals.measures:
            counts_values = measure.function in (Function.AVG, Function.COUNT)
            by_filled.setdefault(measure.name if counts_values else "", []).append(measure)
        requests = []
        for name, measures in by_filled.items():
            narrower = all_of(part.tree, Condition(name, Op.NOT_NULL)) if name else part.tree
            requests.append(_Request(part.label, narrower, self._clause(narrower), measures, counts_records=not name))
        return requests

    async def _ask(self, request: _Request, columns: Sequence[str]) -> list[Json]:
        measures = [one for one in request.measures if one.function is not Function.COUNT]
        asked = dict.fromkeys((*columns, "count.*", *(_remote_name(one, ".") for one in measures)))
        params = as_params(request.clause) | {"gbcols": ",".join(asked)}
        try:
            rows = await self._maximo.client.get(f"os/{self._selection.structure.lower()}", params)
        except MaximoError as error:
            if error.code != "maximo_error":
                raise
            raise CannotGroup from None
        if not isinstance(rows, list) or not all(isinstance(row.get("count"), int) for row in rows):
            raise CannotGroup
        # Maximo leaves out what is empty, and may leave out what it did not understand.
        keys = {name: name for name in columns} | {_remote_name(one, "_"): one.name for one in measures}
        for name in {name for key, name in keys.items() if rows and not any(key in row for row in rows)}:
            if await self._count(self._clause(all_of(request.tree, Condition(name, Op.NOT_NULL)))):
                raise CannotGroup
        return rows

    def _add(self, request: _Request, row: Json) -> None:
        key: Key = tuple(self._key_part(group, request.period, row) for group in self._totals.groups)
        for running in self._tally.running(key):
            measure = running.measure
            if measure in request.measures:
                value = 1 if measure.function is Function.COUNT else row.get(_remote_name(measure, "_"))
                running.add(self._tally.as_shown(Kind.DECIMAL, value), row["count"])

    def _key_part(self, group: Group, period: str | None, row: Json) -> Value:
        if group.period:
            return period
        if group.name not in self._internal:
            return self._tally.key_part(group, row.get(group.name))
        value = row.get(group.name.removesuffix(INTERNAL_VALUE)) or None
        if value not in self._internal[group.name]:
            raise CannotGroup
        return self._internal[group.name][value]


def _remote_name(measure: Measure, separator: str) -> str:
    function = Function.SUM if measure.function is Function.AVG else measure.function
    return f"{function}{separator}{measure.name}"
