"""A site's scripts as the tools script_<name>."""

import asyncio
import json

import pytest
from mcp import Client, types

from permitwork.server.app import build_server
from tests.support.maximo import work_order, writes

FULL = {"MCP_PROFILE": "full"}


@pytest.fixture(autouse=True)
def marked_scripts(maximo):
    for row in (
        ("ESCALATEWO", "mcptool", "ALN", "Escalate", None),
        ("ESCALATEWO", "wonum", "ALN", None, "The work order"),
        ("ESCALATEWO", "dry_run", "YORN", None, None),
        ("ESCALATEWO", "endpoint", "ALN", "a constant", None),
        ("SITESUMMARY", "siteid", "ALN", None, None),
    ):
        columns = "autoscript, varname, literaldatatype, varbindingvalue, description"
        maximo.sql(f"insert into autoscriptvars ({columns}) values (?, ?, ?, ?, ?)", row)


async def listed(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools if tool.name.startswith("script_")}


async def found(agent):
    await agent.runtime.site_tools.load(0)
    return await listed(agent.client)


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({}, []),
        (FULL, ["escalatewo"]),
        ({"MCP_TOOLSETS": "call_scripts"}, ["escalatewo"]),
        ({"policy": 'scripts = ["SITESUMMARY", "ABSENT"]'}, ["sitesummary"]),
        (FULL | {"policy": "scripts = []"}, []),
        (FULL | {"policy": 'sites = ["BEDFORD"]'}, []),
        (FULL | {"policy": 'read_only_scripts = ["SITESUMMARY"]'}, ["escalatewo", "sitesummary"]),
        (FULL | {"policy": 'read_only_scripts = ["SITESUMMARY"]', "MCP_READ_ONLY": "true"}, ["sitesummary"]),
    ],
)
async def test_which_are_listed(connect, settings, names):
    assert list(await found(await connect(**settings))) == [f"script_{name}" for name in names]


async def test_a_script_is_a_write_with_the_sites_inputs(connect, maximo):
    agent = await connect(**FULL)
    tool = (await found(agent))["script_escalatewo"]
    inputs = {"dry_run": {"type": "boolean"}, "wonum": {"type": "string", "description": "The work order"}}
    assert (tool.input_schema["properties"], tool.annotations.read_only_hint) == (inputs, False)
    answer = await agent.call(tool.name, wonum=1001)
    assert (answer["accepted"], work_order(maximo)["wopriority"]) == (1, 1)
    assert "1001" in agent.approver.questions[0]
    assert [json.loads(request.body) for request in writes(maximo)] == [{"wonum": "1001"}]
    assert "no open work order" in (await agent.fail(tool.name, wonum="0")).text
    assert (await agent.fail(tool.name, endpoint="mine")).code == "bad_arguments"


async def test_a_declined_call_is_not_sent(connect, maximo):
    answer = await (await connect("decline", **FULL)).fail("script_escalatewo", wonum="1001")
    assert (answer["state"], writes(maximo)) == ("rejected", [])


async def test_only_policy_makes_a_script_a_read(connect):
    agent = await connect(policy='read_only_scripts = ["SITESUMMARY"]\nhidden_fields = ["openworkorders"]')
    assert (await agent.call("script_sitesummary", siteid="BEDFORD"))["answer"] == {"status": "ok", "siteid": "BEDFORD"}
    assert (await agent.fail("script_sitesummary", siteid="NONE")).code == "script_failed"
    assert agent.approver.questions == []


async def test_the_list_comes_from_the_cache_and_never_from_maximo(connect, maximo):
    first = await connect(**FULL)
    assert await listed(first.client) == {}
    await found(first)
    maximo.switches.forbidden_structures = {"MXAPIAUTOSCRIPT"}
    second = await connect(**FULL)
    assert list(await listed(second.client)) == ["script_escalatewo"]
    assert list(await found(second)) == ["script_escalatewo"], "a failed refresh keeps the list"


async def test_a_host_is_told_when_the_list_changes(connect, maximo):
    runtime, told = (await connect(**FULL)).runtime, asyncio.Event()

    async def notice(message):
        if isinstance(message, types.ToolListChangedNotification):
            told.set()

    async with Client(build_server(runtime), mode="legacy", message_handler=notice) as client:
        assert client.server_capabilities.tools.list_changed
        assert await listed(client) == {}
        await asyncio.wait_for(told.wait(), 20)
        assert list(await listed(client)) == ["script_escalatewo"]


async def test_so_is_one_that_listens(connect, maximo):
    agent = await connect(mode="auto", **FULL)
    await found(agent)
    async with agent.client.listen(tools_list_changed=True) as changes:
        maximo.sql("update autoscript set active = 0")
        await agent.runtime.site_tools.load(0)
        await asyncio.wait_for(anext(aiter(changes)), 20)
    assert await listed(agent.client) == {}
    assert (await agent.fail("script_escalatewo", wonum="1001")).code == "unknown_tool"
