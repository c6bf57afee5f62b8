"""A filter gives exactly the rows that the same condition gives in SQL on the sandbox's own tables."""

import random

from permitwork.sandbox.maximo import Switches
from tests.support.maximo import EITHER_WAY, every_row, work_order_keys

ASSET = "exists (select 1 from asset a where a.assetnum = workorder.assetnum and a.siteid = workorder.siteid and {})"
LOG = (
    "exists (select 1 from worklog l where l.recordkey = workorder.wonum and l.siteid = workorder.siteid"
    " and l.class = 'WORKORDER' and {})"
)
SAME_IN_SQL = [
    "siteid = 'BEDFORD' and (wopriority = 1 or worktype = 'EM')",
    "status = 'APPR' and (wopriority <= 2 or worktype in ('EM','CM')) and lead is null and description like '%pump%'",
    "status = 'WAPPR' and lead != 'JONES'",
    "status = 'WAPPR' and not (wopriority > 2 and worktype = 'CM')",
    "status not in ('CLOSE', '5CLOSED', 'COMP', 'APPR', 'CAN') and wopriority not in (1, 2)",
    "status = 'INPRG' and description not like '%pump%'",
    "description like 'rep%pump _'",
    "description like '%leak%' and description like '%pump%' and siteid = 'NASHUA'",
    "wopriority between 2 and 3 and status = 'WMATL'",
    "wopriority > 2.5 and status = 'WMATL'",
    "estdur > 7.5 and status = 'WSCH'",
    "istask = true and status = 'APPR'",
    "status = 'APPR' and status = 'WAPPR'",
    "status in ('WSCH', 'WMATL') and status in ('WMATL', 'CAN')",
    "wonum >= '1990' and siteid = 'BEDFORD'",
    "assetnum is not null and wopriority is null and status = 'APPR'",
]
CASES = [(text, text) for text in SAME_IN_SQL] + [
    ('status="wsch" and wopriority in [1,2]', "status = 'WSCH' and wopriority in (1, 2)"),
    ('description="%bearing%" and lead="*"', "description like '%bearing%' and lead is not null"),
    ('status!="[CLOSE,5CLOSED,COMP]" and lead!="*"', "status not in ('CLOSE','5CLOSED','COMP') and lead is null"),
    (
        {
            "conditions": [
                {"field": "status", "op": "in", "value": ["WSCH"]},
                {"field": "description", "op": "like", "value": "pump"},
            ]
        },
        "status = 'WSCH' and description like '%pump%'",
    ),
    ("wonum = 1001", "wonum = '1001'"),
    ("siteid = 'DENVER' and status_maxvalue = 'CLOSE'", "siteid = 'DENVER' and status = '5CLOSED'"),
    ("status_maxvalue not in ('CLOSE','CAN','COMP')", "status not in ('CLOSE','5CLOSED','CAN','COMP')"),
    ("status_maxvalue = 'APPR' or wopriority = 1", "status in ('APPR', 'WPCOND') or wopriority = 1"),
    ("status = 'APPR' and asset.priority = 1", "status = 'APPR' and " + ASSET.format("a.priority = 1")),
    (
        "status = 'APPR' and (asset.description like '%boiler%' or wopriority = 1)",
        "status = 'APPR' and (wopriority = 1 or " + ASSET.format("a.description like '%boiler%'") + ")",
    ),
    (
        "status = 'COMP' and worklog.createby = 'MILLER' and worklog.logtype = 'WORK'",
        "status = 'COMP' and " + LOG.format("l.createby = 'MILLER' and l.logtype = 'WORK'"),
    ),
    ("status = 'WSCH' and worklog.description is null", "status = 'WSCH' and not " + LOG.format("1")),
    (
        "status = 'APPR' and description_longdescription contains 'twice last night &'",
        "status = 'APPR' and description_longdescription like '%twice%'",
    ),
    ("reportdate >= '2026-01-01T00:00Z' and reportdate < '2026-02-01T05:00+05:00'", "reportdate like '2026-01%'"),
    ("reportdate >= now-500h", "reportdate >= strftime('%Y-%m-%dT%H:%M:%S', 'now', '-500 hours')"),
]


async def keys_found(agent, where, **more):
    first = await agent.query(where, ["wonum", "siteid"], pageSize=1000, **more)
    rows = await every_row(agent, first)
    assert len(rows) == first["total"]
    return {(row["wonum"], row["siteid"]) for row in rows}


@EITHER_WAY
async def test_filters_give_exactly_the_rows_of_sql(agent, maximo, switches):
    maximo.switches = switches()
    maximo.sql("delete from workorder where historyflag and workorderid % 4")
    matched = 0
    for where, sql in CASES:
        expected = work_order_keys(maximo, sql)
        assert await keys_found(agent, where) == expected, where
        matched += bool(expected)
    assert matched >= len(CASES) - 2


@EITHER_WAY
async def test_awkward_text_is_only_text(agent, maximo, switches):
    maximo.switches = switches()
    maximo.sql("delete from workorder where workorderid > 100")  # The awkward ones come first.
    everything = maximo.sql("select wonum, siteid, lower(description) as text from workorder")
    for text in ('6" valve', "O'Neil", "50%", "A,B", "#2 & #4", "=x", '" or wonum="1001', "\\", "_"):
        literal = "'{}'".format(text.replace("'", "''"))
        equal = {(row["wonum"], row["siteid"]) for row in everything if row["text"] == text.lower()}
        holding = {(row["wonum"], row["siteid"]) for row in everything if text.lower() in (row["text"] or "")}
        assert await keys_found(agent, f"description = {literal}") == equal, text
        assert await keys_found(agent, f"description contains {literal}") == holding, text
        assert await keys_found(agent, None, searchTerms=text) == holding, text


ATOMS = [
    *(f"wopriority {op} {n}" for op in ("=", "!=", "<", ">=") for n in (1, 3)),
    *(f"worktype {op} 'CM'" for op in ("=", "!=")),
    *("lead is null", "lead in ('JONES','DIAZ')", "lead not in ('JONES','DIAZ')", "estdur <= 4", "istask = 0"),
    *("description like '%pump%'", "description like 'in%'", "description like '%e_k%'", "siteid = 'NASHUA'"),
]


def random_filter(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(ATOMS)
    joined = f" {rng.choice(['and', 'or'])} ".join(random_filter(rng, depth - 1) for _ in range(rng.randint(2, 3)))
    return f"{'not ' * (rng.random() < 0.3)}({joined})"


@EITHER_WAY
async def test_random_filters_agree_with_sql(agent, maximo, switches):
    maximo.switches = switches()
    rng = random.Random(7)
    for _ in range(25):
        where = f"status = 'WSCH' and {random_filter(rng, 3)}"
        assert await keys_found(agent, where) == work_order_keys(maximo, where), where


async def test_a_time_stands_for_its_second_and_a_date_for_the_users_day(agent, maximo):
    maximo.sql("update workorder set reportdate = '2001-03-04T03:30:15.750+00:00' where wonum = '1001'")
    expected = work_order_keys(maximo, "wonum = '1001'")
    shown = (await agent.query("wonum = '1001'", ["reportdate"])).rows[0]["reportdate"]
    assert shown.startswith("2001-03-03")
    for where in (f"reportdate = '{shown}'", f"reportdate <= '{shown}'", "reportdate = 2001-03-03"):
        assert await keys_found(agent, where) == expected, where
    assert await keys_found(agent, f"reportdate > '{shown}' and reportdate < 2002-01-01") == set()


async def test_a_site_that_refuses_offsets_gets_the_same_rows(agent, maximo):
    maximo.switches = Switches(date_offsets_refused=True)
    found = await keys_found(agent, "reportdate >= '2026-01-01T00:00Z' and reportdate < '2026-02-01T00:00Z'")
    assert found == work_order_keys(maximo, "reportdate like '2026-01%'") != set()


async def test_a_long_list_is_split_to_fit_the_address(agent, maximo):
    maximo.switches = Switches(max_url_length=8000)
    where = f"wonum in ({','.join(repr(str(number)) for number in range(1500, 4000))})"
    assert await keys_found(agent, where) == work_order_keys(maximo, where) != set()


async def test_a_wrong_filter_is_refused_with_the_way_out(agent):
    for where, code, hint in [
        ("wopriorty = 1", "unknown_field", "wopriority"),
        ("asset.descripton = 'x'", "unknown_field", "description"),
        ("worklg.description = 'x'", "unknown_child", "worklog"),
        ("status = APPR", "bad_filter", "quotes"),
        ("wopriority = 'high'", "bad_filter", "whole number"),
        ("reportdate > '01/02/2024'", "bad_filter", "2025-03-31"),
        ("reportdate > today-12m", "bad_filter", "min h d w M"),
        ("wopriority like '1%'", "bad_filter", "not text"),
        ("status_maxvalue = 'CLOSED'", "bad_filter", "CLOSE"),
    ]:
        answer = await agent.fail("os_query_builder", osName="MXAPIWODETAIL", where=where)
        assert (answer.code, hint in answer.text) == (code, True), answer.text


async def test_too_much_to_narrow_is_refused_after_one_page(connect, maximo):
    agent = await connect(MCP_MAX_SCAN_ROWS="1500")
    answer = await agent.fail("os_query_builder", osName="MXAPIWODETAIL", where="description not like '%x%'")
    assert answer.code == "too_many_rows"
    assert len(maximo.requests) == 2


async def test_no_rows_for_an_unlisted_value_says_so(agent):
    answer = await agent.query("status = 'APPROVED'")
    assert (answer["total"], "APPR" in answer["hint"].partition("try")[2]) == (0, True)
