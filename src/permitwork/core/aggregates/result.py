"""A tally as an agent reads it."""

from permitwork.core.aggregates.folding import Tally
from permitwork.core.filters.evaluate import sort
from permitwork.core.records.record import Record
from permitwork.core.records.text import shortened
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given, largest_that_fits

_LONGEST_CELL = 200


def totals_result(tally: Tally, max_chars: int) -> Result:
    totals = tally.totals
    if not totals.groups:
        measured = {one.measure.heading: _cell(one.result) for one in tally.running(()) if one.measure.name}
        return Result({"total": tally.records} | measured)

    rows = _sorted_rows(tally)
    wanted = [[*map(_cell, row)] for row in rows[: min(totals.top or max_chars, max_chars)]]
    notes = given(
        zone=any(group.period for group in totals.groups) and totals.needs_zone and str(tally.zone),
        note=tally.overlaps and "a record with several related rows is in each of their groups",
    )

    def build(shown: int) -> Result:
        way_on = "raise top" if shown == totals.top else "narrow where, or sort and take the top"
        more = shown < len(rows) and f"{len(rows) - shown} more groups: {way_on}"
        facts = {"total": tally.records, "groups": len(rows), "shown": shown, "more": more}
        return Result(facts | notes, [Table([column.heading for column in totals.columns], wanted[:shown])])

    return build(largest_that_fits(len(wanted), build, max_chars))


def _sorted_rows(tally: Tally) -> list[list[Value]]:
    # Columns go by number, since a dot in a heading would read as a relation.
    kinds = {str(number): column.kind for number, column in enumerate(tally.totals.columns)}
    rows = ([*key, *(one.result for one in running)] for key, running in tally.groups.items())
    records = [Record("", values=dict(zip(kinds, row, strict=True))) for row in sorted(rows, key=repr)]
    ordering = [(str(number), descends) for number, descends in tally.totals.ordering]
    return [list(record.values.values()) for record in sort(records, ordering, kinds)]


def _cell(value: Value) -> Value:
    return shortened(value, _LONGEST_CELL) if isinstance(value, str) else value
