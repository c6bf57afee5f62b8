"""Child rows are matched by key, and never duplicate or vanish."""

import pytest

from tests.support.maximo import EITHER_WAY, ONE, writes

METERS = "select metername, active from assetmeter where assetnum = '11400' and siteid = 'BEDFORD' order by 1"
LOGS = "select description from worklog where recordkey = '1001' and siteid = 'BEDFORD' and class = 'WORKORDER'"
COSTS = (
    "select polinenum, costlinenum, pocost.gldebitacct from pocost join poline using (polineid)"
    " where poline.ponum = '1001' and poline.siteid = 'BEDFORD' order by 1, 2"
)


async def row_of(agent, structure, where):
    return {"wsId": (await agent.query(where, osName=structure))["wsId"], "restId": "#1"}


@pytest.fixture
async def asset(agent):
    return await row_of(agent, "MXAPIASSET", "assetnum = '11400' and siteid = 'BEDFORD'")


@EITHER_WAY
async def test_updating_one_meter_and_removing_another_keeps_the_third(agent, maximo, asset, switches):
    maximo.switches = switches()
    first, second, third = maximo.sql(METERS)
    await agent.call(
        "ws_add_child_record",
        **asset,
        child="assetmeter",
        fields={"metername": first["metername"].lower(), "active": False},
    )
    await agent.call(
        "ws_remove_child_record", **asset, child="INT_ASSETMETER", keyValues={"metername": second["metername"]}
    )
    assert (await agent.call("ws_commit", wsId=asset["wsId"]))["applied"] == 1
    assert maximo.sql(METERS) == [first | {"active": 0}, third]
    assert len(writes(maximo)) == 1


async def test_a_keyed_row_staged_twice_is_added_once(agent, maximo, asset):
    before = maximo.sql(METERS)
    unused = next(
        row["metername"] for row in maximo.sql("select metername from meter") if row["metername"] not in str(before)
    )
    for fields in ({"metername": unused}, {"metername": unused, "active": False}):
        await agent.call("ws_add_child_record", **asset, child="assetmeter", fields=fields)
    await agent.call("ws_commit", wsId=asset["wsId"])
    assert [row for row in maximo.sql(METERS) if row not in before] == [{"metername": unused, "active": 0}]


@EITHER_WAY
async def test_a_batch_adds_a_log_entry_to_each_record_and_keeps_the_old_ones(agent, maximo, switches):
    maximo.switches = switches()
    before = len(maximo.sql("select 1 from worklog"))
    ws_id = (await agent.query("siteid = 'BEDFORD' and wonum in ('1001', '1002', '1003')"))["wsId"]
    await agent.call("ws_batch_update", wsId=ws_id, fields={"worklog": [{"description": "Checked"}]})
    assert (await agent.call("ws_commit", wsId=ws_id))["applied"] == 3
    assert len(maximo.sql("select 1 from worklog")) == before + 3
    assert "BULK" not in {request.override for request in writes(maximo)}


async def test_a_staged_row_can_be_taken_back(agent, maximo):
    order = await row_of(agent, "MXAPIWODETAIL", ONE)
    before = maximo.sql(LOGS)
    for text in ("Keep", "Drop"):
        await agent.call("ws_add_child_record", **order, child="worklog", fields={"description": text})
    await agent.call("ws_remove_child_record", **order, child="worklog", keyValues={"description": "Drop"})
    await agent.call("ws_commit", wsId=order["wsId"])
    assert maximo.sql(LOGS) == [*before, {"description": "Keep"}]


async def test_a_task_is_added_or_updated_by_its_number(agent, maximo):
    tasks = "select wonum, description from workorder where parent = '1001' and siteid = 'BEDFORD' order by workorderid"
    first, *others = maximo.sql(tasks)
    order = await row_of(agent, "MXAPIWODETAIL", ONE)
    for fields in (
        {"wonum": first["wonum"], "description": "Misnamed"},
        {"taskid": 10, "description": "Renamed"},
        {"description": "Added"},
    ):
        await agent.call("ws_add_child_record", **order, child="woactivity", fields=fields)
    await agent.call("ws_commit", wsId=order["wsId"])
    assert [task["description"] for task in maximo.sql(tasks)] == [
        "Renamed",
        *(t["description"] for t in others),
        "Added",
    ]


@EITHER_WAY
async def test_grandchildren(agent, maximo, switches):
    maximo.switches = switches()
    order = await row_of(agent, "MXAPIPO", "ponum = '1001' and siteid = 'BEDFORD'")
    changed, removed, *others = maximo.sql(COSTS)
    line = {
        "polinenum": changed["polinenum"],
        "pocost": [{"costlinenum": changed["costlinenum"], "gldebitacct": "6000-100-000"}],
    }
    await agent.call("ws_add_child_record", **order, child="poline", fields=line)
    keys = {"polinenum": removed["polinenum"], "costlinenum": removed["costlinenum"]}
    await agent.call("ws_remove_child_record", **order, child="poline.pocost", keyValues=keys)
    await agent.call("ws_commit", wsId=order["wsId"])
    assert maximo.sql(COSTS) == [changed | {"gldebitacct": "6000-100-000"}, *others]


async def test_a_new_record_with_children(agent, maximo):
    fields = {
        "description": "With a log",
        "siteid": "NASHUA",
        "worklog": [{"description": "One"}, {"description": "Two"}],
    }
    ws_id = (await agent.call("ws_init_new_record", osName="MXAPIWODETAIL", fields=fields))["wsId"]
    wonum = (await agent.call("ws_commit", wsId=ws_id)).rows[0]["records"].removesuffix("/NASHUA")
    stored = maximo.sql(
        "select description from worklog where recordkey = ? and siteid = 'NASHUA' and class = 'WORKORDER'", (wonum,)
    )
    assert sorted(row["description"] for row in stored) == ["One", "Two"]


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("ws_remove_child_record", {"child": "assetmeter", "keyValues": {"metername": "NONE"}}, "child_not_matched"),
        ("ws_remove_child_record", {"child": "assetmeter", "keyValues": {"active": True}}, "child_not_matched"),
        (
            "ws_add_child_record",
            {"child": "assetmeter", "fields": {"assetmeterid": 0, "active": False}},
            "child_not_matched",
        ),
        ("ws_add_child_record", {"child": "meters", "fields": {"metername": "X"}}, "unknown_field"),
        ("ws_add_child_record", {"child": "assetmeter", "fields": {"metrname": "X"}}, "unknown_field"),
    ],
)
async def test_a_row_that_cannot_be_matched_is_refused(agent, asset, tool, arguments, code):
    assert (await agent.fail(tool, **asset, **arguments)).code == code


async def test_an_issue_stored_with_the_other_sign_is_applied_and_is_not_offered_for_undo(agent, maximo):
    order = await row_of(agent, "MXAPIWODETAIL", ONE)
    issue = {"itemnum": "5004", "storeloc": "CENTRAL", "quantity": 1}
    await agent.call("ws_update_field", **order, field="wopriority", value=9)
    assert (
        "posting"
        in (await agent.call("ws_add_child_record", **order, child="matusetrans", fields=issue))["cannot_undo"][0]
    )
    done = await agent.call("ws_commit", wsId=order["wsId"])
    assert maximo.sql("select quantity from matusetrans order by matusetransid desc limit 1") == [{"quantity": -1}]
    undo = await agent.call("ws_undo", planId=done["planId"])
    assert (undo.column("field"), "posting" in undo["not_undone"][0]) == (["wopriority"], True)


async def test_too_many_child_rows_are_refused_with_nothing_lost(agent):
    ws_id = (await agent.query(ONE))["wsId"]
    await agent.call("ws_batch_update", wsId=ws_id, fields={"wopriority": 9})
    logs = [{"description": str(number)} for number in range(1001)]
    assert (await agent.fail("ws_batch_update", wsId=ws_id, fields={"worklog": logs})).code == "too_many_records"
    assert (await agent.call("ws_preview_changes", wsId=ws_id)).column("field") == ["wopriority"]


async def test_a_removed_row_takes_one_line_of_the_short_preview_and_is_whole_in_the_full_one(agent):
    ws_id = (await agent.query("ponum = '1005' and siteid = 'BEDFORD'", osName="MXAPIPO"))["wsId"]
    short = await agent.call(
        "ws_remove_child_record", wsId=ws_id, restId="#1", child="poline", keyValues={"polinenum": 3}
    )
    assert short.column("field") == ["poline[3]", "poline[3].pocost[1]", "poline[3].pocost[2]"]
    assert "poline[3].itemnum" in (await agent.call("ws_preview_changes", wsId=ws_id)).column("field")
