"""Transfers and compiles: one approval, one submission, and the job's own outcome."""

import asyncio
from types import SimpleNamespace

import pytest
from mcp import types

from permitwork.sandbox.tdoms import Fault
from permitwork.systems.tdoms.actions.action import Order
from permitwork.systems.tdoms.actions.transfers import Execute
from tests.systems.tdoms.campaign import KILLS, Campaign
from tests.systems.tdoms.helpers import EITHER_WAY, attempt, do, ends_in, plan, sent, task_row

BACK = {"fromEnvironment": "*PRD", "toEnvironment": "*DEV"}


def answering(choice):
    def answer(params):
        content = dict.fromkeys(params.requested_schema.get("properties", {}), choice)
        return types.ElicitResult(action="accept", content=content if "asks" in params.message else {})

    return answer


@EITHER_WAY
@pytest.mark.parametrize(("choice", "state", "place"), [("yes", "applied", "*PRD"), ("no", "failed", "*TST")])
async def test_an_objection_goes_to_the_person(connect, tdoms, choice, state, place):
    agent = await connect(answering(choice))
    assert (await attempt(agent, "promote", "ST0057"))["state"] == state
    assert "version conflict with task ST0061" in agent.approver.questions[1]
    assert task_row(tdoms, "ST0057")["fixStatus"] == place
    assert sum(request.json["confirmation"] for request in sent(tdoms, "/prepare")) == (choice == "yes")


@EITHER_WAY
async def test_several_tasks_go_in_order_and_stop_at_the_first_failure(agent, tdoms):
    tdoms.switches.failing_transfers = {"ST0041"}
    answer = await attempt(agent, "promote", tasks=["ST0043", "ST0041", "ST0042"])
    assert (answer["state"], answer["applied"], len(agent.approver.questions)) == ("partial", 1, 1)
    assert [request.json["taskNumber"] for request in sent(tdoms, "/prepare")] == ["ST0043", "ST0041"]
    assert [task_row(tdoms, f"ST004{n}")["fixStatus"] for n in (1, 2, 3)] == ["*TST", "*TST", "*PRD"]


async def test_the_approver_is_warned_of_production_and_of_nothing_else(agent, tdoms):
    await do(agent, "promote", "ST0041")
    assert "puts objects into PRODUCTION (*PRD)" in agent.approver.questions[0]
    assert "PRODUCTION" not in (await plan(agent, "promote", "ST0058")).text
    assert "PRODUCTION" not in (await plan(agent, "checkout", "ST0064", objects=["PRICING"])).text
    assert "out of PRODUCTION" in (await plan(agent, "transfer", "ST0062", action="Move", wholeTask=True, **BACK)).text
    assert "may be a transfer to PRODUCTION" in (await plan(agent, "transfer.execute", transferNumber="OT1")).text


async def test_a_request_is_promoted_without_its_finished_tasks(agent, tdoms):
    tdoms.sql("delete from TaskRequest where fixNumber > 'ST0042'")
    tdoms.sql("update OMXFix set fixStatus = '*CMP' where fixNumber = 'ST0041'")
    assert "it is completed" in (await plan(agent, "promote", "ST0041")).text
    assert (await do(agent, "promote", requestNumber="SR0001"))["applied"] == 1
    assert "nothing to promote" in (await plan(agent, "promote", requestNumber="SR0001")).text


async def test_sub_environments_must_be_chosen_only_where_tdoms_says_how_many(agent, tdoms):
    for needed, chosen, is_refused in [(-1, [], False), (2, [], True), (2, [1, 1], True), (2, [1, 2], False)]:
        tdoms.switches.sub_environments_to_choose = needed
        assert (await plan(agent, "promote", "ST0041", targetSubEnvironments=chosen)).is_error == is_refused


async def test_a_job_that_failed_half_way_is_partial():
    async def read(name, job):
        return {"isJobRunning": False, "transferStatus": "failed", "objects": 3, "objectsProcessed": 2}

    action = Execute(SimpleNamespace(client=SimpleNamespace(read=read)), Order(name="transfer.execute", values={}))
    state, detail = await action.progress_of({"transferNumber": "OM000001"})
    assert (state, "after 2 of 3 objects" in detail) == ("partial", True)


async def test_a_failed_deployment_is_not_a_success(agent, tdoms):
    tdoms.switches.unreachable_addresses = {"SOUTH"}
    answer = await attempt(agent, "promote", "ST0041")
    assert answer["state"] == "partial"
    assert "1 of 2 deployments failed" in answer.text


async def test_status_polls_a_job_that_outlasts_its_plan(connect, tdoms):
    agent = await connect(TDOMS_JOB_SECONDS="0.01")
    tdoms.switches.job_polls = 1000
    answer = await attempt(agent, "promote", tasks=["ST0041", "ST0042"])
    assert (answer["state"], len(sent(tdoms, "/execute"))) == ("unknown", 1)
    assert "is now running" in answer["job"]
    tdoms.switches.job_seconds = 0
    await asyncio.sleep(0.01)
    assert "is now succeeded" in (await agent.attempt("tdoms_get_workflow_status", planId=answer["planId"]))["job"]


@EITHER_WAY
async def test_a_compile_whose_reply_is_lost_is_found_and_not_sent_again(agent, tdoms):
    tdoms.inject(Fault("drop", ends_in("/release"), after=True))
    answer = await attempt(agent, "compile", "ST0058", objects=["SLS019"])
    assert (answer["state"], len(sent(tdoms, "/release"))) == ("failed", 1)
    assert "line " in answer.text


async def test_a_transfer_in_two_plans_reports_its_job_too(agent, tdoms):
    route = {"action": "move", "fromEnvironment": "*TST", "toEnvironment": "*PRD", "wholeTask": True}
    assert "always sent" in (await plan(agent, "transfer.prepare", "ST0041", **route, confirmation=True)).text
    prepared = (await do(agent, "transfer.prepare", "ST0041", **route))["output"]
    tdoms.switches.failing_transfers = {"ST0041"}
    assert (await attempt(agent, "transfer.execute", **prepared))["state"] == "failed"


async def test_a_slice_of_the_campaign_finds_nothing_wrong(tdoms, tmp_path):
    campaign = Campaign(tdoms, tmp_path, seed=1)
    await campaign.run(transfers=14)
    assert campaign.wrongs == []
    assert campaign.states.keys() >= {"applied", "failed", "unknown"}
    assert campaign.struck.keys() & KILLS
