import pytest

from permitwork.sandbox.maximo import Fault
from tests.support.agent import WORK_ORDERS
from tests.support.maximo import writes


def where(rows):
    return f"workorderid in ({','.join(str(row['workorderid']) for row in rows)})"


def named(row):
    return {"osName": WORK_ORDERS, "restId": str(row["workorderid"])}


def is_write(request):
    return request.method == "POST"


@pytest.mark.parametrize("rest_id", ["#1", "unique id"])
async def test_pattern_d(any_maximo, agent, pick, status_of, rest_id):
    (row,) = pick("INPRG")
    found = await agent.query(where([row]), ["wonum", "workorderid"], osName="MXAPIWO")
    record = {"osName": "MXAPIWO", "restId": rest_id if rest_id == "#1" else found.rows[0]["workorderid"]}

    plan = await agent.call("maximo_plan_status_change", **record, newStatus="COMP")
    assert (plan["verdict"], plan.rows[0]["before"], plan.rows[0]["after"]) == ("ALLOWED", "INPRG", "COMP")
    assert "COMP" in plan["valid_next_statuses"]
    assert not writes(any_maximo)

    done = await agent.call("maximo_change_status", **record, newStatus="COMP", memo="Job complete")
    assert (done["state"], done["wsId"], status_of(row)) == ("applied", plan["wsId"], "COMP")
    assert [request.json for request in writes(any_maximo)] == [{"status": "COMP", "memo": "Job complete"}]
    assert len(agent.approver.questions) == 1
    for ws_id in (found["wsId"], plan["wsId"]):
        assert (await agent.call("ws_preview_changes", wsId=ws_id))["staged"] == 0


async def test_a_row_number_from_another_query_changes_nothing(maximo, agent, pick):
    first, second = pick("INPRG", 2)
    await agent.query(where([first]))
    await agent.call("maximo_plan_status_change", osName=WORK_ORDERS, restId="#1", newStatus="COMP")
    await agent.query(where([second]))
    refusal = await agent.fail("maximo_change_status", osName=WORK_ORDERS, restId="#1", newStatus="COMP")
    assert "wsId" in refusal.text
    assert not writes(maximo)


async def test_125_are_closed_in_3_calls_and_cannot_be_undone(maximo, agent):
    maximo.sql("update workorder set status = 'COMP', historyflag = 0 where workorderid in"
               " (select workorderid from workorder where siteid = 'BEDFORD' and istask = 0 limit 125)")  # fmt: skip
    rows = maximo.sql("select * from workorder where status = 'COMP' and siteid = 'BEDFORD' and istask = 0 limit 125")
    ws_id = (await agent.query(where(rows)))["wsId"]
    maximo.requests.clear()
    plan = await agent.call("maximo_plan_status_change", wsId=ws_id, newStatus="CLOSE")
    assert len(maximo.requests) <= 4
    assert plan["staged"] == 125
    assert "no change from" in plan["cannot_undo"][0]

    done = await agent.call("ws_commit", wsId=ws_id)
    assert (done["applied"], len(writes(maximo))) == (125, 125)
    assert maximo.sql(f"select distinct status from workorder where {where(rows)}") == [{"status": "CLOSE"}]
    (question,) = agent.approver.questions
    assert "Cannot be undone" in question
    assert (await agent.fail("ws_undo", planId=done["planId"])).code == "cannot_undo"


async def test_what_can_go_back_is_undone(agent, pick, status_of):
    (row,) = pick("WAPPR")
    assert "cannot_undo" not in (await agent.call("maximo_plan_status_change", **named(row), newStatus="appr")).facts
    done = await agent.call("maximo_change_status", **named(row), newStatus="APPR")
    undo = await agent.call("ws_undo", planId=done["planId"])
    await agent.call("ws_commit", wsId=undo["wsId"])
    assert status_of(row) == "WAPPR"


async def test_rows_that_cannot_change_are_skipped_with_reasons(agent, pick, status_of):
    rows = [*pick("WAPPR", 2), *pick("APPR"), *pick("COMP"), *pick("CLOSE")]
    ws_id = (await agent.query(where(rows), pageSize=1))["wsId"]
    plan = await agent.call("maximo_plan_status_change", wsId=ws_id, newStatus="APPR")
    reasons = " ".join(plan["skipped_because"])
    assert (plan["staged"], plan["skipped"]) == (2, 3)
    assert all(text in reasons for text in ('already "APPR"', "it can go to CLOSE", "in history"))
    await agent.call("maximo_change_status", wsId=ws_id, newStatus="APPR")
    assert list(map(status_of, rows)) == ["APPR", "APPR", "APPR", "COMP", "CLOSE"]


async def test_a_change_that_is_not_allowed(maximo, agent, pick):
    (row,) = pick("COMP")
    plan = await agent.call("maximo_plan_status_change", **named(row), newStatus="APPR")
    assert (plan["verdict"], plan["valid_next_statuses"]) == ("BLOCKED", ["CLOSE"])
    assert (
        await agent.fail("maximo_change_status", **named(row), newStatus="APPR")
    ).code == "status_change_not_allowed"
    assert "did you mean CLOSE" in (await agent.fail("maximo_change_status", **named(row), newStatus="CLSE")).text
    assert (
        await agent.fail("maximo_change_status", **named(row), newStatus="CLOSE", memo="x" * 51)
    ).code == "bad_arguments"
    assert not writes(maximo)


async def test_each_site_gets_its_own_synonym(agent, pick, status_of):
    rows = [*pick("COMP"), *pick("COMP", site="DENVER")]
    await agent.call("maximo_change_status", wsId=(await agent.query(where(rows)))["wsId"], newStatus="CLOSE")
    assert list(map(status_of, rows)) == ["CLOSE", "5CLOSED"]


async def test_actuals_a_note_and_closing_are_one_plan(any_maximo, agent, pick, status_of):
    (row,) = pick("INPRG")
    labor = any_maximo.sql("select laborcode from labor limit 1")[0]["laborcode"]
    stock = any_maximo.sql("select * from invbalances where siteid = 'BEDFORD' and curbal > 2 limit 1")[0]
    ws_id = (await agent.query(where([row])))["wsId"]
    await agent.call("maximo_plan_status_change", wsId=ws_id, restId="#1", newStatus="CLOSE")
    for child, fields in {
        "labtrans": {"laborcode": labor, "regularhrs": 2},
        "matusetrans": {"itemnum": stock["itemnum"], "storeloc": stock["location"], "positivequantity": 1},
        "worklog": {"description": "Seal replaced"},
    }.items():
        await agent.call("ws_add_child_record", wsId=ws_id, restId="#1", child=child, fields=fields)

    assert (await agent.call("ws_commit", wsId=ws_id))["state"] == "applied"
    assert [request.query.get("action") for request in writes(any_maximo)] == [None, "wsmethod:changeStatus"]
    assert (status_of(row), len(agent.approver.questions)) == ("CLOSE", 1)


async def new_work_order(agent, **fields):
    fields = {"siteid": "BEDFORD", "description": "Fit a new guard"} | fields
    return (await agent.call("ws_init_new_record", osName=WORK_ORDERS, fields=fields))["wsId"]


def created(maximo):
    return [row["status"] for row in maximo.sql("select status from workorder where description = 'Fit a new guard'")]


@pytest.mark.parametrize(("rest_id", "status", "requests"), [("#1", "APPR", 2), (None, "WAPPR", 1)])
async def test_a_record_is_created_and_given_a_status_by_one_approval(maximo, agent, rest_id, status, requests):
    done = await agent.call("maximo_change_status", wsId=await new_work_order(agent), restId=rest_id, newStatus=status)
    assert (done["state"], done["applied"], created(maximo)) == ("applied", 1, [status])
    assert len(writes(maximo)) == requests
    (question,) = agent.approver.questions
    assert all(text in question for text in ("Fit a new guard", status))


async def test_the_status_of_a_new_record_waits_for_the_record(maximo, agent):
    ws_id = await new_work_order(agent, lead="NOBODY")
    assert (await agent.fail("maximo_change_status", wsId=ws_id, newStatus="APPR"))["state"] == "failed"
    await agent.call("ws_update_draft", wsId=ws_id, fields={"lead": "CHEN"})
    await agent.call("ws_commit", wsId=ws_id)
    assert created(maximo) == ["APPR"]

    ws_id = await new_work_order(agent)
    await agent.call("maximo_plan_status_change", wsId=ws_id, newStatus="APPR")
    await agent.call("ws_delete_record", wsId=ws_id, restId="#1")
    assert "restId=new:1" in (await agent.fail("ws_commit", wsId=ws_id)).text
    assert (await agent.call("ws_discard", wsId=ws_id, restId="new:1"))["staged"] == 0


async def test_a_new_record_whose_status_is_refused_is_not_created_again(maximo, agent):
    ws_id = await new_work_order(agent)
    await agent.fail("maximo_change_status", wsId=ws_id, newStatus="HISTEDIT")
    await agent.call("maximo_change_status", wsId=ws_id, newStatus="APPR")
    assert created(maximo) == ["APPR"]


async def test_one_status_takes_one_call_and_four_requests(maximo, agent, pick):
    for row in pick("WAPPR", 2):  # The first also fetches metadata.
        maximo.requests.clear()
        await agent.call("maximo_change_status", osName=WORK_ORDERS, restId=f"{row['wonum']}/BEDFORD", newStatus="APPR")
    assert [request.method for request in maximo.requests] == ["GET", "GET", "POST", "GET"]


async def test_a_site_that_takes_only_a_status_update(maximo, connect, pick, status_of):
    maximo.switches.change_status_refused = True
    (row,) = pick("WAPPR")
    refused = await (await connect()).fail("maximo_change_status", **named(row), newStatus="APPR")
    assert "MAXIMO_STATUS_CHANGE=update" in refused.text
    agent = await connect(MAXIMO_STATUS_CHANGE="update")
    done = await agent.call("maximo_change_status", **named(row), newStatus="APPR", memo="Go ahead")
    assert (done["state"], status_of(row)) == ("applied", "APPR")


async def test_an_update_that_is_silently_dropped_is_not_applied(maximo, connect, pick):
    maximo.inject(Fault("ignore_field", is_write, field="status"))
    agent = await connect(MAXIMO_STATUS_CHANGE="update")
    failed = await agent.fail("maximo_change_status", **named(pick("WAPPR")[0]), newStatus="APPR")
    assert 'status is ""WAPPR""' in failed.text


async def test_an_asset_changes_status(any_maximo, agent):
    found = await agent.query("status = 'OPERATING' and siteid = 'BEDFORD'", ["assetnum"], osName="MXAPIASSET")
    await agent.call("maximo_change_status", wsId=found["wsId"], restId="#1", newStatus="Not Ready")
    stored = any_maximo.sql(
        "select status from asset where assetnum = ? and siteid = 'BEDFORD'", (found.rows[0]["assetnum"],)
    )
    assert stored == [{"status": "NOT READY"}]


async def test_a_repeated_call_makes_no_second_plan(maximo, connect, pick):
    (row,) = pick("WAPPR")
    waiting = await connect(answer=None)
    first, again = [await waiting.call("maximo_change_status", **named(row), newStatus="APPR") for _ in range(2)]
    assert (first["state"], again["planId"]) == ("awaiting_approval", first["planId"])
    assert not writes(maximo)
    agent = await connect(mode="auto")
    done, again = [await agent.call("maximo_change_status", **named(row), newStatus="APPR") for _ in range(2)]
    assert (done["planId"], again["planId"], again["state"]) == (first["planId"], first["planId"], "applied")
    assert len(writes(maximo)) == 1


async def test_a_lost_reply_is_settled_by_reading(maximo, agent, pick):
    maximo.inject(Fault("drop", is_write, after=True))
    done = await agent.call("maximo_change_status", **named(pick("WAPPR")[0]), newStatus="APPR")
    assert (done["state"], len(writes(maximo))) == ("applied", 1)


async def test_a_status_changed_meanwhile_is_left_alone(maximo, agent, pick, status_of):
    (row,) = pick("WAPPR")
    plan = await agent.call("maximo_plan_status_change", **named(row), newStatus="APPR")
    maximo.sql("update workorder set status = 'INPRG' where workorderid = ?", (row["workorderid"],))
    assert (await agent.fail("ws_commit", wsId=plan["wsId"]))["state"] == "stale"
    assert status_of(row) == "INPRG"


@pytest.mark.parametrize(
    ("policy", "code"),
    [
        ('sites = ["NASHUA"]', "record_not_found"),
        ('structures = ["MXAPIASSET"]', "policy_denied"),
        ('operations = ["read", "update"]', "guard_violations"),
        ('read_only_fields = ["workorder.status"]', "guard_violations"),
        ('hidden_fields = ["status"]', "no_status"),
    ],
)
async def test_policy_binds_status_changes(maximo, connect, pick, policy, code):
    agent = await connect(policy=policy)
    assert (await agent.fail("maximo_change_status", **named(pick("WAPPR")[0]), newStatus="APPR")).code == code
    assert not writes(maximo)
