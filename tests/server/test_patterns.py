"""The main jobs, through a real client and a server process on stdio, on both kinds of protocol revision."""

import pytest

from tests.support.maximo import ONE, work_order, work_order_keys

pytestmark = pytest.mark.parametrize("mode", ["legacy", "auto"])


async def test_read_update_and_create(connect, maximo, mode):
    agent = await connect(mode=mode, stdio=True)
    assert (agent.client.protocol_version >= "2026") == (mode == "auto")

    found = await agent.call("maximo_get_metadata", uri="maximo://os/search/work+order")
    assert "MXAPIWODETAIL" in found.text
    schema = await agent.call("maximo_get_metadata", uri="maximo://os/MXAPIWODETAIL/schema")
    assert "wopriority" in schema.column("field")
    where = "status = 'APPR' and wopriority = 1 and siteid = 'NASHUA'"
    ws_id = (await agent.query(where, ["wonum", "siteid"], pageSize="100"))["wsId"]
    for tool in ("ws_load", "ws_get_records"):
        rows = (await agent.call(tool, wsId=ws_id, useLean=True)).rows
        assert {(row["wonum"], row["siteid"]) for row in rows} == work_order_keys(maximo, where) != set()
    await agent.call("ws_remove", wsId=ws_id)
    assert (await agent.fail("ws_get_records", wsId=ws_id)).code == "ws_not_found"

    ws_id = (await agent.query(ONE))["wsId"]
    await agent.call("ws_load", wsId=ws_id)
    await agent.call("ws_update_field", wsId=ws_id, restId="#1", field="description", value="Réparer la pompe")
    assert (await agent.call("ws_preview_changes", wsId=ws_id)).column("after") == ["Réparer la pompe"]
    assert (await agent.call("ws_commit", wsId=ws_id))["state"] == "applied"
    await agent.call("ws_remove", wsId=ws_id)
    assert work_order(maximo)["description"] == "Réparer la pompe"

    ws_id = (await agent.call("ws_init_new_record", osName="MXAPISR"))["wsId"]
    await agent.call("ws_update_draft", wsId=ws_id, fields={"description": "Lamp out", "reportedby": "DIAZ"})
    assert (await agent.call("ws_preview_changes", wsId=ws_id))["staged"] == 1
    created = await agent.call("ws_commit", wsId=ws_id)
    await agent.call("ws_remove", wsId=ws_id)
    (stored,) = maximo.sql("select ticketid, reportedby from sr where description = 'Lamp out'")
    assert (created.column("records"), stored["reportedby"]) == ([f"{stored['ticketid']}/SR"], "DIAZ")
    assert len(agent.approver.questions) == 2


async def test_metadata_is_served_as_resources_too(connect, mode):
    agent = await connect(mode=mode)
    templates = [one.uri_template for one in (await agent.client.list_resource_templates()).resource_templates]
    assert "maximo://os/{osName}/subschemas/{childObject}" in templates
    for path, expected in (("schema", "wonum"), ("relatedObjects", "WOWORKLOG"), ("subschemas/worklog", "logtype")):
        (contents,) = (await agent.client.read_resource(f"maximo://os/MXAPIWODETAIL/{path}")).contents
        assert expected in contents.text
