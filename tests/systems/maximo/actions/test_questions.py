import asyncio
import base64
import logging

import pytest
from mcp import types

from permitwork.core.call import Decision
from permitwork.core.plans.desk import Desk
from permitwork.sandbox.maximo import Fault
from permitwork.systems.maximo.actions.questions import PASSWORD, REASON
from tests.support.agent import WORK_ORDERS
from tests.support.maximo import writes


def answering(choice):
    def answer(params):
        asked = [name for name in params.requested_schema["properties"] if name.startswith("answer")]
        return types.ElicitResult(action="accept", content=dict.fromkeys(asked, choice))

    return answer


async def stage_another_asset(maximo, agent, rows):
    """Maximo asks whether the location should follow the asset."""
    used = [row["location"] for row in rows]
    assets = maximo.sql(
        "select * from asset where siteid = 'BEDFORD' and status = 'OPERATING' and location is not null"
    )
    asset = next(asset for asset in assets if asset["location"] not in used)
    found = await agent.query(f"workorderid in ({','.join(str(row['workorderid']) for row in rows)})")
    await agent.call("ws_batch_update", wsId=found["wsId"], fields={"assetnum": asset["assetnum"]})
    return found["wsId"], asset


def locations(maximo, rows):
    query = "select location from workorder where workorderid = ?"
    return [maximo.sql(query, (row["workorderid"],))[0]["location"] for row in rows]


@pytest.mark.parametrize(("mode", "choice", "count"), [("legacy", "no", 2), ("auto", "yes", 1)])
async def test_a_prompt_on_a_record_write_goes_to_the_person(maximo, connect, pick, mode, choice, count):
    rows = pick("WAPPR", count)
    agent = await connect(answering(choice), mode=mode)
    ws_id, asset = await stage_another_asset(maximo, agent, rows)
    done = await agent.call("ws_commit", wsId=ws_id)
    assert done["applied"] == count
    assert ["BMXAA4722E" in question for question in agent.approver.questions] == [False, True]
    expected = [asset["location"] if choice == "yes" else row["location"] for row in rows]
    assert locations(maximo, rows) == expected


async def test_declining_a_prompt_writes_nothing(maximo, connect, pick):
    rows = pick("WAPPR")
    agent = await connect(lambda params: "decline" if "BMXAA4722E" in params.message else "accept")
    ws_id, _ = await stage_another_asset(maximo, agent, rows)
    assert (await agent.fail("ws_commit", wsId=ws_id))["state"] == "failed"
    assert locations(maximo, rows) == [rows[0]["location"]]


async def sign(agent, plan_id, password, reason="Geprüft\nok"):
    """As the console does."""
    plan = await Desk(agent.runtime.store).plan(plan_id)
    decision = Decision(True, answers={PASSWORD: password, REASON: reason})
    assert await agent.runtime.worker.resume(plan, decision, by="signer", how="console")
    await asyncio.gather(*agent.runtime.worker.commits.values())
    return await agent.attempt("ws_commit_status", planId=plan_id)


async def test_a_signature_is_typed_by_the_person_and_kept_nowhere(
    sqlite_files, maximo, connect, pick, status_of, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    maximo.switches.signed_statuses = {"APPR"}
    rows, agent, wrong = pick("WAPPR", 3), await connect(), "not-the-p4ssword"
    found = await agent.query(f"workorderid in ({','.join(str(row['workorderid']) for row in rows)})")
    paused = await agent.call("maximo_change_status", wsId=found["wsId"], newStatus="APPR")
    assert (paused["state"], len(agent.approver.questions)) == ("needs_input", 1)

    retry = await sign(agent, paused["planId"], wrong)
    assert retry["state"] == "needs_input"
    assert sum("esigauth" in request.headers for request in writes(maximo)) == 1
    done = await sign(agent, paused["planId"], maximo.password)
    assert (done["state"], list(map(status_of, rows))) == ("applied", ["APPR"] * 3)
    assert writes(maximo)[-1].headers["esigreason"] == "Geprüft\\nok"

    audit = await agent.attempt("maximo_get_audit_logs")
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    told = "".join([paused.text, retry.text, done.text, audit.text, caplog.text, *agent.approver.questions]).encode()
    assert b"Gepr" in stored
    for secret in (wrong.encode(), base64.b64encode(wrong.encode()), base64.b64encode(maximo.password.encode())):
        assert secret not in stored + told


async def test_an_error_that_quotes_the_password_is_cleaned(maximo, agent, pick):
    maximo.switches.signed_statuses = {"APPR"}
    record = {"osName": WORK_ORDERS, "restId": str(pick("WAPPR")[0]["workorderid"])}
    paused = await agent.call("maximo_change_status", **record, newStatus="APPR")
    body = b'{"Error":{"reasonCode":null,"message":"bad header aHVudGVyMg== (hunter2)","statusCode":"400"}}'
    maximo.inject(Fault("status", lambda request: "esigauth" in request.headers, status=400, body=body))
    failed = await sign(agent, paused["planId"], "hunter2")
    assert "bad header [password] ([password])" in failed.text


async def test_a_signed_field_is_written_once_signed(maximo, agent):
    maximo.switches.signed_attributes = {"ASSET.SERIALNUM"}
    found = await agent.query("siteid = 'BEDFORD' and status = 'OPERATING'", osName="MXAPIASSET")
    updates = [{"restId": f"#{number}", "fields": {"serialnum": "SIGNED"}} for number in (1, 2)]
    await agent.call("ws_multi_update", wsId=found["wsId"], updates=updates)
    paused = await agent.call("ws_commit", wsId=found["wsId"])
    assert not maximo.sql("select 1 from asset where serialnum = 'SIGNED'")
    assert (await sign(agent, paused["planId"], maximo.password))["applied"] == 2
    assert len(maximo.sql("select 1 from asset where serialnum = 'SIGNED'")) == 2


@pytest.mark.parametrize(
    ("mode", "choice", "state", "status"),
    [("legacy", "yes", "applied", "COMPLETE"), ("auto", "no", "failed", "ENTERED")],
)
async def test_a_prompt_that_can_cancel_gives_the_true_status(maximo, connect, mode, choice, state, status):
    agent = await connect(answering(choice), mode=mode)
    done = await agent.attempt("maximo_change_status", osName="MXAPIINVUSE", restId="1", newStatus="COMPLETE")
    assert (done["state"], maximo.sql("select status from invuse where invuseid = 1")) == (state, [{"status": status}])
    assert ["default bin" in question for question in agent.approver.questions] == [False, True]
    assert ("ENTERED" in done.text) == (choice == "no")
