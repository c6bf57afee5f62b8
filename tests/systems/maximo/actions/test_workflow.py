import pytest

from permitwork.sandbox.maximo import Fault
from tests.support.agent import WORK_ORDERS
from tests.support.maximo import writes

LIST, RESPOND = "maximo_get_workflow_assignments", "maximo_send_workflow_response"


def is_write(request):
    return request.method == "POST"


def is_active(maximo, assignment):
    query = "select assignstatus from wfassignment where wfassignmentid = ?"
    return maximo.sql(query, (int(assignment["assignmentId"]),)) == [{"assignstatus": "ACTIVE"}]


async def approvals(agent):
    return (await agent.call(LIST, ownerTable="workorder", processName="WOAPPROVE")).rows


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_pattern_e(any_maximo, connect, mode):
    agent = await connect(mode=mode)
    listed = await agent.call(LIST, personId=any_maximo.user, includeAllowedActions=True)
    task = next(row for row in listed.rows if row["processname"] == "WOAPPROVE")
    (owner,) = any_maximo.sql("select * from workorder where workorderid = ?", (int(task["ownerid"]),))
    assert (task["ownertable"], task["record"]) == ("WORKORDER", f"{owner['wonum']}/{owner['siteid']}")
    assert (task["status"], task["_allowedActions"]) == (owner["status"], "accept reject")

    done = await agent.call(
        RESPOND, osName="MXAPIWO", restId=task["ownerid"], actionName="wfappr", params={"memo": "OK"}
    )
    assert (done["state"], is_active(any_maximo, task)) == ("applied", False)
    (request,) = writes(any_maximo)
    assert ("/mxapiwfassignment/" in request.path, request.json) == (True, {"accepted": True, "memo": "OK"})
    (question,) = agent.approver.questions
    assert all(text in question for text in (task["record"], task["onAccept"], "Cannot be undone"))
    assert (await agent.call(LIST))["total"] == listed["total"] - 1


async def test_a_site_with_its_own_word_for_active_has_assignments(maximo, agent):
    maximo.sql("update synonymdomain set value = 'AKTIV' where domainid = 'WFASGNSTATUS' and value = 'ACTIVE'")
    maximo.sql("update wfassignment set assignstatus = 'AKTIV' where assignstatus = 'ACTIVE'")
    assert len(await approvals(agent)) == 4


async def test_many_are_rejected_with_one_approval(maximo, agent):
    tasks = (await approvals(agent))[:2]
    done = await agent.call(
        RESPOND, assignmentIds=",".join(task["assignmentId"] for task in tasks), actionName="wfcanreq"
    )
    assert (done["applied"], len(agent.approver.questions)) == (2, 1)
    assert [request.json["accepted"] for request in writes(maximo)] == [False, False]
    again = await agent.fail(RESPOND, assignmentIds=[tasks[0]["assignmentId"]], actionName="reject")
    assert again.code == "assignment_not_active"


async def test_without_a_known_action_nothing_is_sent(maximo, agent):
    task = (await approvals(agent))[0]
    record = {"osName": WORK_ORDERS, "restId": task["ownerid"]}
    assert (await agent.call(RESPOND, **record)).column("onReject") == [task["onReject"]]
    assert (await agent.fail(RESPOND, **record, actionName="wfreturn")).code == "action_not_allowed"
    assert not writes(maximo)


async def test_a_response_that_meets_an_input_node_has_stalled(maximo, agent):
    task = (await agent.call(LIST, processName="WOREVIEW")).rows[0]
    stalled = await agent.fail(RESPOND, assignmentIds=[task["assignmentId"]], actionName="accept")
    assert (stalled["state"], stalled["stalled"], stalled["applied"]) == ("failed", 1, 0)
    assert "stalled on" in stalled.text
    assert is_active(maximo, task)


@pytest.mark.parametrize(("acted", "state"), [(True, "applied"), (False, "unknown")])
async def test_a_lost_reply_is_settled_by_the_assignment(maximo, agent, acted, state):
    task = (await approvals(agent))[0]
    maximo.inject(Fault("drop", is_write, after=acted))
    done = await agent.attempt(RESPOND, assignmentIds=[task["assignmentId"]], actionName="accept")
    assert (done["state"], len(writes(maximo))) == (state, 1)


async def test_an_assignment_finished_meanwhile_is_stale(maximo, connect):
    def finish_first(params):
        maximo.sql("update wfassignment set assignstatus = 'COMPLETE'")
        return "accept"

    agent = await connect(finish_first)
    task = (await approvals(agent))[0]
    assert (await agent.fail(RESPOND, assignmentIds=[task["assignmentId"]], actionName="accept"))["state"] == "stale"
    assert not writes(maximo)


async def test_policy_binds_the_owning_record(maximo, agent, connect):
    task = (await approvals(agent))[0]
    for policy in ('sites = ["NOWHERE"]', 'structures = ["MXAPIWFASSIGNMENT"]'):
        limited = await connect(policy=policy)
        assert await approvals(limited) == []
        refusal = await limited.fail(RESPOND, assignmentIds=[task["assignmentId"]], actionName="accept")
        assert refusal.code == "assignment_not_active"
    hiding = await connect(policy='hidden_fields = ["workorder.description"]')
    assert "description" in task
    assert "description" not in (await approvals(hiding))[0]
    assert not writes(maximo)


async def test_a_site_without_the_newer_structures(maximo, agent):
    maximo.switches.absent_structures = {"MXAPIWODETAIL", "MXAPIWO", "MXWODETAIL"}
    task = (await approvals(agent))[0]
    assert task["osName"] == "MXWO"
    assert (await agent.call(RESPOND, assignmentIds=[task["assignmentId"]], actionName="accept"))["applied"] == 1


@pytest.mark.parametrize("reply_is_lost", [False, True])
async def test_a_start_is_proved_by_its_assignment(maximo, agent, pick, reply_is_lost):
    busy = {row["ownerid"] for row in maximo.sql("select ownerid from wfassignment where ownertable = 'WORKORDER'")}
    row = next(row for row in pick("WAPPR", 20) if row["workorderid"] not in busy)
    if reply_is_lost:
        maximo.inject(Fault("drop", is_write, after=True))
    done = await agent.call(
        "maximo_start_workflow", osName=WORK_ORDERS, restId=row["workorderid"], processName="woapprove"
    )
    assert (done["applied"], [request.query["action"] for request in writes(maximo)]) == (1, ["workflow:WOAPPROVE"])
    assert "new assignments" in done.text


async def test_a_purchase_order_shows_its_own_facts(agent):
    task = (await agent.call(LIST, personId="me", ownerTable="PO")).rows[0]
    assert (task["osName"], float(task["totalcost"]) > 0) == ("MXAPIPO", True)
    assert (await agent.call(RESPOND, assignmentIds=[task["assignmentId"]], actionName="accept"))["applied"] == 1
