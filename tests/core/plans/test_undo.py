"""Undo stages the inverse of what was stored, and leaves alone what others have done since."""

from collections import Counter

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.core.plans.helpers import (
    IN_BEDFORD,
    NEW,
    ORDER,
    add_note,
    add_orders,
    commit,
    counts,
    created,
    first_note,
    notes,
    order,
    rival,
    stage,
    stage_new,
    trouble,
    writes,
)
from tests.support.agent import WORK_ORDERS

PURCHASE = f"ponum = '1001' and {IN_BEDFORD}"
PUMP = f"assetnum = '11400' and {IN_BEDFORD}"
TABLES = {
    "workorder": f"{IN_BEDFORD} and (wonum = '1001' or parent = '1001' or description = '{NEW['description']}')",
    "worklog": "1",
    "wplabor": ORDER,
    "wpmaterial": ORDER,
    "po": PURCHASE,
    "poline": PURCHASE,
    "pocost": PURCHASE,
}
# Maximo sets these itself on every save, or on a row that comes back.
SET_BY_MAXIMO = {
    *("rowstamp", "changeby", "changedate", "createby", "createdate", "modifyby", "modifydate"),
    *("worklogid", "wplaboruid", "wpitemid", "polineid", "pocostid", "receivedqty"),
}

texts = st.text("abcXYZ 019'\"&<%,é漢", min_size=1, max_size=30).map(str.strip).filter(bool)
amounts = st.integers(1, 9999).map(lambda cents: cents / 100)
removal = st.just({"_action": "Delete"})


def some_of(**fields):
    return st.fixed_dictionaries({}, optional=fields).filter(bool)


def rows(key, existing, edits, additions):
    """Edits or removes some of the existing rows, which are given by their keys, and adds others."""
    changed = st.dictionaries(st.sampled_from(existing), edits | removal, max_size=2)
    changes = changed.map(lambda by_key: [{key: value} | fields for value, fields in by_key.items()])
    return st.builds(list.__add__, changes, st.lists(additions, max_size=2)).filter(bool)


def order_changes():
    """Existing child rows are given by position, under `nth`."""
    note = st.fixed_dictionaries({"description": texts}, optional={"description_longdescription": texts})
    labor = st.fixed_dictionaries({"craft": st.sampled_from(["ELECT", "hvac"]), "laborhrs": amounts})
    material = st.fixed_dictionaries({"itemnum": st.just("5001"), "itemqty": amounts})
    return some_of(
        description=texts | st.none(),
        description_longdescription=texts | st.none(),
        wopriority=st.integers(1, 9) | st.none(),
        downtime=st.booleans(),
        assetnum=st.sampled_from(["11410", "11700"]),  # It sets the location.
        schedfinish=st.sampled_from(["2031-05-01T08:30", "2031-06-01T00:00:00+09:00"]),  # It sets the duration.
        worklog=rows("nth", [0, 1], note, note),
        wplabor=rows("nth", [0], some_of(laborhrs=amounts, quantity=st.integers(1, 5)), labor),
        wpmaterial=rows("nth", [0], some_of(itemqty=amounts), material),
    )


def clear_asset(maximo):
    """With a location in place, Maximo would ask before it sets the asset's."""
    maximo.sql(f"update workorder set assetnum = null, location = null where {ORDER}")


def with_keys(maximo, changes):
    listings = {
        "worklog": f"select worklogid from worklog where recordkey = '1001' and {IN_BEDFORD}",
        "wplabor": f"select wplaborid from wplabor where {ORDER}",
        "wpmaterial": f"select wpitemid from wpmaterial where {ORDER}",
    }

    def keyed(child, row):
        key = maximo.sql(listings[child])[row["nth"]] if "nth" in row else {}
        return key | {name: value for name, value in row.items() if name != "nth"}

    return changes | {child: [keyed(child, row) for row in changes[child]] for child in listings if child in changes}


def purchase_changes():
    share = st.fixed_dictionaries({"costlinenum": st.integers(3, 4), "percentage": amounts})
    shares = rows("costlinenum", [1, 2], some_of(percentage=amounts), share)
    edit = some_of(description=texts, orderqty=amounts, pocost=shares)
    line = st.fixed_dictionaries(
        {"description": texts, "orderqty": amounts}, optional={"pocost": st.tuples(share).map(list)}
    )
    return some_of(description=texts, poline=rows("polinenum", [1, 2], edit, line))


def snapshot(maximo):
    found = {table: maximo.sql(f"select * from {table} where {where}") for table, where in TABLES.items()}
    lines = {row["polineid"]: row["polinenum"] for row in found["poline"]}
    for line in found["poline"]:
        line["enterdate"] = line["enterdate"][:19]  # The API gives times to the second.
    for share in found["pocost"]:
        share["polinenum"] = lines[share["polineid"]]
    return Counter(
        (table, *(item for item in row.items() if item[0] not in SET_BY_MAXIMO))
        for table, own in found.items()
        for row in own
    )


async def undo(agent, committed):
    return await agent.call("ws_undo", planId=committed["planId"])


async def assert_undone(agent, maximo, ws_id):
    agent.approver.questions.clear()  # Hypothesis prints the agent with a failing example.
    before = snapshot(maximo)
    committed = await agent.call("ws_commit", wsId=ws_id)
    assert snapshot(maximo) != before
    preview = await undo(agent, committed)
    assert "not_undone" not in preview.facts
    await agent.call("ws_commit", wsId=preview["wsId"])
    after = snapshot(maximo)
    assert not [sorted(set(old) ^ set(new), key=str) for old, new in zip(before - after, after - before, strict=True)]


@settings(max_examples=20, phases=[Phase.generate])
@given(changes=order_changes(), new_logs=st.lists(st.lists(texts, max_size=2), max_size=2))
async def test_commit_then_undo_restores_work_orders(agent, maximo, changes, new_logs):
    maximo.reset()
    clear_asset(maximo)
    ws_id = await stage(agent, with_keys(maximo, changes) | {"justifypriority": "To be undone"})
    for log in new_logs:
        fields = NEW | ({"worklog": [{"description": text} for text in log]} if log else {})
        await agent.call("ws_init_new_record", osName=WORK_ORDERS, wsId=ws_id, fields=fields)
    await assert_undone(agent, maximo, ws_id)


@settings(max_examples=15, phases=[Phase.generate])
@given(changes=purchase_changes())
async def test_commit_then_undo_restores_lines_and_their_cost_shares(agent, maximo, changes):
    maximo.reset()
    await assert_undone(agent, maximo, await stage(agent, {"description": "Changed"} | changes, PURCHASE, "MXAPIPO"))


async def test_undo_restores_what_the_systems_rules_changed(agent, maximo, either_maximo):
    clear_asset(maximo)
    await assert_undone(agent, maximo, await stage(agent, {"assetnum": "11410", "schedfinish": "2031-05-01T08:30"}))


async def test_undo_restores_a_line_whose_number_went_to_a_new_line(agent, maximo):
    [last] = maximo.sql(f"select max(polinenum) as polinenum from poline where {PURCHASE}")
    lines = [last | {"_action": "Delete"}, {"description": "In its place", "orderqty": 1}]
    await assert_undone(agent, maximo, await stage(agent, {"poline": lines}, PURCHASE, "MXAPIPO"))


async def test_undo_restores_one_of_two_equal_rows(agent, maximo):
    for _ in range(2):
        maximo.sql(add_note("Daily check"))
    maximo.sql("update worklog set orgid = 'EAGLENA' where description = 'Daily check'")
    [row] = maximo.sql("select max(worklogid) as worklogid from worklog")
    await assert_undone(agent, maximo, await stage(agent, {"worklog": [row | {"_action": "Delete"}]}))


@pytest.mark.parametrize(
    ("structure", "where", "child", "key", "table", "rows_where"),
    [
        ("MXAPIASSET", PUMP, "assetmeter", {"metername": "RUNHOURS"}, "assetmeter", PUMP),
        (WORK_ORDERS, ORDER, "woactivity", {"taskid": 10}, "workorder", f"parent = '1001' and {IN_BEDFORD}"),
    ],
    ids=["meter", "task"],
)
async def test_a_removed_row_comes_back_without_its_read_only_values(
    agent, maximo, structure, where, child, key, table, rows_where
):
    listing = f"select {next(iter(key))} from {table} where {rows_where} order by 1"
    before = maximo.sql(listing)
    ws_id = await stage(agent, {child: [key | {"_action": "Delete"}]}, where, structure)
    preview = await undo(agent, await agent.call("ws_commit", wsId=ws_id))
    assert "come back as new rows" in preview.text
    await agent.call("ws_commit", wsId=preview["wsId"])
    assert maximo.sql(listing) == before


async def test_undo_needs_its_own_approval(agent, maximo):
    committed = await commit(agent, await stage_new(agent))
    agent.approver.answer = "decline"
    assert (await commit(agent, (await undo(agent, committed))["wsId"]))["state"] == "rejected"
    assert len(writes(maximo)) == 1


async def test_undo_reports_and_keeps_what_others_have_changed_since(agent, maximo):
    fields = {"description": "Ours", "justifypriority": "Ours", "worklog": [{"description": "Our note"}]}
    committed = await commit(agent, await stage(agent, fields))
    maximo.sql(f"update workorder set description = 'Theirs' where {ORDER}")
    maximo.sql("update worklog set description = 'Their note' where description = 'Our note'")
    preview = await undo(agent, committed)
    field_report, row_report = preview["not_undone"]
    assert field_report == 'description has since been changed from "Ours" to "Theirs" [1001/BEDFORD]'
    assert "has since been changed" in row_report
    await agent.call("ws_commit", wsId=preview["wsId"])
    assert (order(maximo)["description"], order(maximo)["justifypriority"]) == ("Theirs", None)
    assert "Their note" in notes(maximo)


@pytest.mark.parametrize("reply", [[], ["reply dropped"]])
async def test_undo_does_not_take_someone_elses_change_for_a_side_effect(agent, maximo, reply):
    clear_asset(maximo)
    ws_id = await stage(agent, {"assetnum": "11410"})
    rival(maximo, f"update workorder set glaccount = 'THEIRS' where {ORDER}", after=True)
    trouble(maximo, *reply)
    assert "glaccount" not in (await undo(agent, await commit(agent, ws_id))).column("field")


async def test_undo_keeps_a_new_record_that_someone_has_worked_on(agent, maximo):
    committed = await commit(agent, await stage_new(agent))
    maximo.sql("update workorder set wopriority = 1 where description = ?", [NEW["description"]])
    assert "someone has changed the new record" in (await agent.fail("ws_undo", planId=committed["planId"])).text


async def test_undo_warns_of_others_rows_under_a_new_record(agent, maximo):
    committed = await commit(agent, await stage_new(agent))
    maximo.sql(add_note("Theirs").replace("1001", created(maximo)[0]["wonum"]))
    [warning] = (await undo(agent, committed))["validation_warnings"]
    assert "also deletes worklog rows" in warning


async def test_undo_reverses_only_what_was_stored(agent, maximo):
    ws_id = await stage(agent, {"description": "Ours", "justifypriority": "Ours"}, add_orders(maximo, 3))
    trouble(maximo, "row error", "field ignored")
    committed = await commit(agent, ws_id)
    assert counts(committed) == ("partial", 0, 3, 0)
    assert [(row["field"], row["count"]) for row in (await undo(agent, committed)).rows] == [("description", "2")]


async def test_a_second_undo_restores_nothing_twice(agent, maximo):
    committed = await commit(agent, await stage(agent, {"worklog": [first_note(maximo) | {"_action": "Delete"}]}))
    await agent.call("ws_commit", wsId=(await undo(agent, committed))["wsId"])
    assert "is there again" in (await agent.fail("ws_undo", planId=committed["planId"])).text


async def test_a_delete_is_announced_as_final_and_undo_refuses(agent, maximo):
    ws_id = (await agent.query(add_orders(maximo, 1)))["wsId"]
    assert (await agent.call("ws_delete_record", wsId=ws_id, restId="#1"))["cannot_undo"]
    refusal = await agent.fail("ws_undo", planId=(await commit(agent, ws_id))["planId"])
    assert refusal.text.startswith("cannot_undo: a deleted record cannot be restored")


async def test_undo_refuses_a_record_that_has_been_closed_since(agent, maximo):
    committed = await commit(agent, await stage(agent, {"description": "Ours"}))
    maximo.sql(f"update workorder set status = 'CLOSE', historyflag = 1 where {ORDER}")
    assert "closed" in (await agent.fail("ws_undo", planId=committed["planId"])).text


async def test_undo_names_what_it_never_saw_stored(agent, maximo):
    fields = {"assetmeter": [{"metername": "RUNHOURS", "newreading": "99999", "remarks": "Read"}]}
    committed = await commit(agent, await stage(agent, fields, PUMP, "MXAPIASSET"))
    assert "newreading cannot be read" in (await undo(agent, committed))["not_undone"][0]
    ws_id = await stage_new(agent)
    trouble(maximo, "request dropped")
    assert "never seen" in (await agent.fail("ws_undo", planId=(await commit(agent, ws_id))["planId"])).text


async def test_a_plan_that_has_not_ended_cannot_be_undone(connect):
    agent = await connect("cancel")
    waiting = await commit(agent, await stage_new(agent))
    assert (await agent.fail("ws_undo", planId=waiting["planId"])).code == "plan_open"


async def test_closing_work_orders_is_announced_as_final_and_undo_refuses(agent, maximo):
    ws_id = (await agent.query(add_orders(maximo, 125)))["wsId"]
    assert "+122" in (await agent.call("maximo_plan_status_change", wsId=ws_id, newStatus="CLOSE"))["cannot_undo"][0]
    committed = await commit(agent, ws_id)
    assert counts(committed) == ("applied", 125, 0, 0)
    assert (await agent.fail("ws_undo", planId=committed["planId"])).code == "cannot_undo"


async def test_undo_of_a_new_record_that_was_also_given_a_status_only_deletes_it(agent, maximo):
    ws_id = await stage_new(agent)
    await agent.call("maximo_plan_status_change", wsId=ws_id, newStatus="APPR")
    preview = await undo(agent, await agent.call("ws_commit", wsId=ws_id))
    assert set(preview.column("op")) == {"delete"}
    await agent.call("ws_commit", wsId=preview["wsId"])
    assert not created(maximo)
