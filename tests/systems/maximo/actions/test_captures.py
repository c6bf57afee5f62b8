"""Real replies, served in the sandbox's place."""

import json

import pytest

from permitwork.sandbox.maximo import Fault
from permitwork.systems.maximo.actions.transitions import meant
from tests.support.agent import WORK_ORDERS
from tests.support.maximo import ONE, work_order


@pytest.fixture
def captured(captures):
    return lambda name: json.loads((captures / "maximo" / name).read_text())


def serve(maximo, document, when):
    headers = {"content-type": "application/json"}
    maximo.inject(Fault("status", when, None, status=200, headers=headers, body=json.dumps(document).encode()))


def test_allowed_states_of_7_6(captured):
    states = captured("mxapiwodetail.760.allowedstates.json")["member"][0]["allowedstates"]
    statuses = [status for synonyms in states.values() for status in synonyms]
    asked = ("wpcond", "In Progress", "APPR", "CAN")
    assert [meant(text, statuses) for text in asked] == ["WPCOND", "INPRG", None, None]


async def test_allowed_actions_are_an_object(maximo, agent, captured):
    actions = {
        **captured("mxapiinspectionres.allowedactions.json")["member"][0]["allowedactions"],
        **captured("allowedactions.script.json")["member"][0]["allowedactions"],
    }
    serve(maximo, {"allowedactions": actions}, lambda request: request.query.get("oslc.select") == "allowedactions")
    listed = await agent.call("maximo_invoke_action", osName=WORK_ORDERS, restId=work_order(maximo)["workorderid"])
    params = dict(zip(listed.column("action"), listed.column("params"), strict=True))
    assert (params["sigopgranted"], params["notify"], params["ACTIONTEST"]) == ("app optionname", "eventname", "")
    assert "importfile" not in params


async def test_a_list_of_attachments(maximo, agent, captured):
    serve(maximo, captured("doclinks.collection.json"), lambda request: request.path.endswith("/doclinks"))
    listed = await agent.call("ws_list_attachments", wsId=(await agent.query(ONE))["wsId"], restId="#1")
    (row,) = listed.rows
    assert (row["attachmentRef"], row["fileName"], row["bytes"]) == ("75", "linearasset_screenshot.png", "3045941")


async def test_an_input_node_stalls_a_start(maximo, agent, captured):
    serve(maximo, captured("workflow.inputnode.json"), lambda request: request.method == "POST")
    record = {"osName": WORK_ORDERS, "restId": work_order(maximo)["workorderid"]}
    stalled = await agent.fail("maximo_start_workflow", **record, processName="WORKORDER")
    assert (stalled["state"], stalled["stalled"]) == ("failed", 1)
    assert "Regional Supervisor" in stalled.text
