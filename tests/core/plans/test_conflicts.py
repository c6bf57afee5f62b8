"""A commit overwrites nothing, and removes nothing, that the approver did not see."""

import pytest

from tests.core.plans.helpers import (
    IN_BEDFORD,
    ORDER,
    add_orders,
    commit,
    counts,
    first_note,
    notes,
    order,
    rival,
    stage,
    writes,
)

PUMP = f"assetnum = '11400' and {IN_BEDFORD}"
THEIR_EDIT = f"update workorder set description = 'Theirs' where {ORDER}"


async def test_a_change_since_the_preview_is_kept_and_the_result_shows_old_theirs_and_ours(agent, maximo):
    maximo.sql(f"update workorder set description = 'Old' where {ORDER}")
    ws_id = await stage(agent, {"description": "Ours"})
    maximo.sql(THEIR_EDIT)
    answer = await agent.fail("ws_commit", wsId=ws_id)
    assert (answer["state"], answer.rows[0]["detail"]) == (
        "stale",
        'description was "Old", is now "Theirs", ours "Ours"',
    )
    assert not writes(maximo)


async def test_a_change_of_status_since_the_preview_makes_a_row_stale(agent, maximo):
    ws_id = await stage(agent, {"description": "Ours"})
    maximo.sql(f"update workorder set status = 'INPRG' where {ORDER}")
    assert (await commit(agent, ws_id))["state"] == "stale"
    assert not writes(maximo)


async def test_a_change_to_another_field_does_not_stop_the_commit(agent, maximo):
    ws_id = await stage(agent, {"justifypriority": "Ours"})
    maximo.sql(THEIR_EDIT)
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)
    assert (order(maximo)["description"], order(maximo)["justifypriority"]) == ("Theirs", "Ours")


@pytest.mark.parametrize("records", [1, 3])
async def test_a_change_between_the_check_and_the_write_is_kept(agent, maximo, records):
    ws_id = await stage(agent, {"description": "Ours"}, add_orders(maximo, records))
    rival(maximo, "update workorder set description = 'Theirs' where wonum = 'MANY00000'")
    answer = await commit(agent, ws_id)
    assert (answer["stale"], answer["applied"]) == (1, records - 1)
    assert maximo.sql("select description from workorder where wonum = 'MANY00000'") == [{"description": "Theirs"}]


@pytest.mark.parametrize("when", ["before the commit", "before the write"])
async def test_a_change_to_our_child_row_is_kept(agent, maximo, when):
    note = first_note(maximo)
    ws_id = await stage(agent, {"worklog": [note | {"description": "Ours"}]})
    their_edit = f"update worklog set description = 'Theirs' where worklogid = {note['worklogid']}"
    if when == "before the commit":
        maximo.sql(their_edit)
    else:
        rival(maximo, their_edit)
    assert (await commit(agent, ws_id))["state"] == "stale"
    assert "Theirs" in notes(maximo)


async def test_a_record_that_changes_as_we_delete_it_is_kept(agent, maximo):
    ws_id = (await agent.query(add_orders(maximo, 1)))["wsId"]
    await agent.call("ws_delete_record", wsId=ws_id, restId="#1")
    rival(maximo, "update workorder set description = 'Theirs' where wonum = 'MANY00000'")
    assert (await commit(agent, ws_id))["state"] == "stale"
    assert maximo.sql("select 1 from workorder where wonum = 'MANY00000'")


async def test_a_record_is_not_deleted_if_any_field_has_changed_since_the_preview(agent, maximo):
    ws_id = (await agent.query(add_orders(maximo, 1)))["wsId"]
    await agent.call("ws_delete_record", wsId=ws_id, restId="#1")
    maximo.sql("update workorder set justifypriority = 'Theirs' where wonum = 'MANY00000'")
    assert (await commit(agent, ws_id))["state"] == "stale"
    await agent.call("ws_delete_record", wsId=ws_id, restId="#1")
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)


async def test_a_row_is_not_removed_if_someone_has_filled_an_empty_field(agent, maximo):
    note = first_note(maximo)
    ws_id = await stage(agent, {"worklog": [note | {"_action": "Delete"}]})
    maximo.sql("update worklog set description_longdescription = 'Theirs' where worklogid = :worklogid", note)
    assert "has been changed since the preview" in (await commit(agent, ws_id)).text
    assert not writes(maximo)


async def test_two_children_of_one_parent_change_in_one_request(agent, maximo, either_maximo):
    ws_id = (await agent.query(PUMP, osName="MXAPIASSET"))["wsId"]
    for meter in ("RUNHOURS", "PRESSURE"):
        fields = {"metername": meter, "remarks": "Checked"}
        await agent.call("ws_add_child_record", wsId=ws_id, restId="#1", child="assetmeter", fields=fields)
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)
    assert len(writes(maximo)) == 1
    assert len(maximo.sql("select 1 from assetmeter where remarks = 'Checked'")) == 2


@pytest.mark.parametrize(("where", "assets"), [(PUMP, 1), ("assetnum = '11400' and siteid in ('BEDFORD', 'FLEET')", 2)])
async def test_updating_one_meter_of_three_leaves_three(agent, maximo, either_maximo, where, assets):
    ws_id = await stage(agent, {"assetmeter": [{"metername": "PRESSURE", "remarks": "Checked"}]}, where, "MXAPIASSET")
    assert counts(await commit(agent, ws_id)) == ("applied", assets, 0, 0)
    meters = maximo.sql(f"select remarks from assetmeter where {where}")
    assert [meter["remarks"] for meter in meters].count("Checked") == assets
    assert len(meters) == 3 * assets


async def test_html_in_a_long_description_is_read_as_text_and_left_alone(agent, maximo):
    html = '<div style="color:red"><p>Seal&nbsp;leaks</p><p>Call <b>stores</b></p></div><!-- RICH TEXT -->'
    maximo.sql(f"update workorder set description_longdescription = ? where {ORDER}", [html])
    found = await agent.query(ORDER, ["description_longdescription"], useLean=False)
    text = found["rows"][0]["description_longdescription"]
    assert "Call stores" in text
    fields = {"description": "Changed", "description_longdescription": text}
    await agent.call("ws_batch_update", wsId=found["wsId"], fields=fields)
    assert counts(await commit(agent, found["wsId"])) == ("applied", 1, 0, 0)
    assert order(maximo)["description_longdescription"] == html


async def test_a_mass_update_says_which_records_it_skips_and_why(agent, maximo):
    where = add_orders(maximo, 40)
    maximo.sql("update workorder set status = 'CLOSE', historyflag = 1 where wonum like 'MANY0003%'")
    ws_id = (await agent.query(where))["wsId"]
    preview = await agent.call("ws_batch_update", wsId=ws_id, fields={"wopriority": 1})
    assert (preview["staged"], preview["skipped"]) == (30, 10)
    assert "closed" in preview["skipped_because"][0]
    answer = await commit(agent, ws_id)
    assert (answer["state"], answer["applied"], answer["skipped"]) == ("applied", 30, 10)
    assert [len(sent.json) for sent in writes(maximo)] == [30]


async def test_a_row_is_stale_if_someone_has_added_the_same_key(agent, maximo):
    ws_id = await stage(agent, {"wplabor": [{"wplaborid": "NIGHT", "craft": "ELECT"}]})
    maximo.sql("insert into wplabor (wonum, siteid, wplaborid, craft) values ('1001', 'BEDFORD', 'NIGHT', 'HVAC')")
    assert 'someone else has added the wplabor row "NIGHT"' in (await commit(agent, ws_id)).rows[0]["detail"]
    assert not writes(maximo)
