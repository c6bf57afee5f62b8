import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permitwork.sandbox.maximo import Fault, Switches
from permitwork.systems.maximo.query.paging import window
from tests.support.maximo import EITHER_WAY, every_row, work_order_keys


@given(st.integers(0, 10**6), st.integers(2, 1000), st.integers(10, 1000))
def test_a_window_holds_its_first_row(start, wanted, largest):
    size, number = window(start, wanted, largest)
    assert (number - 1) * size <= start < number * size
    assert size <= largest


async def test_the_total_is_true_whatever_the_page_size(agent, maximo):
    expected = len(work_order_keys(maximo, "1"))
    one = await agent.query(pageSize=1)
    assert (one["total"], one["shown"]) == (expected, 1)
    maximo.requests.clear()
    count = await agent.query(pageSize=0)
    assert (count["total"], count.rows) == (expected, [])
    assert [request.query.get("count") for request in maximo.requests] == ["1"]


@EITHER_WAY
@pytest.mark.parametrize("where", ["status = 'APPR'", "status = 'APPR' and description not like '%zzz%'"])
async def test_rows_that_come_and_go_cause_no_repeat_and_no_miss(agent, maximo, switches, where):
    maximo.switches = switches()
    maximo.sql("delete from workorder where workorderid > 1400")
    rng = random.Random(3)
    untouched = work_order_keys(maximo, "status = 'APPR'")
    answer = await agent.query(where, ["wonum", "siteid"], orderBy=["wopriority"], pageSize=40)
    seen = []
    while True:
        seen += [(row["wonum"], row["siteid"]) for row in answer.rows]
        if not answer["more"]:
            break
        leaving = seen[-rng.choice([1, 7, 45]) :]
        for key in leaving:
            maximo.sql("update workorder set status = 'INPRG' where wonum = ? and siteid = ?", key)
        for key in (moved := rng.sample(sorted(untouched), 3)):
            maximo.sql("update workorder set wopriority = ? where wonum = ? and siteid = ?", (rng.randint(1, 5), *key))
        for key in rng.sample(sorted(work_order_keys(maximo, "status = 'WAPPR'")), 4):
            maximo.sql("update workorder set status = 'APPR' where wonum = ? and siteid = ?", key)
        untouched -= set(moved)
        answer = await agent.call("ws_load", wsId=answer["wsId"], next=True)
    assert len(seen) == len(set(seen))
    assert untouched <= set(seen)


async def test_a_scan_misses_nothing_when_earlier_rows_vanish_under_it(agent, maximo):
    gone = "siteid = 'BEDFORD' and wonum < '1300'"
    expected = work_order_keys(maximo, f"not ({gone})")
    remove = Fault(
        "callback",
        lambda request: request.query.get("pageno", "1") != "1",
        callback=lambda _: maximo.sql(f"delete from workorder where {gone}"),
    )
    maximo.inject(remove)
    rows = await every_row(agent, await agent.query("description not like '%zzz%'", ["wonum", "siteid"], pageSize=1000))
    assert expected <= {(row["wonum"], row["siteid"]) for row in rows}
    assert not work_order_keys(maximo, gone)


async def test_a_site_with_a_small_page_limit_is_read_whole(agent, maximo):
    maximo.switches = Switches(max_page_size=200)
    answer = await agent.query("status = 'APPR'", ["wonum", "siteid"], pageSize=1000)
    assert {(row["wonum"], row["siteid"]) for row in answer.rows} == work_order_keys(maximo, "status = 'APPR'")


async def test_a_cut_result_goes_on_from_the_last_row_shown(connect, maximo):
    agent = await connect(MCP_MAX_RESULT_CHARS="3000")
    first = await agent.query("status = 'APPR'", ["wonum", "siteid", "description"], pageSize=500)
    assert len(first.text) <= 3000
    assert first["shown"] == len(first.rows) < first["total"]
    rows = await every_row(agent, first)
    assert [row["#"] for row in rows] == [str(number) for number in range(1, first["total"] + 1)]
    assert {(row["wonum"], row["siteid"]) for row in rows} == work_order_keys(maximo, "status = 'APPR'")


async def test_reloading_keeps_each_records_number(agent, maximo):
    first = await agent.query("siteid = 'BEDFORD' and status = 'WAPPR'", ["wonum"], pageSize=3)
    wonums = first.column("wonum")
    maximo.sql("update workorder set status = 'APPR' where wonum = ?", (wonums[0],))
    again = await agent.call("ws_load", wsId=first["wsId"])
    assert again.column("#") == ["2", "3", "4"]
    assert again.column("wonum")[:2] == wonums[1:]
    assert (await agent.call("ws_get_records", wsId=first["wsId"])).rows == again.rows
