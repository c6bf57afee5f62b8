"""Totals are compared with SQL on the sandbox's own tables."""

from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from permitwork.sandbox.maximo import Fault, Switches
from tests.support.agent import WORK_ORDERS

ZONE = ZoneInfo("America/New_York")
INTERNAL = "(select maxvalue from synonymdomain where domainid = 'WOSTATUS' and value = status)"
OPEN = "status_maxvalue not in ('COMP','CLOSE','CAN')"
REFUSAL = b'{"Error":{"reasonCode":"BMXAA8744E","message":"The query was not parsed.","statusCode":"400"}}'


@pytest.fixture(params=["usual", "flipped"])
def either_way(request, maximo):
    maximo.switches = Switches.flipped() if request.param == "flipped" else Switches()


async def totals(agent, **arguments):
    return await agent.call("maximo_aggregate", **({"osName": WORK_ORDERS} | arguments))


def cells(rows):
    def cell(value):
        try:
            return round(float(value), 3)
        except (TypeError, ValueError):
            return {"true": 1, "false": 0}.get(value, value or None)

    return Counter(tuple(map(cell, row.values())) for row in rows)


def rows_were_read(maximo):
    return any("pageno" in request.query for request in maximo.requests)


def refuse_group_by(maximo):
    maximo.inject(Fault("status", lambda request: "gbcols" in request.query, times=None, status=400, body=REFUSAL))


@pytest.mark.usefixtures("either_way")
async def test_group_by_and_reading_the_rows_both_agree_with_sql(agent, maximo):
    for arguments, sql in [
        (
            {"where": OPEN, "groupBy": ["status", "siteid"]},
            f"select status, siteid, count(*) from workorder where {INTERNAL} not in ('COMP','CLOSE','CAN') "
            "group by 1, 2",
        ),
        (
            {
                "where": "siteid = 'NASHUA'",
                "groupBy": "lead, istask",
                "measures": "count, sum(actlabcost), avg(wopriority), count(wopriority), min(estdur), max(estdur)",
            },
            "select lead, istask, count(*), sum(actlabcost), round(avg(wopriority), 4), count(wopriority), "
            "min(estdur), max(estdur) from workorder where siteid = 'NASHUA' group by 1, 2",
        ),
        (
            {"where": "siteid = 'FLEET'", "groupBy": ["status_maxvalue"], "measures": ["avg(actlabhrs)"]},
            f"select {INTERNAL}, round(avg(actlabhrs), 4) from workorder where siteid = 'FLEET' group by 1",
        ),
    ]:
        maximo.clear_faults()
        maximo.requests.clear()
        grouped = await totals(agent, **arguments)
        assert cells(grouped.rows) == cells(maximo.sql(sql))
        assert len(grouped.rows) > 3
        assert not rows_were_read(maximo)

        refuse_group_by(maximo)
        assert (await totals(agent, **arguments)).text == grouped.text
        assert rows_were_read(maximo)


async def test_open_work_takes_two_requests_once_warm(agent, maximo):
    await totals(agent, where=OPEN, groupBy=["status", "siteid"])
    maximo.requests.clear()
    await totals(agent, where=OPEN, groupBy=["status", "siteid"])
    assert len(maximo.requests) == 2


async def test_a_grand_total_is_one_line_and_reads_no_rows(agent, maximo):
    (expected,) = maximo.sql("select count(*) n, round(sum(actlabcost), 2) cost from workorder")
    assert (await totals(agent)).text == f'{{"total":{expected["n"]}}}'
    assert (await totals(agent, measures=["sum(actlabcost)"]))["sum(actlabcost)"] == expected["cost"]
    nothing = await totals(agent, where="wopriority = 99", measures=["avg(estdur)"])
    assert nothing.facts == {"total": 0, "avg(estdur)": None}
    assert not rows_were_read(maximo)


@pytest.mark.usefixtures("either_way")
async def test_a_record_that_meets_two_alternatives_counts_once(agent, maximo):
    where = "siteid = 'BEDFORD' and (wopriority = 1 or worktype = 'EM')"
    answer = await totals(agent, where=where, groupBy=["worktype"])
    assert cells(answer.rows) == cells(maximo.sql(f"select worktype, count(*) from workorder where {where} group by 1"))


@pytest.mark.parametrize(
    ("period", "label", "reads_rows"),
    [
        ("year", lambda at: f"{at:%Y}", False),
        ("quarter", lambda at: f"{at:%Y}-Q{(at.month - 1) // 3 + 1}", False),
        ("week", lambda at: f"{at:%G-W%V}", True),
    ],
)
async def test_periods_are_in_the_users_zone(agent, maximo, period, label, reads_rows):
    maximo.sql("update workorder set reportdate = '2026-01-01T04:59:59.900+00:00' where workorderid < 9")
    maximo.sql("update workorder set reportdate = null where workorderid in (10, 11)")
    stored = [row["reportdate"] for row in maximo.sql("select reportdate from workorder")]
    expected = Counter(label(datetime.fromisoformat(at).astimezone(ZONE)) if at else "" for at in stored)

    answer = await totals(agent, groupBy=[f"{period}(reportdate)"])
    found = {row[f"{period}(reportdate)"]: int(row["count"]) for row in answer.rows}
    assert found == expected
    assert list(found) == [*sorted(set(expected) - {""}), ""]
    assert answer["zone"] == ZONE.key
    assert rows_were_read(maximo) == reads_rows


async def test_the_latest_date(agent, maximo):
    (row,) = maximo.sql("select max(reportdate) latest from workorder where siteid = 'FLEET'")
    answer = await totals(agent, where="siteid = 'FLEET'", measures=["max(reportdate)"])
    expected = datetime.fromisoformat(row["latest"]).astimezone(ZONE).isoformat(timespec="seconds")
    assert answer["max(reportdate)"] == expected


async def test_grouping_by_a_related_field(agent, maximo):
    answer = await totals(agent, where="siteid = 'FLEET'", groupBy=["asset.priority"], measures="count,sum(estdur)")
    sql = (
        "select a.priority, count(*), sum(w.estdur) from workorder w left join asset a "
        "on a.assetnum = w.assetnum and a.siteid = w.siteid where w.siteid = 'FLEET' group by 1"
    )
    assert cells(answer.rows) == cells(maximo.sql(sql))
    assert "note" not in answer.facts


async def test_the_filter_chooses_which_child_rows_are_summed(agent, maximo):
    maximo.sql("update labtrans set craft = 'ELECT' where labtransid % 2 = 0")
    where = "siteid = 'FLEET' and labtrans.craft = 'ELECT'"
    answer = await totals(agent, where=where, measures=["sum(labtrans.regularhrs)"])
    (expected,) = maximo.sql(
        "select count(distinct refwo) n, sum(regularhrs) hours from labtrans where siteid = 'FLEET' and craft = 'ELECT'"
    )
    assert answer.facts == {"total": expected["n"], "sum(labtrans.regularhrs)": expected["hours"]}


async def test_top_takes_the_largest_and_says_what_is_left(agent, maximo):
    expected = maximo.sql("select assetnum, count(*) n from workorder group by 1 order by n desc, 1")
    answer = await totals(agent, groupBy=["assetnum"], top=3)
    assert answer.column("count") == [str(row["n"]) for row in expected[:3]]
    assert answer["more"] == f"{len(expected) - 3} more groups: raise top"
    smallest = await totals(agent, groupBy=["assetnum"], sort="count", top=1)
    assert smallest.column("count") == [str(expected[-1]["n"])]


async def test_a_long_answer_is_cut_and_says_so(connect):
    answer = await totals(await connect(MCP_MAX_RESULT_CHARS="2000"), groupBy=["wonum"])
    assert len(answer.text) <= 2000
    assert answer["more"].startswith(f"{answer['groups'] - len(answer.rows)} more groups")


async def test_groups_that_do_not_add_up_are_not_believed(agent, maximo):
    short = b'[{"worktype":"CM","count":3}]'
    maximo.inject(Fault("status", lambda request: "gbcols" in request.query, times=None, status=200, body=short))
    answer = await totals(agent, where="siteid = 'FLEET'", groupBy=["worktype"])
    sql = "select worktype, count(*) from workorder where siteid = 'FLEET' group by 1"
    assert cells(answer.rows) == cells(maximo.sql(sql))


async def test_a_measure_that_maximo_leaves_out_is_not_taken_for_empty(agent, maximo):
    (expected,) = maximo.sql("select count(*) n, sum(estdur) hours from workorder where siteid = 'FLEET'")
    maximo.sql("update workorder set remdur = null where remdur is not null")
    body = f'[{{"siteid":"FLEET","count":{expected["n"]}}}]'.encode()
    maximo.inject(Fault("status", lambda request: "gbcols" in request.query, times=None, status=200, body=body))
    assert (await totals(agent, where="siteid = 'FLEET'", measures=["sum(remdur)"]))["sum(remdur)"] is None
    assert not rows_were_read(maximo)
    assert (await totals(agent, where="siteid = 'FLEET'", measures=["sum(estdur)"]))["sum(estdur)"] == expected["hours"]


async def test_periods_where_maximo_refuses_offsets(agent, maximo):
    arguments = {"where": "siteid = 'BEDFORD'", "groupBy": ["year(reportdate)", "istask"], "measures": ["avg(estdur)"]}
    usual = await totals(agent, **arguments)
    assert not rows_were_read(maximo)
    maximo.switches.date_offsets_refused = True
    assert (await totals(agent, **arguments)).text == usual.text


async def test_too_many_rows_are_refused_after_one_page(connect, maximo):
    agent = await connect(MCP_MAX_SCAN_ROWS="1500")
    answer = await agent.fail("maximo_aggregate", osName=WORK_ORDERS, measures=["max(reportdate)"])
    assert answer.code == "too_many_rows"
    assert sum("pageno" in request.query for request in maximo.requests) == 1


async def test_policy_binds_totals(connect, maximo):
    agent = await connect(policy=f'sites = ["FLEET"]\nstructures = ["{WORK_ORDERS}"]\nhidden_fields = ["actlabcost"]')
    expected = cells(maximo.sql("select siteid, count(*) from workorder where siteid = 'FLEET'"))
    assert cells((await totals(agent, groupBy=["siteid"])).rows) == expected
    refuse_group_by(maximo)
    assert cells((await totals(agent, groupBy=["siteid"])).rows) == expected
    for arguments, code in [
        ({"where": "siteid = 'NASHUA'"}, "policy_denied"),
        ({"osName": "MXAPIASSET"}, "policy_denied"),
        ({"groupBy": ["actlabcost"]}, "unknown_field"),
        ({"measures": ["max(actlabcost)"]}, "unknown_field"),
        ({"where": "actlabcost > 100"}, "unknown_field"),
    ]:
        answer = await agent.fail("maximo_aggregate", **({"osName": WORK_ORDERS} | arguments))
        assert answer.code == code


async def test_mistakes_are_named(agent):
    for arguments, expected in [
        ({"groupBy": ["statsu"]}, "did you mean status"),
        ({"groupBy": ["month(status)"]}, "bad_group: status is not a date"),
        ({"groupBy": ["decade(reportdate)"]}, "day, week, month, quarter, year"),
        ({"measures": ["sum(description)"]}, "bad_measure: description is not a number"),
        ({"measures": ["median(estdur)"]}, "count, sum, avg, min, max"),
        ({"groupBy": ["status"], "sort": ["-cost"]}, "use one of status, count"),
    ]:
        assert expected in (await agent.fail("maximo_aggregate", osName=WORK_ORDERS, **arguments)).text


@pytest.mark.parametrize("group", ["status", "year(reportdate)"])
async def test_a_date_filter_where_maximo_refuses_offsets(agent, maximo, group):
    arguments = {"where": "siteid = 'NASHUA' and reportdate > '2024-01-01'", "groupBy": [group]}
    usual = await totals(agent, **arguments)
    maximo.switches.date_offsets_refused = True
    assert (await totals(agent, **arguments)).text == usual.text
    assert (await totals(agent, where="siteid = 'NASHUA' and reportdate > '9999-12-31T23:00-12:00'"))["total"] == 0
