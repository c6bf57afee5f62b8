import pytest

from tests.systems.cmms.plants import NOW, ids, load_history, save, typed

WRITES = {"acknowledge_alarm", "create_work_order", "assign_work_order", "transition_work_order"}
READS = {"get_plant_overview", "list_assets", "get_asset", "list_alarms", "list_work_orders", "get_work_order"}


async def test_with_nothing_configured_the_sample_plant_is_served_and_marked(agent):
    assert await typed(agent, "get_plant_overview") == {
        "as_of": NOW,
        "sample": True,
        "assets_by_status": {"running": 13, "stopped": 2, "maintenance": 1},
        "active_alarms_by_severity": {"critical": 1, "warning": 3, "info": 2},
        "work_orders_by_status": {"open": 2, "assigned": 2}
        | dict.fromkeys(("in_progress", "on_hold", "completed", "closed", "cancelled"), 1),
        "overdue_work_orders": 2,
        "critical_assets_with_active_alarms": ["AST-0001", "AST-0007", "AST-0008"],
    }
    assert (await agent.call("list_alarms"))["sample"] is True
    assert "on_hold" in (await agent.client.read_resource("cmms://glossary")).contents[0].text
    prompt = (await agent.client.get_prompt("shift_handover", {"area": "Line 1"})).messages[0].content.text
    assert '"Line 1"' in prompt
    assert "list_alarms" in prompt


async def test_the_typed_tools_describe_themselves_and_read_only_mode_drops_the_writes(agent, connect):
    tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
    assert len(tools) <= 23
    for name in READS | WRITES:
        tool = tools[name]
        assert "$ref" not in str(tool.output_schema) and "anyOf" not in str(tool.output_schema)
        assert all(one["description"] for one in tool.input_schema["properties"].values())
        hints = tool.annotations
        assert (hints.read_only_hint, hints.destructive_hint, hints.open_world_hint) == (name in READS, False, False)
        assert hints.idempotent_hint == (name not in ("create_work_order", "transition_work_order"))
    reader = await connect(CMMS_READ_ONLY="1")
    listed = {tool.name for tool in (await reader.client.list_tools()).tools}
    assert listed >= READS and not listed & {*WRITES, "cmms_save", "generate_pm_work"}
    assert (await reader.fail("acknowledge_alarm", alarm_id="ALM-0001", actor="tech.a")).code == "unknown_tool"


async def test_lists_filter_and_order(agent):
    for tool, arguments, numbers in [
        ("list_assets", {"limit": 5}, [1, 5, 7, 8, 2]),
        ("list_assets", {"status": "stopped"}, [3, 16]),
        ("list_assets", {"type": "pump", "location": "Syrup Room"}, [8, 12]),
        ("list_assets", {"criticality": "C", "query": "KESTLOW"}, [14, 16]),
        ("list_assets", {"query": "%"}, []),
        ("list_assets", {"query": "AST_0001"}, []),
        ("list_alarms", {"state": "active"}, [1, 2, 3, 4, 5, 6]),
        ("list_alarms", {"severity": "critical"}, [1, 7, 11]),
        ("list_alarms", {"since": "2026-10-09T04:15:00+02:00"}, [1, 2]),
        ("list_alarms", {"asset_id": "AST-9999"}, []),
        ("list_work_orders", {}, [1, 6, 3, 5, 4, 7, 8, 2, 9]),
        ("list_work_orders", {"overdue_only": True}, [5, 4]),
        ("list_work_orders", {"assignee": "tech.b", "priority": "medium", "status": "assigned"}, [7]),
    ]:
        assert [int(one[-4:]) for one in await ids(agent, tool, **arguments)] == numbers, arguments
    assert (await agent.fail("list_alarms", since="last week")).code == "invalid"
    assert (await agent.fail("list_alarms", limit=101)).code == "bad_arguments"


async def test_a_page_goes_on_where_the_last_ended_whatever_was_added_or_left(agent):
    first = await typed(agent, "list_alarms", state="active", limit=3)
    assert (first.keys(), first["total"], first["next_offset"]) == ({"items", "total", "next_offset"}, 6, 3)
    for _ in range(2):
        await save(agent, "alarms", actor="tech.a", asset_id="AST-0002", severity="critical", code="NEW")
    await agent.call("acknowledge_alarm", alarm_id="ALM-0003", actor="tech.a")
    second = await typed(agent, "list_alarms", state="active", limit=3, offset=3)
    assert [item["id"] for item in second["items"]] == ["ALM-0004", "ALM-0005", "ALM-0006"]
    assert (second["total"], second["next_offset"]) == (7, None)
    assert await ids(agent, "list_assets", offset=15) == ["AST-0016"]


@pytest.mark.parametrize("order", [[], ["-cost"], ["assignee", "-completed_at"], ["asset.type", "preventive"]])
async def test_a_query_goes_on_where_its_last_page_ended_in_any_order(agent, order):
    query = {"table": "work_orders", "select": ["status"], "orderBy": order}
    query["where"] = "status != 'cancelled' and created_at < now+1d and component is null"
    expected, seen = (await agent.call("cmms_query", **query)).column("id"), []
    while len(seen) < len(expected):
        page = await agent.call("cmms_query", **query, limit=2, offset=len(seen))
        seen += page.column("id")
        assert page["more"] == (len(seen) < len(expected) and f"offset={len(seen)}")
        await save(agent, "work_orders", seen[-1], "sup.c", component="leaves the query")
    assert len(seen) > 4
    assert seen == expected


async def test_days_are_those_of_the_plants_zone(connect):
    """It is 06:00 on the 9th in UTC, and 23:00 on the 8th in Vancouver."""
    agent = await connect(MCP_APPROVAL="client", CMMS_TIME_ZONE="America/Vancouver", CMMS_ACTOR="boss")
    created = ["2026-02-01T07:59:59Z", "2026-02-01T08:00:00Z", "2026-07-01T06:59:59Z", "2026-07-01T07:00:00Z"]
    work = [{"id": str(n), "created_at": time, "due_date": "2026-10-08"} for n, time in enumerate(created)]
    await load_history(agent, assets=[{"id": "A"}], work_orders=work)

    assert (await typed(agent, "get_plant_overview"))["overdue_work_orders"] == 0
    by_day = await agent.call("cmms_aggregate", table="work_orders", groupBy=["day(created_at)"])
    assert by_day.column("day(created_at)") == ["2026-01-31", "2026-02-01", "2026-06-30", "2026-07-01"]
    assert (await agent.call("cmms_query", table="work_orders", where="created_at = 2026-06-30")).column("id") == ["2"]
    assert (await agent.call("cmms_kpis", since="2026-02-01", until="2026-06-30"))["jobs"] == 2
    await agent.call("create_work_order", asset_id="A", title="Due today", due_date="2026-10-08")
    assert (await save(agent, "labour", work_order_id="0", hours=1))["worked_on"] == "2026-10-08"
    alarm = await save(agent, "alarms", asset_id="A", severity="info", code="X", raised_at="2026-10-08T22:00")
    assert alarm["raised_at"] == "2026-10-09T05:00:00Z"
    assert await ids(agent, "list_alarms", since="2026-10-08T22:01") == []


async def test_one_asset_and_one_work_order(agent):
    detail = await typed(agent, "get_asset", asset_id="AST-0001")
    assert [alarm["id"] for alarm in detail["active_alarms"]] == ["ALM-0001"]
    assert (detail["open_work_orders"], detail["last_completed_work_order"]["status"]) == ([], "closed")
    detail = await typed(agent, "get_asset", asset_id="AST-0003")
    assert (detail["active_alarms"][0]["state"], detail["last_completed_work_order"]) == ("acknowledged", None)
    assert detail["open_work_orders"][0]["overdue"] is True
    events = (await typed(agent, "get_work_order", work_order_id="WO-2026-0005"))["events"]
    assert [event["to_status"] for event in events] == ["open", "assigned", "in_progress", "on_hold"]
    assert (await agent.fail("get_asset", asset_id="AST-9999")).code == "not_found"
    assert (await agent.fail("get_asset", asset_id="ast-0001")).code == "invalid"


async def test_filters_give_exactly_the_rows(boss):
    names = ['6" valve', "O'Neil", "50%", "50 bar", "a_b", "axb", "ÄRM", "c\\d", "None", "ΟΔΟΣΗΜΑ"]
    for name in names:
        await save(boss, "assets", name=name)
    for where, expected in {
        "name = '6\" VALVE'": names[:1],
        "name in ('o''neil', 'ärm')": ["O'Neil", "ÄRM"],
        r"name like '50\%'": ["50%"],
        "name like 'a_b' and not (name = 'axb' or type is not null)": ["a_b"],
        r"name like '%\d'": ["c\\d"],
        "id > 'AST-0009' or meter_hours > 0": names[-1:],
        "name like ''": [],
        "name contains 'ΟΔΟΣ'": names[-1:],
    }.items():
        assert (await boss.call("cmms_query", table="assets", where=where)).column("name") == expected, where
    assert (await boss.call("cmms_query", table="assets", where="meter_hours < 0.5"))["total"] == len(names)
    assert (await boss.call("cmms_query", table="meters", where="cumulative > false"))["total"] == 0
    many = [f"name like 'x{number}'" for number in range(801)]
    assert (await boss.call("cmms_query", table="assets", where=" or ".join(many[1:])))["total"] == 0
    assert (await boss.fail("cmms_query", table="assets", where=" or ".join(many))).code == "bad_filter"
    deepest = "name not like '%\u03c3'"
    for level in range(32):
        deepest = f"type is null {'and' if level % 2 else 'or'} ({deepest})"
    assert (await boss.call("cmms_query", table="assets", where=deepest))["total"] == len(names)
    half_a_pair = r'{"conditions": [{"field": "name", "value": "\ud800"}]}'
    assert (await boss.fail("cmms_query", table="assets", where=half_a_pair)).code == "invalid"
    assert "did you mean name" in (await boss.fail("cmms_query", table="assets", where="nmae = 'x'")).text


async def test_totals(agent):
    answer = await agent.call(
        "cmms_aggregate",
        table="work_orders",
        where="asset.criticality in ('A', 'B') and created_at < today",
        groupBy=["month(created_at)"],
        measures=["count", "sum(cost)", "avg(labour_hours)", "max(completed_at)", "count(assignee)"],
    )
    assert [list(row.values()) for row in answer.rows] == [
        ["2026-08", "1", "610", "5", "2026-08-17T21:00:00Z", "1"],
        ["2026-09", "1", "", "", "", "1"],
        ["2026-10", "4", "395", "3.5", "2026-10-02T11:30:00Z", "4"],
    ]
    top = await agent.call("cmms_aggregate", table="alarms", groupBy=["asset.type"], top=1)
    assert (top["total"], top.rows) == (12, [{"asset.type": "compressor", "count": "4"}])
    assert (await agent.call("cmms_aggregate", table="labour"))["total"] == 0


@pytest.mark.parametrize("text", ["bearing overheating", "moter berings hot", "brg noise"])
async def test_similar_work_is_found_despite_the_spelling(agent, text):
    best = (await agent.call("find_similar_work", text=text)).rows[0]
    assert (best["id"], best["resolution"]) == ("WO-2026-0003", "Replaced both motor bearings.")


async def test_similar_work_follows_edits(agent):
    assert not (await agent.call("find_similar_work", text="gearbox")).rows
    await save(agent, "work_orders", "WO-2026-0009", "sup.c", title="Gbx whines", description=None)
    assert (await agent.call("find_similar_work", text="gearbox")).column("id") == ["WO-2026-0009"]
    assert not (await agent.call("find_similar_work", text="chuck key")).rows
    assert not (await agent.call("find_similar_work", text="gearbox", asset_id="AST-0001")).rows


async def test_policy_binds_every_way_of_reading(connect):
    agent = await connect(policy='structures = ["assets", "work_orders"]\nhidden_fields = ["serial", "cost"]')
    detail = await typed(agent, "get_asset", asset_id="AST-0001")
    assert (detail["asset"]["serial"], detail["active_alarms"]) == (None, [])
    assert await ids(agent, "list_assets", query="AM-41077") == []
    assert "610" not in (await agent.call("cmms_query", table="work_orders")).text
    assert "610" not in (await agent.call("cmms_kpis")).text
    for tool, arguments, code in [
        ("list_alarms", {}, "policy_denied"),
        ("get_plant_overview", {}, "policy_denied"),
        ("cmms_query", {"table": "users"}, "policy_denied"),
        ("acknowledge_alarm", {"alarm_id": "ALM-0001", "actor": "tech.a"}, "policy_denied"),
        ("cmms_query", {"table": "work_orders", "where": "asset.serial like 'A%'"}, "unknown_field"),
        ("cmms_aggregate", {"table": "work_orders", "measures": ["sum(cost)"]}, "unknown_field"),
    ]:
        assert (await agent.fail(tool, **arguments)).code == code
