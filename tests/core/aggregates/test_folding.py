from datetime import UTC, date

from hypothesis import given
from hypothesis import strategies as st

from permitwork.core.aggregates.folding import Tally
from permitwork.core.aggregates.periods import Period
from permitwork.core.aggregates.request import TotalsArguments, parse_totals
from permitwork.core.aggregates.result import totals_result
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Field
from permitwork.core.records.values import Kind


async def resolve(name):
    return name, Field(name, Kind.TEXT if name.endswith("craft") else Kind.DECIMAL)


async def folded(records, **arguments):
    tally = Tally(await parse_totals(TotalsArguments(**arguments), resolve), UTC)
    for record in records:
        tally.add(record, lambda _: True)
    return totals_result(tally, 24_000)


async def test_child_rows_do_not_multiply_their_parent_or_each_other():
    labour = [Record("", values={"craft": craft, "hours": 1.1}) for craft in ("ELECT", "ELECT", "MECH")]
    parts = [Record("", values={"price": 5}) for _ in range(2)]
    busy = Record("1", values={"cost": 100}, children={"labour": labour, "parts": parts})
    idle = Record("2", values={"cost": None}, children={"labour": [], "parts": []})
    result = await folded(
        [busy, idle], groupBy=["labour.craft"], measures=["count", "sum(cost)", "sum(labour.hours)", "sum(parts.price)"]
    )
    assert result.tables[0].rows == [["ELECT", 1, 100, 2.2, 10], ["MECH", 1, 100, 1.1, 10], [None, 1, None, None, None]]
    assert result.facts["total"] == 2
    assert "each of their groups" in result.facts["note"]


async def test_sums_are_decimal_and_empty_values_count_for_nothing():
    records = [Record("", values={"cost": cost}) for cost in (0.1, 0.2, None, 0)]
    result = await folded(records, measures="SUM( cost ), avg(cost), min(cost), count(cost), count(*)")
    assert result.facts == {"total": 4, "sum(cost)": 0.3, "avg(cost)": 0.1, "min(cost)": 0, "count(cost)": 3}


@given(st.sampled_from(Period), st.dates(), st.dates())
def test_labels_sort_in_order_of_time(period, one, other):
    assert period.label(min(one, other)) <= period.label(max(one, other))


def test_periods_begin_where_the_calendar_says():
    first, last = date(2024, 12, 28), date(2025, 1, 6)
    assert list(Period.WEEK.starts(first, last)) == [date(2024, 12, 30), date(2025, 1, 6)]
    assert list(Period.MONTH.starts(first, last)) == [date(2025, 1, 1)]
    assert [period.label(date(2024, 12, 30)) for period in Period] == [
        *("2024-12-30", "2025-W01", "2024-12", "2024-Q4", "2024")
    ]
