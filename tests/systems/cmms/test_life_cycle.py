import asyncio
import itertools

from permitwork.systems.cmms.vocabulary import STATUSES
from tests.systems.cmms.plants import NOW, save, typed

JOB = {"asset_id": "AST-0001", "title": "Inspect the oil cooler"}
# From, to: whether the assignee may, and whether a note is needed.
LEGAL = {
    ("open", "cancelled"): (False, True),
    ("assigned", "open"): (False, True),
    ("assigned", "in_progress"): (True, False),
    ("assigned", "cancelled"): (False, True),
    ("in_progress", "on_hold"): (True, True),
    ("in_progress", "completed"): (True, True),
    ("on_hold", "in_progress"): (True, False),
    ("on_hold", "cancelled"): (False, True),
    ("completed", "in_progress"): (False, True),
    ("completed", "closed"): (False, False),
}
SAMPLES = {
    "open": (8, "tech.a"),
    "assigned": (4, "tech.a"),
    "in_progress": (6, "tech.b"),
    "on_hold": (5, "tech.e"),
    "completed": (3, "tech.a"),
    "closed": (1, "tech.e"),
    "cancelled": (2, "tech.a"),
}


async def move(agent, work_order_id, to_status, actor="sup.c", note="For a good reason"):
    arguments = {"work_order_id": work_order_id, "to_status": to_status, "actor": actor, "note": note}
    return await agent.attempt("transition_work_order", **arguments)


async def test_from_an_alarm_to_a_closed_work_order_without_asking_anyone(agent):
    first = await typed(agent, "acknowledge_alarm", alarm_id="ALM-0001", actor="tech.a")
    assert (first["already_acknowledged"], first["alarm"]["acknowledged_at"]) == (False, NOW)
    again = await typed(agent, "acknowledge_alarm", alarm_id="ALM-0001", actor="tech.b")
    assert again == first | {"already_acknowledged": True}

    made = await typed(agent, "create_work_order", actor="tech.a", source_alarm_id="ALM-0001", **JOB)
    assert made == {
        "work_order": JOB
        | {"id": "WO-2026-0010", "description": "", "wo_type": "corrective", "priority": "medium", "status": "open"}
        | {"assignee": None, "created_by": "tech.a", "created_at": NOW, "updated_at": NOW, "due_date": None}
        | {"completed_at": None, "source_alarm_id": "ALM-0001", "overdue": False},
        "events": [
            {"at": NOW, "actor": "tech.a", "action": "created", "from_status": None, "to_status": "open", "note": None}
        ],
    }
    for _ in range(2):
        await agent.call("assign_work_order", work_order_id="WO-2026-0010", assignee="tech.a", actor="sup.c")
    for status, actor in [("open", "sup.c"), ("assigned", None), ("in_progress", "tech.b"), ("completed", "tech.b")]:
        if actor is None:
            assert "assignee" not in (await agent.call("get_work_order", work_order_id="WO-2026-0010"))["work_order"]
            await agent.call("assign_work_order", work_order_id="WO-2026-0010", assignee="tech.b", actor="sup.c")
        else:
            assert (await move(agent, "WO-2026-0010", status, actor))["work_order"]["status"] == status
    assert "completed_at" not in (await move(agent, "WO-2026-0010", "in_progress"))["work_order"]
    assert (await move(agent, "WO-2026-0010", "completed"))["work_order"]["completed_at"] == NOW
    closed = await move(agent, "WO-2026-0010", "closed", note=None)
    assert " ".join(closed.column("action")) == (
        "created assigned transition assigned transition transition reopened transition transition"
    )
    assert not agent.approver.questions


async def test_every_move_that_the_rules_forbid_is_refused(agent):
    for source, target in itertools.product(STATUSES, STATUSES):
        number, technician = SAMPLES[source]
        work_order = f"WO-2026-{number:04}"
        if (source, target) not in LEGAL:
            assert (await move(agent, work_order, target)).code == "invalid", (source, target)
            continue
        by_assignee, needs_note = LEGAL[source, target]
        stranger = "tech.b" if technician != "tech.b" else "tech.a"
        for actor in ("view.d", stranger, *([] if by_assignee else [technician])):
            assert (await move(agent, work_order, target, actor)).code == "forbidden", (source, target, actor)
        if needs_note:
            assert "a note is required" in (await move(agent, work_order, target, note=" ok   ")).text
    assert (await move(agent, "WO-2026-0008", "completed")).text == (
        "invalid: cannot move a work order from 'open' to 'completed'; allowed: assigned, cancelled"
    )


async def test_refusals_name_their_cause(agent):
    create, assign = {"actor": "tech.a", **JOB}, {"work_order_id": "WO-2026-0008", "actor": "sup.c"}
    for tool, arguments, start in [
        ("acknowledge_alarm", {"alarm_id": "ALM-0001", "actor": "view.d"}, "forbidden: view.d is a viewer and cannot"),
        ("acknowledge_alarm", {"alarm_id": "ALM-0001", "actor": "nobody"}, "forbidden: unknown user"),
        ("acknowledge_alarm", {"alarm_id": "ALM-0001"}, "invalid: the sample plant needs an actor"),
        ("acknowledge_alarm", {"alarm_id": "ALM-0010", "actor": "tech.a"}, "conflict"),
        ("create_work_order", create | {"actor": "view.d", "asset_id": "AST-9999"}, "forbidden"),
        ("create_work_order", create | {"asset_id": "AST-9999", "title": "x"}, "not_found"),
        ("create_work_order", create | {"title": "  abcd  "}, "invalid: title has 4"),
        ("create_work_order", create | {"title": "ab\0cde"}, "bad_arguments"),
        ("create_work_order", create | {"due_date": "2026-10-08"}, "invalid: due_date 2026-10-08 is in the past"),
        ("create_work_order", create | {"due_date": "9/10/26"}, "invalid"),
        ("create_work_order", create | {"source_alarm_id": "ALM-0002"}, "invalid: alarm ALM-0002 belongs"),
        ("create_work_order", create | {"source_alarm_id": "ALM-0011"}, "conflict"),
        ("assign_work_order", assign | {"assignee": "view.d"}, "invalid"),
        ("assign_work_order", assign | {"assignee": "nobody"}, "forbidden"),
        ("assign_work_order", assign | {"assignee": "tech.a", "actor": "tech.a"}, "forbidden"),
        ("assign_work_order", assign | {"assignee": "tech.a", "work_order_id": "WO-2026-0006"}, "invalid"),
    ]:
        assert (await agent.fail(tool, **arguments)).text.startswith(start), arguments
    assert (await agent.call("list_work_orders"))["total"] == 9


async def test_an_alarm_has_one_active_work_order_even_on_reopening(agent):
    linked = {"actor": "tech.b", "asset_id": "AST-0005", "title": "Look again", "source_alarm_id": "ALM-0007"}
    refusal = "conflict: alarm ALM-0007 already has an active work order: WO-2026-00"
    assert (await agent.fail("create_work_order", **linked)).text.startswith(refusal + "06")
    await move(agent, "WO-2026-0006", "completed")
    await agent.call("create_work_order", **linked)
    assert (await move(agent, "WO-2026-0006", "in_progress")).text.startswith(refusal + "10")


async def test_the_rules_hold_between_simultaneous_processes(connect):
    agents = [await connect(stdio=True), await connect(stdio=True), await connect()]

    async def together(tool, **arguments):
        return await asyncio.gather(*(agent.attempt(tool, **arguments) for agent in agents * 2))

    linked = await together("create_work_order", actor="tech.a", source_alarm_id="ALM-0001", **JOB)
    assert sorted(one.code if one.is_error else one["work_order"]["id"] for one in linked) == (
        ["WO-2026-0010"] + ["conflict"] * 5
    )
    free = await together("create_work_order", actor="tech.a", **JOB)
    assert sorted(one["work_order"]["id"] for one in free) == [f"WO-2026-00{number}" for number in range(11, 17)]
    taken = await together("acknowledge_alarm", alarm_id="ALM-0002", actor="tech.a")
    assert sorted(one["already_acknowledged"] for one in taken) == [False] + [True] * 5
    moved = await together("transition_work_order", work_order_id="WO-2026-0003", to_status="closed", actor="sup.c")
    assert [one.code for one in moved if one.is_error] == ["invalid"] * 5


async def test_alarms_are_raised_and_cleared(agent):
    raised = await save(agent, "alarms", actor="tech.a", asset_id="AST-0002", severity="warning", code="NOISE")
    assert (raised["id"], raised["state"], raised["raised_at"]) == ("ALM-0013", "active", NOW)
    cleared = await save(agent, "alarms", "ALM-0002", "tech.a", state="cleared")
    assert (cleared["cleared_at"], cleared["duration_hours"]) == (NOW, 3.75)


async def test_saving_is_no_way_round_the_rules(agent):
    for table, row_id, actor, fields, code in [
        ("work_orders", "WO-2026-0008", "sup.c", {"status": "closed"}, "invalid"),
        ("work_orders", "WO-2026-0008", "sup.c", {"stage": "closed"}, "invalid"),
        ("work_orders", "WO-2026-0004", "tech.b", {"cost": 1}, "forbidden"),
        ("work_orders", "WO-2026-0004", "tech.a", {"downtime_hours": -1}, "invalid"),
        ("work_orders", "WO-2026-0004", "tech.a", {"failure_code": "GREMLINS"}, "not_found"),
        ("work_orders", None, "sup.c", JOB, "invalid"),
        ("alarms", "ALM-0010", "sup.c", {"state": "active"}, "conflict"),
        ("alarms", "ALM-0007", "sup.c", {"state": "active"}, "invalid"),
        ("users", "tech.a", "tech.a", {"role": "supervisor"}, "forbidden"),
        ("users", "sup.c", "sup.c", {"role": "viewer"}, "conflict"),
        ("users", None, "sup.c", {"id": "tech.a", "role": "viewer"}, "conflict"),
        ("assets", "AST-0001", "sup.c", {"id": "AST-0100"}, "invalid"),
        ("assets", "AST-0001", "sup.c", {"status": "asleep"}, "invalid"),
        ("assets", "AST-0001", "sup.c", {"meter_hours": "many"}, "invalid"),
        ("labour", None, "tech.a", {"work_order_id": "WO-2026-0004", "hours": 1, "username": "tech.b"}, "forbidden"),
        ("readings", None, "tech.a", {"meter_id": "MTR-0001", "value": 5}, "invalid"),
        ("pm_schedules", None, "sup.c", JOB | {"interval_days": 30}, "invalid"),
    ]:
        assert (await agent.fail("cmms_save", table=table, id=row_id, actor=actor, fields=fields)).code == code, fields


async def test_labour_adds_to_its_work_order_and_can_be_corrected_or_undone(agent):
    async def totals():
        (row,) = (await agent.call("cmms_query", table="work_orders", where="id = 'WO-2026-0003'")).rows
        return row["labour_hours"], row["cost"]

    entry = await save(agent, "labour", actor="tech.a", work_order_id="WO-2026-0003", hours=2)
    assert await totals() == ("5.5", "491")
    edit = await agent.call("cmms_save", table="labour", id=entry["id"], actor="tech.a", fields={"hours": 1})
    assert await totals() == ("4.5", "443")
    await agent.call("ws_commit", wsId=(await agent.call("ws_undo", planId=edit["planId"]))["wsId"])
    assert await totals() == ("5.5", "491")
    assert len(agent.approver.questions) == 1


async def test_pm_schedules_generate_each_work_order_once(agent, connect):
    answers = await asyncio.gather(*(agent.attempt("generate_pm_work", actor="sup.c") for _ in range(3)))
    assert [one["work_orders"] for one in answers if not one.is_error and one["created"]] == [["WO-2026-0010"]]
    assert (await agent.call("generate_pm_work", actor="sup.c"))["created"] == 0

    await save(agent, "readings", actor="tech.a", meter_id="MTR-0001", value=46500)
    assert (await agent.call("get_asset", asset_id="AST-0001"))["asset"]["meter_hours"] == 46500
    later = await connect(CMMS_FIXED_NOW="2027-01-20T00:00:00Z")
    assert (await later.call("generate_pm_work", actor="sup.c"))["work_orders"] == ["WO-2027-0001", "WO-2027-0002"]
    assert len(later.approver.questions) == 1
    assert (await later.call("generate_pm_work", actor="sup.c"))["created"] == 0
    made = await later.call("cmms_query", table="work_orders", where="pm_id is not null", select=["due_date"])
    assert made.column("due_date") == ["2026-10-12", "2026-11-11", "2027-01-20"]
    schedules = (await later.call("cmms_query", table="pm_schedules")).rows
    assert (schedules[0]["next_due"], schedules[1]["next_reading"]) == ("2027-02-09", "48000")
