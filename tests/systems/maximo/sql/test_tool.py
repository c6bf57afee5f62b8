import asyncio

import pytest

from permitwork.core.call import Decision
from permitwork.core.plans.desk import Desk
from permitwork.core.records.text import was_shortened
from tests.support.maximo import writes
from tests.systems.maximo.sql.samples import SAMPLES

TOOL = "maximo_sql_query"


@pytest.fixture(autouse=True)
def run_sql_query_is_installed(maximo):
    maximo.sql("insert into autoscript (autoscript) values ('RUNSQLQUERY')")


@pytest.fixture
def environment(environment):
    return environment | {"MCP_PROFILE": "full"}


async def listed(agent):
    await agent.runtime.site_tools.load(0)
    return {tool.name for tool in (await agent.client.list_tools()).tools if "sql" in tool.name}


@pytest.mark.parametrize(("tool", "parameter"), [(TOOL, "sql"), ("script_runsqlquery", "query")])
async def test_the_six_samples(agent, maximo, tool, parameter):
    answers = [await agent.attempt(tool, **{parameter: sql}, reason="a check") for sql in SAMPLES]
    assert [answer.code if answer.is_error else None for answer in answers] == list(SAMPLES.values())
    assert (answers[0]["total"], list(answers[0].rows[0])) == (3, ["WONUM", "DESCRIPTION", "STATUS", "SITEID"])
    assert answers[1].column("N") == [str(len(maximo.sql("select 1 from workorder")))]
    assert "nosuchcol" in answers[5].text
    assert len(agent.approver.questions) == len(writes(maximo)) == 3, "nobody is asked about a refused statement"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_every_call_is_approved_and_audited_without_its_rows(connect, mode):
    agent, sql = await connect(mode=mode), "select 'ro' || 'ws!' as n from sysibm.sysdummy1 with ur"
    for _ in range(2):
        assert (await agent.call(TOOL, sql=f"{sql} -- harmless", reason="month end")).column("N") == ["rows!"]
    first, _ = agent.approver.questions
    assert all(
        part in first for part in ("asks to run SQL in maximo", f'\n    sql: "{sql}"\n', "month end", "bypasses")
    )
    trail = (await agent.call("maximo_get_audit_logs")).text
    assert trail.count(sql) == trail.count("month end") == 2
    assert "rows!" not in trail


async def test_a_declined_statement_is_not_sent(connect, maximo):
    answer = await (await connect("decline")).fail(TOOL, sql="select 1", reason="why")
    assert (answer["state"], writes(maximo)) == ("rejected", [])


async def test_only_a_person_approves_and_the_rows_come_in_full_afterwards(connect, maximo):
    policy = 'operations = ["read"]\nread_only_scripts = ["RUNSQLQUERY"]'
    agent = await connect(None, policy=policy, MCP_APPROVAL="client", MCP_MAX_RESULT_CHARS="4000")
    sql = "select wonum, description from workorder order by workorderid"
    assert (await agent.call("script_runsqlquery", query=sql))["state"] == "awaiting_approval"
    waiting = await agent.call(TOOL, sql=sql, reason="why", confirm=True)
    assert (waiting["state"], writes(maximo)) == ("awaiting_approval", [])
    desk = Desk(agent.runtime.store)
    plan = await desk.plan(waiting["planId"])
    await desk.decide(plan.id, plan.digest, Decision(True), by="an administrator", how="console")
    page = await agent.call("ws_commit_status", planId=plan.id)
    assert "200 rows" in page["cut"]
    assert "total" not in page.facts
    numbers = page.column("WONUM")
    while "more" in page.facts:
        page = await agent.call("ws_commit_status", planId=plan.id, offset=len(numbers))
        numbers += page.column("WONUM")
    assert numbers == [row["wonum"] for row in maximo.sql(f"{sql} limit 200")]
    await agent.call("ws_commit", wsId=waiting["wsId"])
    assert len(writes(maximo)) == 1, "one approval runs it once"


async def test_a_value_that_was_cut_cannot_be_written_back(agent):
    answer = await agent.call(TOOL, sql=f"select '{'x' * 501}' as a, '{'y' * 500}' as b", reason="why")
    assert [was_shortened(value) for value in answer.rows[0].values()] == [True, False]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ("delete from applicationauth where optionname = 'MCPSQLREAD'", "not_granted"),
        ("delete from sigoption where optionname = 'MCPSQLREAD'", "not_granted"),
        ("delete from applicationauth where app = 'AUTOSCRIPT'", "not_granted"),
        ("delete from autoscript where autoscript = 'MCPUTILS.SQLQUERY'", "not_installed"),
    ],
)
async def test_what_is_missing_in_maximo_is_named(agent, maximo, change, code):
    maximo.sql(change)
    assert (await agent.fail(TOOL, sql="select 1", reason="why")).code == code


async def test_the_guard_cannot_be_passed_by_calling_the_script_another_way(connect, maximo):
    agent = await connect(policy='scripts = ["RUNSQLQUERY", "MCPUTILS.SQLQUERY"]')
    for name in ("runsqlquery", "MCPUTILS.SQLQUERY"):
        answer = await agent.fail("maximo_invoke_automation_script", scriptName=name, body={"query": "select 1"})
        assert answer.code == "script_not_allowed"
    assert await listed(agent) == {TOOL, "script_runsqlquery"}
    assert writes(maximo) == []


@pytest.mark.parametrize(
    "limit", ['sites = ["BEDFORD"]', 'hidden_fields = ["payrate"]', 'read_only_fields = ["lead"]', "structures = []"]
)
async def test_neither_tool_is_offered_when_policy_limits_data(connect, limit):
    agent = await connect(policy=f'{limit}\nscripts = ["RUNSQLQUERY"]')
    assert await listed(agent) == set()
    answers = await asyncio.gather(agent.fail(TOOL, sql="select 1"), agent.fail("script_runsqlquery", query="select 1"))
    assert [answer.code for answer in answers] == ["unknown_tool"] * 2


@pytest.mark.parametrize(
    ("settings", "tools"),
    [
        ({"MCP_PROFILE": "core"}, set()),
        ({"MCP_PROFILE": "core", "MCP_COPILOT_MODE": "true"}, {TOOL}),
        ({"MCP_PROFILE": "core", "policy": 'scripts = ["RUNSQLQUERY"]'}, {"script_runsqlquery"}),
        ({"MCP_TOOLSETS": "sql,commit"}, {TOOL}),
        ({"MCP_READ_ONLY": "true"}, set()),
    ],
)
async def test_which_settings_offer_them(connect, settings, tools):
    assert await listed(await connect(**settings)) == tools
