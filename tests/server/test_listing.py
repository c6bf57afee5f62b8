"""Tool definitions are paid for in every conversation, so each change to them is deliberate and within a budget."""

import json
import os
from pathlib import Path

import pytest

SNAPSHOTS = Path(__file__).with_name("snapshots")
MAXIMO_BUDGET = {"tools": 36, "tokens": 5900}


async def listed(agent):
    tools = (await agent.client.list_tools()).tools
    return {tool.name: tool.model_dump(by_alias=True, exclude_none=True) for tool in tools}


def gpt2_tokens(definitions):
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_pretrained("openai-community/gpt2")
    except Exception as error:
        pytest.skip(f"the GPT-2 vocabulary cannot be downloaded ({type(error).__name__})")
    paid = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in definitions.values()]
    return len(tokenizer.encode(json.dumps(paid, separators=(",", ":"))).ids)


def schemas_within(schema):
    yield schema
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from schemas_within(inner)


async def test_definitions_match_their_snapshot(connect):
    """UPDATE_SNAPSHOTS=1 rewrites it."""
    definitions = await listed(await connect(MCP_PROFILE="full"))
    snapshot = SNAPSHOTS / "maximo.json"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(json.dumps(definitions, indent=1) + "\n")
    assert definitions == json.loads(snapshot.read_text())


async def test_the_core_profile_keeps_to_its_budget(agent, maximo):
    definitions = await listed(agent)
    assert not maximo.requests
    assert len(definitions) <= MAXIMO_BUDGET["tools"]
    assert not [name for name in definitions if name.startswith("ctx_") or "active" in name]
    assert gpt2_tokens(definitions) <= MAXIMO_BUDGET["tokens"]


async def test_only_configured_systems_are_listed_and_all_together_stay_under_the_hosts_caps(agent, connect, tmp_path):
    of_others = {"wxo_op_stage", "get_plant_overview"}
    alone = await listed(agent)
    assert not of_others & alone.keys()
    assert not [name for name in alone if name.startswith(("tdoms", "cmms", "wxo"))]
    unused = "http://127.0.0.1:1"  # Listing sends nothing.
    others = {"OPENPAGES_BASE_URL": unused, "OPENPAGES_USERNAME": "user", "OPENPAGES_PASSWORD": "password"}
    others |= {"TDOMS_URL": unused, "TDOMS_USERNAME": "user", "TDOMS_PASSWORD": "password"}
    together = await listed(await connect(CMMS_DB=str(tmp_path / "plant.db"), **others))
    assert alone.keys() | of_others < together.keys()
    assert len(together) <= 100
    assert max(map(len, together)) <= 40


async def test_schemas_are_plain(connect):
    for name, tool in (await listed(await connect(MCP_PROFILE="full"))).items():
        assert len(name) <= 40
        for schema in schemas_within(tool["inputSchema"]):
            assert isinstance(schema["type"], str), name
            assert ("items" in schema) == (schema["type"] == "array"), name
            assert not {"anyOf", "oneOf", "allOf", "$ref"} & schema.keys(), name


async def test_read_only_tools_that_write_are_neither_listed_nor_callable(connect):
    everything = await listed(await connect(MCP_PROFILE="full"))
    agent = await connect(MCP_PROFILE="full", MCP_READ_ONLY="true")
    offered = await listed(agent)
    assert {"ws_commit", "ws_update_field", "ws_undo"} <= everything.keys() - offered.keys()
    assert all(tool["annotations"]["readOnlyHint"] for tool in offered.values())
    for name in everything.keys() - offered.keys():
        assert (await agent.fail(name)).code == "unknown_tool"


async def test_toolsets_are_an_exact_choice(connect):
    assert set(await listed(await connect(MCP_TOOLSETS="audit, active_record"))) == {
        *("maximo_get_audit_logs", "ws_set_active", "ws_get_active")
    }


async def test_structured_output_is_opt_in(connect):
    arguments = {"osName": "MXAPIWODETAIL", "select": ["wonum"], "pageSize": 3}
    plain = await (await connect()).client.call_tool("os_query_builder", arguments)
    structured = await (await connect(MCP_STRUCTURED_OUTPUT="true")).client.call_tool("os_query_builder", arguments)
    assert plain.structured_content is None
    assert [row["#"] for row in structured.structured_content["rows"]] == [1, 2, 3]


async def test_strict_schemas_are_all_text_and_still_do_the_whole_job(connect):
    agent = await connect(MCP_PROFILE="full", MCP_STRICT_TOOL_SCHEMA="true")
    definitions = await listed(agent)
    declared = [inner for tool in definitions.values() for inner in tool["inputSchema"].get("properties", {}).values()]
    assert {inner["type"] for inner in declared} == {"string"}
    assert '"restId":string' in definitions["ws_multi_update"]["inputSchema"]["properties"]["updates"]["description"]
    options = '[{"relationship":"worklog","limit":"2"}]'
    found = await agent.query(
        "wonum = '1002'", '["wonum","worklog"]', pageSize="1", useLean="true", childOptions=options
    )
    assert len(found.tables["worklog#"]) == 2
    await agent.call("ws_multi_update", wsId=found["wsId"], updates='[{"restId":"#1","fields":{"wopriority":9}}]')
    assert (await agent.call("ws_commit", wsId=found["wsId"]))["applied"] == 1
