"""Other actions, scripts and reports. What they do differs at every site, so each test serves the replies it needs."""

import base64
import json

import pytest

from permitwork.sandbox.maximo import Fault
from tests.support.agent import WORK_ORDERS
from tests.support.maximo import ONE, work_order, writes

ALLOWED = {
    "duplicate": {"httpmethod": "GET", "type": "system"},
    "importfile": {"httpmethod": "POST", "type": "system"},
    "wsmethod:changeWOStatus": {"httpmethod": "POST", "type": "wsmethod"},
    "wsmethod:move": {"httpmethod": "POST", "type": "wsmethod"},
}
SCRIPTS = 'scripts = ["recalc"]'


def serve(maximo, reply, when, media_type="application/json"):
    body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
    maximo.inject(Fault("status", when, None, status=200, headers={"content-type": media_type}, body=body))


def action(name):
    return lambda request: request.query.get("action") == name


def is_script(request):
    return "/script/" in request.path


def sent(maximo, when):
    return list(filter(when, maximo.requests))


@pytest.fixture
def record(maximo):
    serve(maximo, {"allowedactions": ALLOWED}, lambda request: request.query.get("oslc.select") == "allowedactions")
    return {"osName": WORK_ORDERS, "restId": work_order(maximo)["workorderid"]}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_action_is_sent_once_and_not_called_verified(maximo, connect, record, mode):
    serve(maximo, {"return": "moved"}, action("wsmethod:move"))
    agent = await connect(mode=mode)
    done = await agent.call("maximo_invoke_action", **record, actionName="move", params={"to": "BR300"})
    assert (done["applied"], done["accepted"]) == (0, 1)
    assert "moved" in done.text
    assert [(request.override, request.json) for request in writes(maximo)] == [("PATCH", {"to": "BR300"})]
    assert "BR300" in agent.approver.questions[0]


async def test_an_action_that_acts_on_get_needs_approval_and_is_never_retried(maximo, connect, record):
    await (await connect("decline")).fail("maximo_invoke_action", **record, actionName="duplicate")
    assert not sent(maximo, action("duplicate"))
    maximo.inject(Fault("drop", action("duplicate")))
    assert (await (await connect()).fail("maximo_invoke_action", **record, actionName="duplicate"))[
        "state"
    ] == "unknown"
    assert len(sent(maximo, action("duplicate"))) == 1


async def test_an_answer_keeps_to_the_policy(maximo, connect, record):
    copy = {"wonum": "9", "lead": "SMITH", "lead_description": "SMITH", "apikey": "k3y", "rows": [{"siteid": "NASHUA"}]}
    serve(maximo, copy, action("duplicate"))
    agent = await connect(policy='sites = ["BEDFORD"]\nhidden_fields = ["workorder.lead"]')
    done = await agent.call("maximo_invoke_action", **record, actionName="duplicate")
    assert "wonum" in done.text
    assert not any(text in done.text for text in ("SMITH", "k3y", "NASHUA"))


async def test_what_would_go_round_a_check_is_refused(maximo, connect, record):
    agent = await connect(policy='sites = ["BEDFORD"]\nread_only_fields = ["location"]')
    for name, params, code in [
        ("changeWOStatus", {}, "action_not_allowed"),
        ("importfile", {}, "action_not_allowed"),
        ("workflow:WOAPPROVE", {}, "action_not_allowed"),
        ("duplicate", {"oslc.select": "*"}, "bad_arguments"),
        ("move", {"asset": {"newSite": "NASHUA"}}, "guard_violations"),
        ("move", {"newlocation": "BR300"}, "guard_violations"),
    ]:
        assert (await agent.fail("maximo_invoke_action", **record, actionName=name, params=params)).code == code
    assert not writes(maximo)


async def test_only_a_named_script_is_called_and_even_a_get_needs_approval(maximo, connect):
    call = {"scriptName": "recalc", "httpMethod": "GET"}
    for policy, answer in [("", "accept"), (f'{SCRIPTS}\noperations = ["read"]', "accept"), (SCRIPTS, "decline")]:
        await (await connect(answer, policy=policy, MCP_PROFILE="full")).fail("maximo_invoke_automation_script", **call)
    assert not sent(maximo, is_script)


@pytest.mark.parametrize(
    ("reply", "state"),
    [(b"12 rows done", "applied"), ({"rows": "12 rows"}, "applied"), ({"error": "12 rows are locked"}, "unknown")],
)
async def test_a_script_is_judged_by_what_it_says(maximo, connect, reply, state):
    serve(maximo, reply, is_script)
    agent = await connect(policy=f'{SCRIPTS}\nstructures = ["MXAPIASSET"]', MCP_PROFILE="full")
    done = await agent.attempt("maximo_invoke_automation_script", scriptName="Recalc", params={"n": 1}, body={"a": 2})
    assert (done["state"], done["applied"]) == (state, 0)
    assert "12 rows" in done.text
    ((path, query, body),) = [(one.path, one.query, one.json) for one in sent(maximo, is_script)]
    assert (path.endswith("/script/RECALC"), query["n"], body) == (True, "1", {"a": 2})
    await agent.call("ws_remove", wsId=done["wsId"])


async def test_a_script_whose_reply_is_lost_is_not_called_again(maximo, connect):
    maximo.inject(Fault("drop", is_script))
    agent = await connect(policy=SCRIPTS, MCP_PROFILE="full")
    lost = await agent.fail("maximo_invoke_automation_script", scriptName="recalc")
    assert (await agent.fail("ws_commit", wsId=lost["wsId"]))["state"] == "unknown"
    assert len(sent(maximo, is_script)) == 1


@pytest.fixture
def report(maximo):
    serve(maximo, [{"reportname": "woprint.rptdesign", "description": "Work Order Details"}], action("listreports"))
    serve(maximo, b"%PDF-1.4", action("genreport"), "application/pdf")
    return {"osName": WORK_ORDERS, "reportName": "woprint"}


async def test_a_report_covers_exactly_the_filter(maximo, connect, report):
    agent = await connect(MCP_PROFILE="full")
    assert (await agent.call("maximo_list_reports", osName=WORK_ORDERS)).column("reportName") == ["woprint.rptdesign"]
    where = f"({ONE}) or (siteid = 'NOWHERE' and wopriority = 1)"
    result = await agent.client.call_tool("maximo_run_report", report | {"where": where})
    assert base64.b64decode(result.content[1].resource.blob) == b"%PDF-1.4"
    (request,) = sent(maximo, action("genreport"))
    assert request.query["oslc.where"] == f"workorderid in [{work_order(maximo)['workorderid']}]"
    assert (await agent.fail("maximo_run_report", **report, where="wonum is not null")).code == "too_many_records"


async def test_under_a_limit_on_reading_a_report_must_be_named(maximo, connect, report):
    for policy in ('hidden_fields = ["lead"]', 'sites = ["BEDFORD"]', 'operations = ["read"]', "reports = []"):
        agent = await connect(policy=policy, MCP_PROFILE="full")
        assert (await agent.fail("maximo_run_report", **report, where=ONE)).code == "policy_denied"
    agent = await connect(policy='sites = ["BEDFORD"]\nreports = ["woprint"]', MCP_PROFILE="full")
    await agent.call("maximo_run_report", **report, where="wonum = '1001'")
    (request,) = sent(maximo, action("genreport"))
    assert "BEDFORD" in request.query["oslc.where"]


async def test_a_read_only_server_offers_nothing_that_acts(connect):
    tools = (await (await connect(MCP_PROFILE="full", MCP_READ_ONLY="true")).client.list_tools()).tools
    acting = ("status_change", "change_status", "send_", "start_", "invoke_", "add_", "run_report")
    names = {tool.name for tool in tools}
    assert not [name for name in names if any(part in name for part in acting)]
    assert {"maximo_get_workflow_assignments", "maximo_get_allowed_actions", "ws_get_attachment"} <= names
