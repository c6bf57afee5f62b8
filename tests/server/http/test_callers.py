"""Each caller has their own work, their own credential and their own say."""

import base64

import pytest

from permitwork.core.callers.credentials import CredentialSettings, OwnCredentials
from permitwork.core.errors import Failure
from permitwork.core.results import File, Result
from permitwork.store.rows import Credential
from tests.support.company import bearer
from tests.support.maximo import ONE, staged_priority, work_order, writes

SECOND_PERSON = """
[[second_person]]
name = "priorities"
fields = ["wopriority"]
role = "supervisor"
"""


async def waiting_plan(agent, **change):
    answer = await agent.call("ws_commit", wsId=await staged_priority(agent, **change))
    assert answer["state"] == "awaiting_approval"
    return answer


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_machine_cannot_approve_its_own_plan_by_any_channel(serve, maximo, mode):
    company = await serve(MCP_APPROVAL="ask")
    token, _ = await company.token("read write approve admin")
    agent = await company.agent(token, "accept", mode)
    plan = await waiting_plan(agent)
    assert plan["link"] == f"{company.url}/console/plans/{plan['planId']}"
    assert (await company.decide(plan["planId"], token)).status_code == 403
    assert (agent.approver.questions, writes(maximo)) == ([], [])
    assert (await company.decide(plan["planId"])).status_code == 200
    assert (await agent.call("ws_commit_status", planId=plan["planId"]))["state"] == "applied"


async def test_another_callers_ids_lead_nowhere(serve):
    company = await serve(MCP_PROFILE="full")
    owner, other = await company.agent(), await company.agent()
    plan = await waiting_plan(owner)
    notes = (await owner.call("ctx_create", initial_context={"a": 1}))["session_id"]
    on_set = {"wsId": plan["wsId"]}
    for tool in (
        "ws_load",
        "ws_get_records",
        "ws_preview_changes",
        "ws_commit",
        "ws_commit_status",
        "ws_discard",
        "ws_remove",
    ):
        assert (await other.fail(tool, **on_set)).code == "ws_not_found", tool
    assert (await other.fail("maximo_change_status", **on_set, newStatus="CAN")).code == "ws_not_found"
    await company.decide(plan["planId"])
    for tool in ("ws_commit_status", "ws_undo"):
        assert (await other.fail(tool, planId=plan["planId"])).code == "plan_not_found"
    await other.fail("ctx_get", session_id=notes)
    assert (await waiting_plan(other, value=8))["planId"] != plan["planId"]
    assert (await other.call("maximo_get_audit_logs", planId=plan["planId"]))["total"] == 0
    admin = await company.agent((await company.token("read admin"))[0])
    assert (await admin.call("maximo_get_audit_logs", planId=plan["planId"]))["total"] > 0


async def test_equal_requests_of_two_callers_are_two_plans(company):
    plans = [(await waiting_plan(await company.agent()))["planId"] for _ in range(2)]
    assert plans[0] != plans[1]


async def test_a_second_person_with_the_role_must_approve(serve, maximo):
    company = await serve(SECOND_PERSON, MCP_APPROVAL="client")
    agent = await company.agent((await company.token(acts_for="account:one"))[0])
    plan = await waiting_plan(agent)
    assert "second person" in plan["approver"]
    without_role, _ = await company.token("approve")
    same_person, _ = await company.token("approve", ["supervisor"], "account:one")
    assert (await company.http.get("/api/plans", headers=bearer(without_role))).json() == {"plans": []}
    assert [(await company.decide(plan["planId"], token)).status_code for token in (without_role, same_person)] == [
        404,
        403,
    ]
    assert not writes(maximo)
    await company.decide(plan["planId"], (await company.token("approve", ["supervisor"]))[0])
    assert (await agent.call("ws_commit_status", wsId=plan["wsId"]))["state"] == "applied"

    await agent.call("ws_batch_update", wsId=plan["wsId"], fields={"description": "Outside the rule"})
    assert (await agent.call("ws_commit", wsId=plan["wsId"]))["state"] == "applied"


async def test_on_stdio_the_requester_is_not_even_asked_for_a_second_persons_approval(connect, maximo):
    agent = await connect(policy=SECOND_PERSON)
    await waiting_plan(agent)
    assert (agent.approver.questions, writes(maximo)) == ([], [])


async def test_a_decision_needs_the_digest_that_was_shown(company, maximo):
    plan = await waiting_plan(await company.agent())
    headers, verdict = bearer((await company.token("approve"))[0]), {"decision": "approve", "digest": "0" * 64}
    assert (
        await company.http.post(f"/api/plans/{plan['planId']}/decision", json=verdict, headers=headers)
    ).status_code == 409
    assert not writes(maximo)


@pytest.fixture
def personal_key(maximo):
    maximo.sql("insert into apikeytoken (apikey, userid) values ('key-of-diaz', 'DIAZ')")
    return {"MAXIMO_API_KEY": "key-of-diaz"}


async def test_maximo_sees_the_real_person(company, maximo, personal_key, tmp_path):
    token, caller = await company.token()
    await company.runtime.connections.store_own(caller, company.runtime.connections["maximo"], personal_key)
    personal, shared = await company.agent(token), await company.agent()
    plan = await waiting_plan(personal)
    await company.decide(plan["planId"])
    await personal.call("ws_commit_status", planId=plan["planId"])
    assert {request.headers["apikey"] for request in maximo.requests} == {"key-of-diaz"}
    assert work_order(maximo)["changeby"] == "DIAZ"
    users = [(await agent.call("maximo_get_metadata", uri="maximo://me")).text for agent in (personal, shared)]
    assert ("DIAZ" in users[0], "DIAZ" in users[1]) == (True, False)
    (stored,) = await company.runtime.connections.own_credentials.listed()
    assert b"key-of-diaz" not in base64.b64decode(stored.sealed)


async def test_a_plan_never_falls_back_to_the_servers_credential(company, maximo, personal_key):
    token, caller = await company.token()
    await company.runtime.connections.store_own(caller, company.runtime.connections["maximo"], personal_key)
    agent = await company.agent(token)
    plan = await waiting_plan(agent)
    await company.runtime.connections.own_credentials.remove(caller)
    await company.decide(plan["planId"])
    assert "no longer in use" in (await agent.fail("ws_commit_status", planId=plan["planId"])).text
    assert not writes(maximo)


async def test_an_own_credential_can_be_required(serve, maximo):
    agent = await (await serve(MCP_REQUIRE_OWN_CREDENTIAL="true")).agent()
    assert (await agent.fail("os_query_builder", osName="MXAPIWODETAIL", where=ONE)).code == "no_credential"
    assert not maximo.requests


async def test_keys_can_be_changed_and_a_wrong_one_destroys_nothing(company):
    runtime, secret = company.runtime, {"KEY": "value"}

    def under(**keys):
        return OwnCredentials(runtime.store, runtime.settings, CredentialSettings.model_validate(keys))

    await under().put("client:a", "maximo", secret)
    assert await under(MCP_MASTER_KEY="1" * 16).rekey() == 1
    for wrong in (under(), under(MCP_MASTER_KEY="2" * 16)):
        with pytest.raises(Failure, match="wrong_master_key"):
            await wrong.rekey()
    await under(MCP_MASTER_KEY="2" * 16, MCP_PREVIOUS_MASTER_KEY="1" * 16).rekey()
    assert await under(MCP_MASTER_KEY="2" * 16).of("client:a") == {"maximo": secret}

    (stored,) = await under().listed()
    await runtime.store.write(lambda tx: tx.credentials.put(Credential("client:b", "maximo", stored.sealed)))
    with pytest.raises(Failure, match="wrong_master_key"):
        await under(MCP_MASTER_KEY="2" * 16).of("client:b")


async def test_file_paths_are_refused_over_http(serve, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    agent = await (await serve(MCP_FILES_DIR=str(tmp_path))).agent()
    ws_id = (await agent.query(ONE))["wsId"]
    refusal = await agent.fail("ws_add_attachment", wsId=ws_id, restId="#1", path="note.txt")
    assert "stdio" in refusal.text


@pytest.mark.parametrize(("approval", "mode"), [("console", "legacy"), ("ask", "legacy"), ("console", "auto")])
async def test_a_file_of_several_megabytes_reaches_the_sdks_client(serve, monkeypatch, approval, mode):
    company, content = await serve(MCP_APPROVAL=approval), bytes(range(256)) * 8000
    agent = await company.agent(mode=mode)

    async def export(*_):
        return Result({"total": 1}, files=[File(name="big.bin", media_type="application/zip", content=content)])

    monkeypatch.setattr(company.runtime, "call", export)
    _, file = (await agent.client.call_tool("os_query_builder", {})).content
    assert base64.b64decode(file.resource.blob) == content
