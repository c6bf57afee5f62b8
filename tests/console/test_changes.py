"""A plan's page at one record and at ten thousand."""

import html
import re

from permitwork.console.changes import groups_of, totals_of
from permitwork.core.local import local_user
from permitwork.core.plans import lifecycle
from permitwork.core.plans.parts import ReviewedSteps
from permitwork.core.plans.review import Findings
from permitwork.core.plans.steps import Change, FieldChange, Step


def step(number, op="update", label=None, **changes):
    fields = {name: FieldChange(kind="text", before=old, after=new) for name, (old, new) in changes.items()}
    return Step(op=op, subject="WO", ref=str(number), label=label or f"WO-{number}", fields=fields)


def test_shared_changes_are_shown_once_and_a_deletion_first():
    steps = [step(n, priority=(3, 2), lead=(None, "LEE")) for n in range(3)]
    steps += [step(3, priority=(3, 1)), step(4, "delete", lead=("KIM", None))]
    shown = [(group.op, len(group.lines), group.records) for group in groups_of(steps)]
    assert shown == [("delete", 1, ["WO-4"]), ("update", 2, ["WO-0", "WO-1", "WO-2"]), ("update", 1, ["WO-3"])]


def test_records_with_one_label_stay_apart():
    groups = groups_of([step(1, label="1000", lead=("A", "B")), step(2, label="1000", priority=(1, 2))])
    assert [group.records for group in groups] == [["1000"], ["1000 (2)"]]


def test_totals_count_records_and_tell_child_rows_from_their_parent():
    steps = [step(n, lead=(None, f"P{n % 2}")) for n in range(4)]
    steps[0].children["meter"] = [Change(op="delete", label=name) for name in ("A", "B")]
    totals = {(one.op, one.name): (len(one.records), len(one.values)) for one in totals_of(groups_of(steps))}
    assert totals == {("update", "lead"): (4, 2), ("delete", "meter"): (1, 1)}


async def test_a_large_plan_is_paged_and_every_record_can_be_reached(serve, visitor):
    agent = await serve()
    steps = [step(n, priority=(3, 2), description=("old", f"new {n}")) for n in range(1200)]
    skipped = {f"reason {n}": [f"S-{n}"] for n in range(7)}
    findings = Findings(records=1200, subjects=["WO"], skipped=skipped, titles={"priority": "<Urgency>"})
    ws_id, connector = (await agent.query(pageSize=1))["wsId"], agent.runtime.connector("maximo")
    reviewed = ReviewedSteps(connector.connection.key)
    reviewed.add(steps)
    plan = await agent.runtime.store.write(
        lambda tx: lifecycle.request(tx, tx.working_sets.get(ws_id, local_user()), connector, findings, reviewed)
    )
    reviewed.close()
    await agent.runtime.pages.link(plan.id)
    link, person = f"/plans/{plan.id}", await visitor(timeout=60)
    await person.sign_in(agent)

    first = (await person.get(link)).text
    assert len(first) < 50_000
    assert "1,200 different values" in first
    assert "of 1,201 groups" in first
    assert "and 1,196 more" in first
    assert "reason 6" not in first
    assert "&lt;Urgency&gt;</span> <code>priority" in (await person.get(f"{link}?q=urgency")).text
    last = (await person.get(f"{link}?tab=records&kind=group&number=0&page=4")).text
    assert re.findall(r"<q>WO-(\d+)</q>", last) == [str(n) for n in range(900, 1200)]
    assert "<q>new 1176</q>" in (await person.get(f"{link}?q=wo-1176")).text
    assert "reason 6" in (await person.get(f"{link}?tab=remarks&kind=skipped")).text


async def test_an_undo_says_so_and_a_lone_record_is_described(serve, propose, visitor, maximo):
    agent, person = await serve(MCP_PROFILE="full"), await visitor()
    first = await propose(agent, justifypriority="Urgent")
    await person.sign_in(agent)
    await person.decide(first["planId"])
    await agent.call("ws_commit", wsId=first["wsId"])
    [order] = maximo.sql("select description from workorder where justifypriority = 'Urgent'")
    ws_id = (await agent.call("ws_undo", planId=first["planId"]))["wsId"]
    undo = await agent.call("ws_commit", wsId=ws_id)
    shown = (await person.get(f"/plans/{undo['planId']}")).text
    assert ", to undo <a" in shown
    assert order["description"] in html.unescape(shown)
    assert f"undoes: {first['planId']}" in (await agent.call("maximo_get_audit_logs", wsId=ws_id)).text

    rest_id = re.search(r"\d+/BEDFORD", shown)[0]
    await agent.call("ws_update_field", wsId=ws_id, restId=rest_id, field="wopriority", value=9)
    edited = await agent.call("ws_commit", wsId=ws_id)
    assert "to undo" not in (await person.get(f"/plans/{edited['planId']}")).text
