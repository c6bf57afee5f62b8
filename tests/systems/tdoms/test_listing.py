import json
import os
import subprocess
import sys
from pathlib import Path

from permitwork.core.callers.grants import Scope
from permitwork.systems.tdoms.catalogue.operations import operations
from tests.server.test_listing import gpt2_tokens, listed, schemas_within
from tests.systems.tdoms.helpers import on, task_row, writes

SEVEN = [
    *("tdoms_list_connections", "tdoms_get_current_context", "tdoms_list_capabilities", "tdoms_discover_options"),
    *("tdoms_plan_workflow", "tdoms_execute_workflow", "tdoms_get_workflow_status"),
]


async def test_the_core_profile_is_the_seven_tools_of_its_snapshot(agent, tdoms):
    """UPDATE_SNAPSHOTS=1 rewrites it."""
    definitions, snapshot = await listed(agent), Path(__file__).with_name("snapshot.json")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(json.dumps(definitions, indent=1) + "\n")
    assert list(definitions) == SEVEN
    assert definitions == json.loads(snapshot.read_text())
    assert not tdoms.requests
    assert gpt2_tokens(definitions) <= 1500


async def test_the_full_profile_names_every_operation_with_a_plain_schema(connect):
    agent = await connect(TDOMS_MCP_PROFILE="full")
    definitions = await listed(agent)
    assert {"ws_commit", "tdoms_call_api", "tdoms_read_tasks"} <= definitions.keys()
    for one in (one for one in operations().values() if one.kind != "login"):
        tool = agent.runtime.tools["tdoms_" + one.name.replace(".", "_").replace("-", "_")]
        assert tool.scope is (Scope.READ if one.kind == "read" else Scope.WRITE)
    for name, tool in definitions.items():
        assert len(name) <= 40
        for schema in schemas_within(tool["inputSchema"]):
            assert isinstance(schema["type"], str), name
            assert ("items" in schema) == (schema["type"] == "array"), name


async def test_named_tools_and_call_api_take_the_same_approval(connect, tdoms):
    answers = iter(["decline", "accept", "accept"])
    agent = await connect(lambda _: next(answers), MCP_PROFILE="full")
    assert (await agent.fail("tdoms_task_delete", **on("ST0064")))["state"] == "rejected"
    assert (await agent.fail("tdoms_call_api", path="OMQRNO/addDataArea")).code == "unknown_endpoint"
    assert (await agent.call("tdoms_call_api", path="OMQRIA/ref/CUSTOMER/*FILE/SALES_PRD/*NONE")).text.count(
        "CREDITCHK"
    )
    assert (await agent.call("tdoms_read_task_objects", **on("ST0041"))).column("objectCode") == ["SLS002"]
    assert not writes(tdoms)
    await agent.call("tdoms_task_change", **on("ST0064"), expectedNumberOfHours=8)
    data = {"applicationCode": "SALES", "fixNumber": "ST0064", "programmer": "PGMR2"}
    await agent.call("tdoms_call_api", path="OMQRTA/change", body={"interfaceLevel": "V3R0M0", "changeData": data})
    assert [task_row(tdoms, "ST0064")[name] for name in ("programmer", "expectedNumberOfHours")] == ["PGMR2", 8]


async def test_read_only_offers_no_way_to_write(connect):
    agent = await connect(MCP_PROFILE="full", MCP_READ_ONLY="true")
    assert all(tool["annotations"]["readOnlyHint"] for tool in (await listed(agent)).values())
    assert (await agent.fail("tdoms_plan_workflow")).code == "unknown_tool"
    assert "mutation" not in (await agent.call("tdoms_list_capabilities")).text


async def test_capabilities_can_be_searched_and_describe_inputs(agent):
    assert "branch.stash" in (await agent.call("tdoms_list_capabilities", search="stash a branch")).column("name")[:2]
    inputs = (await agent.call("tdoms_list_capabilities", workflow="task-ratification")).rows
    assert {"input": "ratificationCode", "takes": "0|1", "required": "yes"} in inputs


def test_importing_the_package_does_not_read_the_catalogue():
    check = "import sys, permitwork.systems.tdoms; sys.exit(any('tdoms.catalogue' in name for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
