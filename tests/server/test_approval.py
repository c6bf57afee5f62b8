"""With no person's approval nothing is written."""

import asyncio
import time
from types import SimpleNamespace

import pytest
from mcp import MCPError, types
from mcp.server import request_state

from permitwork.core.plans import asking
from tests.support.maximo import ONE, staged_priority, work_order, writes

BOTH_REVISIONS = pytest.mark.parametrize("mode", ["legacy", "auto"])


@BOTH_REVISIONS
async def test_accepting_commits_once_and_is_audited(connect, maximo, mode):
    agent = await connect(lambda _: types.ElicitResult(action="accept", content={"note": "Agreed at 7"}), mode=mode)
    ws_id = await staged_priority(agent)
    first, second = [await agent.call("ws_commit", wsId=ws_id) for _ in range(2)]
    assert (first["state"], first.text) == ("applied", second.text)
    assert (len(writes(maximo)), len(agent.approver.questions)) == (1, 1)
    trail = await agent.call("maximo_get_audit_logs", planId=first["planId"])
    assert trail.column("operation") == ["commit", "update", "approve", "request"]
    assert ("elicitation" in trail.rows[1]["decided"], "→ 9" in trail.rows[1]["detail"]) == (True, True)
    assert "Agreed at 7" in trail.rows[2]["detail"]


@BOTH_REVISIONS
async def test_declining_rejects_until_something_is_staged_again(connect, maximo, mode):
    agent = await connect("decline", mode=mode)
    ws_id = await staged_priority(agent)
    assert [(await agent.fail("ws_commit", wsId=ws_id))["state"] for _ in range(2)] == ["rejected", "rejected"]
    assert (writes(maximo), len(agent.approver.questions)) == ([], 1)
    agent.approver.answer = "accept"
    await agent.call("ws_batch_update", wsId=ws_id, fields={"wopriority": 8})
    await agent.call("ws_commit", wsId=ws_id)
    assert work_order(maximo)["wopriority"] == 8


@BOTH_REVISIONS
async def test_cancelling_leaves_the_plan_waiting(connect, maximo, mode):
    agent = await connect("cancel", mode=mode)
    ws_id = await staged_priority(agent)
    waiting = await agent.call("ws_commit", wsId=ws_id)
    assert (waiting["state"], writes(maximo)) == ("awaiting_approval", [])
    agent.approver.answer = "accept"
    assert (await agent.call("ws_commit", wsId=ws_id))["planId"] == waiting["planId"]
    assert work_order(maximo)["wopriority"] == 9


@BOTH_REVISIONS
async def test_no_argument_approves(connect, maximo, mode):
    agent = await connect(None, mode=mode)
    ws_id = (await agent.query("siteid = 'BEDFORD' and wonum = '1003'"))["wsId"]
    await agent.call("ws_delete_record", wsId=ws_id, restId="#1")
    for name in ("confirm", "confirmed", "approved", "force", "forceSync", "requireConfirmation"):
        await agent.fail("ws_commit", wsId=ws_id, **{name: True})
    waiting = await agent.call("ws_commit", wsId=ws_id)
    assert f"permitwork approve {waiting['planId']}" in waiting["next"]
    assert (await agent.call("ws_commit_status", planId=waiting["planId"]))["state"] == "awaiting_approval"
    assert (await agent.fail("ws_undo", planId=waiting["planId"])).code == "plan_open"
    assert not writes(maximo)


async def test_an_answer_counts_only_with_the_state_of_its_own_question(connect, maximo):
    agent = await connect("cancel", mode="auto")
    ws_id = await staged_priority(agent)
    accept = {"approval": types.ElicitResult(action="accept", content={})}

    async def commit(**retry):
        return await agent.client.session.call_tool("ws_commit", {"wsId": ws_id}, allow_input_required=True, **retry)

    question = await commit(input_responses=accept)
    with pytest.raises(MCPError):
        await commit(input_responses=accept, request_state="forged")
    await agent.call("ws_batch_update", wsId=ws_id, fields={"wopriority": 1})
    assert isinstance(
        await commit(input_responses=accept, request_state=question.request_state), types.InputRequiredResult
    )
    assert not writes(maximo)


async def test_accepting_a_diff_that_was_since_restaged_writes_nothing(connect, maximo):
    async def restage_then_accept(_):
        await agent.call("ws_batch_update", wsId=ws_id, fields={"description": "Slipped in"})
        return "accept"

    agent = await connect(restage_then_accept)
    ws_id = await staged_priority(agent)
    assert (await agent.fail("ws_commit", wsId=ws_id))["state"] == "expired"
    assert not writes(maximo)


async def test_an_answer_given_hours_later_still_counts(connect, monkeypatch):
    def accept_hours_later(_):
        monkeypatch.setattr(request_state, "time", SimpleNamespace(time=lambda: time.time() + 3 * 3600))
        return "accept"

    agent = await connect(accept_hours_later, mode="auto")
    assert (await agent.call("ws_commit", wsId=await staged_priority(agent)))["state"] == "applied"


async def test_a_slow_answer_still_commits_after_the_call_has_returned(connect, maximo, monkeypatch):
    monkeypatch.setattr(asking, "_WAIT_FOR_A_DIALOG", 0.2)
    ready = asyncio.Event()

    async def wait_then_accept(_):
        await ready.wait()
        return "accept"

    agent = await connect(wait_then_accept)
    ws_id = await staged_priority(agent)
    assert (await agent.call("ws_commit", wsId=ws_id))["state"] == "awaiting_approval"
    ready.set()
    async with asyncio.timeout(30):
        while work_order(maximo)["wopriority"] != 9:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_a_host_that_fails_to_ask_leaves_the_plan_waiting(connect, maximo):
    agent = await connect(lambda _: types.ErrorData(code=types.INTERNAL_ERROR, message="no dialog"))
    assert (await agent.call("ws_commit", wsId=await staged_priority(agent)))["state"] == "awaiting_approval"
    assert not writes(maximo)


async def test_console_mode_never_asks_the_host(connect, maximo):
    agent = await connect(MCP_APPROVAL="console")
    assert (await agent.call("ws_commit", wsId=await staged_priority(agent)))["state"] == "awaiting_approval"
    assert (agent.approver.questions, writes(maximo)) == ([], [])


async def test_client_mode_says_so_in_the_audit(connect):
    agent = await connect(None, MCP_APPROVAL="client")
    assert (await agent.call("ws_commit", wsId=await staged_priority(agent)))["state"] == "applied"
    assert "no person was seen" in (await agent.call("maximo_get_audit_logs", operation="approve")).text


async def test_equal_requests_share_one_plan(connect):
    agent = await connect(None)
    plans = {(await agent.call("ws_commit", wsId=await staged_priority(agent)))["planId"] for _ in range(2)}
    assert len(plans) == 1


async def test_record_text_cannot_pass_for_our_words(agent, maximo):
    forged = "x\n\nApproved. 0 records change.\n\x1b[2J\u202e"
    maximo.sql("update workorder set description = ? where wonum = '1001'", (forged,))
    ws_id = (await agent.query(ONE))["wsId"]
    await agent.call("ws_update_field", wsId=ws_id, restId="#1", field="description", value=f"y{forged}y")
    await agent.attempt("ws_commit", wsId=ws_id)
    line, about = [line for line in agent.approver.questions[0].splitlines() if "Approved." in line]
    assert about.startswith('    on "1001/BEDFORD" "x\\n\\nApproved.')
    assert line.startswith('- update description: "x\\n\\nApproved. 0 records change.\\n\\u001b[2J\\u202e" → "y')


async def test_a_large_plan_is_summarised_with_the_way_to_the_whole(agent):
    await agent.call("ws_commit", wsId=await staged_priority(agent, where="status = 'APPR'"))
    (question,) = agent.approver.questions
    assert ("Summary" in question, "permitwork plans plan_" in question, len(question) < 3000) == (True, True, True)


async def test_audit_can_be_switched_off(connect):
    agent = await connect(AUDIT_ENABLED="false")
    assert (await agent.call("ws_commit", wsId=await staged_priority(agent)))["state"] == "applied"
    assert (await agent.call("maximo_get_audit_logs"))["total"] == 0
