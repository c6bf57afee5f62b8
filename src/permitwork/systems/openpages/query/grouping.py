"""GROUP BY and aggregates, folded with the core's running totals."""

from collections.abc import Iterable, Sequence

from permitwork.core.aggregates.folding import Running
from permitwork.core.aggregates.request import Function, Measure
from permitwork.core.errors import Failure
from permitwork.core.records.shapes import Field
from permitwork.core.records.values import Kind, Value
from permitwork.systems.openpages.query.fetching import Fetcher, Reading
from permitwork.systems.openpages.query.terms import Row, Term

_FINE_PLACES = 10


def aggregates_in(terms: Iterable[Term]) -> list[Term]:
    return list({inner.key: inner for term in terms for inner in term.walk() if inner.function}.values())


async def grouped(fetcher: Fetcher, reading: Reading, groups: list[Term], used: Sequence[Term]) -> list[Row]:
    """One row for each group, from which the `used` terms can be worked out."""
    groups = [*groups, *(column for term in used for column in _dependent_columns(term, groups))]
    aggregates = aggregates_in(used)
    counted = await fetcher.counts(reading, groups) if all(_counts_rows(one, reading) for one in aggregates) else None
    weighted = counted if counted is not None else [(row, 1) for row in await fetcher.all(reading)]
    totals: dict[tuple[Value, ...], list[Running]] = {} if groups else {(): _running(aggregates)}
    seen: set[tuple[object, ...]] = set()
    for row, count in weighted:
        key = tuple(group.of(row) for group in groups)
        if key not in totals:
            totals[key] = _running(aggregates)
        for term, running in zip(aggregates, totals[key], strict=True):
            value = 1 if counted is not None else term.parts[0].of(row)
            if not term.is_distinct or (key, term.key, value) not in seen:
                running.add(None if value == "" else value, count)
            if term.is_distinct:
                seen.add((key, term.key, value))
    keys = [term.key for term in (*groups, *aggregates)]
    return [dict(zip(keys, (*key, *(one.result for one in own)), strict=True)) for key, own in totals.items()]


def _running(aggregates: Sequence[Term]) -> list[Running]:
    return [
        Running(Measure("", term.function, "", Field("", term.kind, scale=_scale(term))))
        for term in aggregates
        if term.function
    ]


def _scale(aggregate: Term) -> int | None:
    """A probability or a share can be too small for the places that suit money and counts."""
    (part,) = aggregate.parts
    return _FINE_PLACES if part.kind is Kind.DECIMAL and not (part.field and part.field.is_amount) else None


def _counts_rows(aggregate: Term, reading: Reading) -> bool:
    (part,) = aggregate.parts
    is_on_every_row = part.key == reading.ids[0].key or (part.is_constant and part.of({}) not in (None, ""))
    return aggregate.function is Function.COUNT and is_on_every_row and not aggregate.is_distinct


def _dependent_columns(term: Term, groups: Sequence[Term]) -> list[Term]:
    """Grouping by an object's id settles all its fields. Any other column outside an aggregate is refused."""
    keys = {group.key for group in groups}
    if term.function or term.key in keys:
        return []
    if term.table and term.field and term.table.id.key not in keys:
        problem = f"{term.field.name} is neither grouped nor inside an aggregate"
        raise Failure("bad_query", problem, "add it to GROUP BY, or leave it out")
    return [term] if term.table else [column for part in term.parts for column in _dependent_columns(part, groups)]
