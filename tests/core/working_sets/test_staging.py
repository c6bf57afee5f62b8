import asyncio
import json

import pytest

from tests.support.maximo import EITHER_WAY, ONE, staged_priority, work_order, work_order_keys, writes


@EITHER_WAY
async def test_values_are_read_by_type_and_verified(agent, maximo, switches):
    maximo.switches = switches()
    ws_id = (await agent.query(ONE))["wsId"]
    fields = {
        "WOPRIORITY": "2",
        "lead": "diaz",
        "estdur": 1.5,
        "supervisor": None,
        "targcompdate": "2030-06-01T12:00+02:00",
    }
    await agent.call(
        "ws_multi_update", wsId=ws_id, updates=json.dumps([{"restId": "#1", "fields": json.dumps(fields)}])
    )
    assert not writes(maximo)
    assert (await agent.call("ws_commit", wsId=ws_id))["applied"] == 1
    stored = work_order(maximo)
    assert [stored[name.lower()] for name in fields] == [2, "DIAZ", 1.5, None, "2030-06-01T10:00:00.000+00:00"]


async def test_a_record_answers_to_its_number_rest_id_href_and_unique_id(agent, maximo):
    ws_id = (await agent.query(ONE))["wsId"]
    names = ["#1", "_QkVERk9SRC8xMDAx", "https://other.example/maximo/oslc/os/mxapiwodetail/_QkVERk9SRC8xMDAx?lean=1"]
    for priority, rest_id in enumerate([*names, work_order(maximo)["workorderid"]], 5):
        answer = await agent.call("ws_update_field", wsId=ws_id, restId=rest_id, field="wopriority", value=priority)
        assert (answer["staged"], answer.column("after")) == (1, [str(priority)])


async def test_a_batch_covers_rows_not_shown_and_skips_closed_ones(agent, maximo):
    where = "siteid = 'NASHUA' and worktype = 'EM'"
    still_open = work_order_keys(maximo, f"{where} and not historyflag")
    closed = work_order_keys(maximo, where) - still_open
    ws_id = (await agent.query("siteid = 'NASHUA'", pageSize=2))["wsId"]
    preview = await agent.call("ws_batch_update", wsId=ws_id, fields={"wopriority": 9}, where="worktype = 'EM'")
    assert (preview["staged"], preview["skipped"]) == (len(still_open), len(closed))
    assert "closed" in preview["skipped_because"][0]
    assert (await agent.call("ws_commit", wsId=ws_id))["applied"] == len(still_open) > 2
    assert work_order_keys(maximo, "wopriority = 9") == still_open


async def test_two_hundred_changes_take_three_calls_one_approval_and_ten_requests_at_most(agent, maximo):
    chosen = maximo.sql("select workorderid from workorder where status = 'APPR' order by workorderid limit 200")
    ws_id = await staged_priority(agent, where=f"status = 'APPR' and workorderid <= {chosen[-1]['workorderid']}")
    assert (
        (await agent.call("ws_commit", wsId=ws_id))["applied"] == len(work_order_keys(maximo, "wopriority = 9")) == 200
    )
    assert len(agent.approver.questions) == 1
    assert len(maximo.requests) <= 10


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"field": "status", "value": "COMP"}, "use_change_status"),
        ({"field": "wonum", "value": "X1"}, "key_field"),
        ({"field": "siteid", "value": "NASHUA"}, "key_field"),
        ({"field": "priority"}, "unknown_field"),
        ({"field": "_action", "value": "Delete"}, "unknown_field"),
        ({"field": "worklog", "value": None}, "bad_value"),
        ({"value": [1]}, "bad_arguments"),
        ({"restId": "#2"}, "row_not_found"),
        ({"restId": "99999999"}, "record_not_found"),
        ({"restId": "x?action=duplicate&y=/.."}, "record_not_found"),
        ({"restId": "_/.."}, "bad_record_id"),
        ({"restId": "#1-999999999"}, "row_not_found"),
        ({"wsId": "ws_0"}, "ws_not_found"),
        ({"approved": True}, "bad_arguments"),
    ],
)
async def test_a_refusal_leaves_what_was_staged(agent, change, code):
    ws_id = await staged_priority(agent)
    arguments = {"wsId": ws_id, "restId": "#1", "field": "wopriority", "value": 1} | change
    assert (await agent.fail("ws_update_field", **arguments)).code == code
    assert (await agent.call("ws_preview_changes", wsId=ws_id)).column("after") == ["9"]


async def test_a_call_stages_all_or_nothing(agent):
    ws_id = (await agent.query("status = 'APPR'"))["wsId"]
    updates = [{"restId": "#1", "fields": {"wopriority": 9}}, {"restId": "#2", "fields": {"status": "CAN"}}]
    await agent.fail("ws_multi_update", wsId=ws_id, updates=updates)
    assert (await agent.call("ws_preview_changes", wsId=ws_id))["staged"] == 0


async def test_warnings_cover_type_length_domain_and_read_only_and_do_not_block(agent):
    ws_id = (await agent.query(ONE))["wsId"]
    fields = {"wopriority": "high", "description": "x" * 101, "woclass": "WORKORDR", "changeby": "DIAZ"}
    warnings = " | ".join((await agent.call("ws_batch_update", wsId=ws_id, fields=fields))["validation_warnings"])
    for expected in (
        "takes a whole number",
        "holds 100 characters, not 101",
        "not in its list: try WORKORDER",
        "read-only",
    ):
        assert expected in warnings
    assert (await agent.fail("ws_commit", wsId=ws_id))["state"] == "failed"
    assert "not in its list" in agent.approver.questions[0]


async def test_staging_the_old_value_withdraws_the_change(agent, maximo):
    ws_id = await staged_priority(agent)
    answer = await agent.call("ws_batch_update", wsId=ws_id, fields={"wopriority": work_order(maximo)["wopriority"]})
    assert (answer["staged"], answer["unchanged"]) == (0, 1)


async def test_the_preview_says_when_the_agent_worked_from_an_old_value(agent, maximo):
    ws_id = (await agent.query(ONE, ["description"]))["wsId"]
    maximo.sql("update workorder set description = 'Theirs' where wonum = '1001'")
    answer = await agent.call("ws_update_field", wsId=ws_id, restId="#1", field="description", value="Ours")
    assert answer.column("before") == ["Theirs"]
    assert "changed since" in answer["validation_warnings"][0]


async def test_simultaneous_calls_lose_no_change(agent):
    ws_id = (await agent.query("status = 'APPR'"))["wsId"]
    calls = (
        agent.call("ws_update_field", wsId=ws_id, restId=f"#{row}", field="wopriority", value=9) for row in range(1, 13)
    )
    await asyncio.gather(*calls)
    assert (await agent.call("ws_discard", wsId=ws_id, restId="#3"))["staged"] == 11


async def test_past_the_limit_staging_is_refused(connect):
    agent = await connect(MCP_MAX_STAGED="50")
    ws_id = (await agent.query("status = 'APPR'"))["wsId"]
    assert (await agent.fail("ws_batch_update", wsId=ws_id, fields={"wopriority": 9})).code == "too_many_records"


async def test_creates_updates_and_deletes_mix_in_one_plan(agent, maximo):
    ws_id = (await agent.query("siteid = 'BEDFORD' and wonum in ('1003', '1005')"))["wsId"]
    await agent.call("ws_update_field", wsId=ws_id, restId="#1", field="wopriority", value=9)
    assert "cannot be restored" in (await agent.call("ws_delete_record", wsId=ws_id, restId="#2"))["cannot_undo"][0]
    draft = await agent.call(
        "ws_init_new_record", osName="MXAPIWODETAIL", wsId=ws_id, fields={"description": "Brand new"}
    )
    assert (await agent.call("ws_commit", wsId=ws_id))["applied"] == 3
    assert not work_order_keys(maximo, "siteid = 'BEDFORD' and wonum = '1005'")

    await agent.call("ws_update_field", wsId=ws_id, restId=draft["restId"], field="wopriority", value=9)
    await agent.call("ws_commit", wsId=ws_id)
    assert len(work_order_keys(maximo, "description = 'Brand new' and wopriority = 9")) == 1


async def test_a_create_that_breaks_two_rules_gets_both_errors_and_keeps_its_draft(agent, maximo):
    fields = {"description": "Twice wrong", "siteid": "BEDFORD", "assetnum": "NOPE", "location": "NOWHERE"}
    ws_id = (await agent.call("ws_init_new_record", osName="MXAPIWODETAIL", fields=fields))["wsId"]
    failed = await agent.fail("ws_commit", wsId=ws_id)
    assert ("BMXAA0090E" in failed.text, "BMXAA2661E" in failed.text) == (True, True)
    await agent.call("ws_update_draft", wsId=ws_id, fields={"assetnum": "11400", "location": None})
    assert (await agent.call("ws_commit", wsId=ws_id))["applied"] == 1
    assert len(work_order_keys(maximo, "description = 'Twice wrong'")) == 1


async def test_the_active_record(connect):
    agent = await connect(MCP_PROFILE="full")
    found = await agent.query("status = 'APPR'", ["wonum"])
    assert (await agent.fail("ws_get_active", wsId=found["wsId"])).code == "no_active_record"
    await agent.call("ws_set_active", wsId=found["wsId"], restId="2")
    assert (await agent.call("ws_get_active", wsId=found["wsId"])).rows == [found.rows[2]]
    staged = await agent.call("ws_update_field", wsId=found["wsId"], restId="active", field="wopriority", value=9)
    assert staged.rows[0]["records"].startswith(found.rows[2]["wonum"])


async def test_only_idle_working_sets_with_nothing_staged_expire(connect):
    agent = await connect()
    idle, busy = (await agent.query(ONE))["wsId"], await staged_priority(agent)
    await connect(MCP_WORKING_SET_HOURS="0.00001")
    while await agent.runtime.store.read(lambda tx: tx.working_sets.rows(idle)):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    assert (await agent.fail("ws_load", wsId=idle)).code == "ws_not_found"
    assert (await agent.call("ws_preview_changes", wsId=busy))["staged"] == 1


async def test_a_work_order_number_is_never_taken_for_another_records_unique_id(agent, maximo):
    ws_id = (await agent.query("siteid = 'BEDFORD' and wonum in ('1003', '1005', '1006')"))["wsId"]
    change = {"wsId": ws_id, "field": "wopriority", "value": 9}
    assert maximo.sql("select 1 from workorder where workorderid = 1005 and wonum != '1005'")
    by_number = await agent.fail("ws_update_field", **change, restId="1005")
    by_status = await agent.fail("maximo_plan_status_change", osName="MXAPIWODETAIL", restId="1008", newStatus="CAN")
    assert (by_number.code, by_status.code) == ("ambiguous_record", "ambiguous_record")
    assert ("1005/BEDFORD" in by_number.text, "id:1005" in by_number.text) == (True, True)
    for rest_id in ("1005/bedford", "1008/BEDFORD", "#1-2"):
        await agent.call("ws_update_field", **change, restId=rest_id)
    await agent.call("maximo_plan_status_change", wsId=ws_id, restId="#1,#3", newStatus="APPR")
    await agent.call("ws_commit", wsId=ws_id)
    assert work_order_keys(maximo, "wopriority = 9") == {(wonum, "BEDFORD") for wonum in ("1003", "1005", "1008")}
    assert [work_order(maximo, wonum)["status"] for wonum in ("1003", "1005", "1006")] == ["APPR", "WAPPR", "APPR"]
