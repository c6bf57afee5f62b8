from tests.support.company import serving_here
from tests.systems.openpages.support import ask, refusal, writes

FIRST = "SELECT [Name] FROM [Issue] LIMIT 1"


async def test_a_type_outside_the_policy_is_refused_each_way(connect, openpages):
    agent = await connect(policy='structures = ["SOXIssue"]')
    for statement in (
        "SELECT [Name] FROM [Action Item]",
        "SELECT [Issue].[Name] FROM [Issue] JOIN [SOXTask] ON PARENT([Issue])",
        "SELECT [Name] FROM [Issue] WHERE EXISTS (SELECT 1 FROM [SOXTask] WHERE PARENT([Issue]))",
        "SELECT [Name] FROM [Issue] UNION SELECT [Name] FROM [SOXTask]",
    ):
        assert (await refusal(agent, statement)).code == "policy_denied"
    for tool, arguments in (
        ("wxo_op_get_object", {"restId": "10013"}),
        ("wxo_op_discover_schema", {"object_name": "SOXTask"}),
        ("wxo_op_stage", {"action": "link", "restId": "10012", "parent": "Risk/RSK-0002"}),
        ("wxo_op_stage", {"action": "create", "type": "SOXTask"}),
    ):
        assert (await agent.fail(tool, **arguments)).code == "policy_denied"
    assert "link" not in (await agent.call("wxo_op_get_object", restId="10012")).tables
    assert "SOXTask" not in (await agent.call("wxo_op_discover_schema")).text
    ws_id = (await ask(agent, FIRST))["wsId"]
    assert (await agent.fail("ws_delete_record", wsId=ws_id, restId="10013")).code == "record_not_found"
    assert "objects below it" in (await agent.call("ws_delete_record", wsId=ws_id, restId="#1"))["guard_violations"][0]
    await agent.fail("ws_commit", wsId=ws_id)
    assert not writes(openpages)


async def test_a_hidden_field_cannot_be_read_tested_or_written(connect):
    agent = await connect(policy='hidden_fields = ["Issue.Issue Owner", "Site-Iss:Source"]')
    for clause in ("WHERE [Issue Owner] = 'x'", "ORDER BY [OPSS-Iss:Assignee]", "GROUP BY [Source]"):
        assert (await refusal(agent, f"SELECT COUNT(*) FROM [Issue] {clause}")).code == "unknown_field"
    everything = await ask(agent, "SELECT * FROM [Issue] LIMIT 1")
    schema = await agent.call("wxo_op_discover_schema", object_name="Issue")
    for answer in (everything, schema, await agent.call("wxo_op_get_object", restId="10012")):
        assert not [word for word in ("Assignee", "Source", "retail.analyst") if word in answer.text]
    assert (
        await agent.fail("ws_batch_update", wsId=everything["wsId"], fields={"Source": "Audit"})
    ).code == "unknown_field"


async def test_operations_and_frozen_fields_block(connect):
    agent = await connect(policy='operations = ["read", "update"]\nread_only_fields = ["Issue Owner"]')
    assert (await agent.call("wxo_op_stage", action="start_workflow", restId="10012"))["guard_violations"]
    ws_id = (await ask(agent, FIRST))["wsId"]
    assert (await agent.call("ws_batch_update", wsId=ws_id, fields={"OPSS-Iss:Assignee": "x"}))["guard_violations"]
    assert (await refusal(await connect(policy="operations = []"), FIRST)).code == "policy_denied"


async def test_a_rule_approves_only_its_fields(connect):
    rule = 'name = "n"\nsystem = "openpages"\nstructures = ["SOXIssue"]\noperations = ["update"]\nmax_records = 1'
    agent = await connect("decline", policy=f'[[approve]]\n{rule}\nfields = ["OPSS-Iss:Due Date"]')
    for fields, state in (({"Due Date": "2027-05-05"}, "applied"), ({"Status": "Closed"}, "rejected")):
        ws_id = (await ask(agent, FIRST))["wsId"]
        await agent.call("ws_batch_update", wsId=ws_id, fields=fields)
        assert (await agent.attempt("ws_commit", wsId=ws_id))["state"] == state


async def test_read_only_mode_offers_no_way_to_write(connect):
    agent = await connect(MCP_READ_ONLY="true")
    assert (await agent.fail("wxo_op_stage", action="start_workflow", restId="10012")).code == "unknown_tool"
    assert (await ask(agent, FIRST))["shown"] == 1


async def test_a_remote_caller_is_held_to_their_scopes_and_own_credential(environment):
    async with serving_here(environment) as company:
        reader = await company.agent((await company.token("read"))[0])
        assert (await ask(reader, FIRST))["shown"] == 1
        assert (await reader.fail("wxo_op_stage", action="create", type="Issue")).code == "insufficient_scope"
        token, caller = await company.token()
        connections = company.runtime.connections
        own = {"OPENPAGES_USERNAME": "sandbox", "OPENPAGES_PASSWORD": "not the server's"}
        await connections.store_own(caller, connections["openpages"], own)
        stranger = await company.agent(token)
        assert (await refusal(stranger, FIRST)).code == "auth_failed"
        assert (await stranger.fail("wxo_op_discover_schema")).code == "auth_failed"
