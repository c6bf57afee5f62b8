import pytest

from permitwork.core.call import Decision
from permitwork.core.errors import Failure
from permitwork.core.plans.desk import Desk
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.store.errors import StoreError
from permitwork.systems.cmms import SYSTEM
from permitwork.systems.cmms.connector import Cmms
from permitwork.systems.cmms.doctor import checks
from permitwork.systems.cmms.writes.storing import Writer
from tests.support.company import serving_here
from tests.support.terminal import run
from tests.systems.cmms.plants import ids, load_history, save, start_own_plant, typed

JOB = {"actor": "tech.a", "asset_id": "AST-0001", "title": "Inspect the oil cooler"}
WITHDRAWN = "built_in_rules = false"


async def approve(agent, plan_id):
    desk = Desk(agent.runtime.store)
    await desk.decide(plan_id, (await desk.plan(plan_id)).digest, Decision(True), by="someone", how="console")
    return await agent.attempt("ws_commit_status", planId=plan_id)


async def test_the_audit_names_the_rule_and_the_actor(agent, environment):
    await agent.call("create_work_order", **JOB)
    trail = run(environment, "audit", "export", "--format", "jsonl").stdout
    assert "rule cmms-single-record" in trail
    assert "tech.a" in trail
    assert "WO-2026-0010" in trail


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_with_the_rule_withdrawn_a_person_decides_and_the_shape_is_the_same(connect, mode):
    agent = await connect(policy=WITHDRAWN, mode=mode)
    assert (await typed(agent, "create_work_order", **JOB))["work_order"]["id"] == "WO-2026-0010"
    assert "Inspect the oil cooler" in agent.approver.questions[0]
    refusing = await connect("decline", policy=WITHDRAWN, mode=mode)
    assert (await refusing.fail("create_work_order", **JOB))["state"] == "rejected"
    assert (await agent.call("list_work_orders"))["total"] == 10


async def test_a_second_person_rule_wins_and_the_rules_are_checked_again_at_the_write(connect):
    agent = await connect("cancel", policy='[[second_person]]\nname = "two"\nstructures = ["work_orders"]')
    linked = JOB | {"source_alarm_id": "ALM-0001"}
    waiting = await agent.fail("create_work_order", **linked)
    assert waiting["state"] == "awaiting_approval"
    assert (await agent.fail("create_work_order", **linked))["planId"] == waiting["planId"]
    rival = await agent.fail("create_work_order", **linked | {"actor": "tech.b"})
    assert (await approve(agent, waiting["planId"]))["state"] == "applied"
    assert "already has an active work order" in (await approve(agent, rival["planId"])).text


async def test_policy_limits_block_a_write_that_the_rule_would_approve(connect):
    agent = await connect(policy='read_only_fields = ["assets.criticality"]')
    edit = {"table": "assets", "id": "AST-0001", "actor": "sup.c", "fields": {"criticality": "C"}}
    assert (await agent.fail("cmms_save", **edit)).code == "guard_violations"


@pytest.mark.parametrize("was_stored", [True, False])
async def test_a_write_whose_reply_is_lost_is_found_by_its_token(connect, monkeypatch, was_stored):
    send, batches = Cmms.send, []

    async def dying(cmms, batch):
        batches.append(batch)
        if was_stored:
            await send(cmms, batch)
        raise StoreError("the process died")

    monkeypatch.setattr(Cmms, "send", dying)
    agent = await connect(MCP_LEASE_SECONDS="0.3")
    answer = await agent.attempt("create_work_order", **JOB)
    assert answer["work_order"]["id"] == "WO-2026-0010" if was_stored else "stopped before" in answer.text
    (batch,) = batches
    await send(agent.runtime.connector("cmms"), batch)  # As a process would that had only stalled.
    assert (await agent.call("list_work_orders"))["total"] == 9 + was_stored


async def test_a_change_and_its_event_are_one_transaction(connect, monkeypatch):
    agent = await connect(MCP_LEASE_SECONDS="0.3")
    before = await typed(agent, "get_work_order", work_order_id="WO-2026-0003")
    monkeypatch.setattr(Writer, "add_event", lambda *_, **__: 1 / 0)
    await agent.fail("transition_work_order", work_order_id="WO-2026-0003", to_status="closed", actor="sup.c")
    assert await typed(agent, "get_work_order", work_order_id="WO-2026-0003") == before


async def test_in_a_real_plant_only_the_transport_says_who_acts(boss, connect, environment):
    await save(boss, "assets", id="P-101", name="Feed pump")
    await save(boss, "users", id="ana", role="viewer")
    job = {"asset_id": "P-101", "title": "Repack the gland"}
    assert (await typed(boss, "create_work_order", **job))["work_order"]["created_by"] == "boss"
    ana = await connect(CMMS_ACTOR="ana")
    assert "cannot act as anyone else" in (await ana.fail("create_work_order", actor="boss", **job)).text

    async with serving_here(environment | {"CMMS_ACTOR": "boss"}) as company:
        for client, arguments, problem in [
            ({"acts_for": "oidc:ana"}, {}, "ana is a viewer"),
            ({"acts_for": "account:ana"}, {"actor": "boss"}, "by your token"),
            ({"name": "boss"}, {}, "unknown user"),
            ({"acts_for": "account:boss", "scopes": "read"}, {}, "insufficient_scope"),
        ]:
            remote = await company.agent((await company.token(**client))[0])
            assert problem in (await remote.fail("create_work_order", **job, **arguments)).text
        remote = await company.agent((await company.token(acts_for="account:boss"))[0])
        assert (await typed(remote, "create_work_order", **job))["work_order"]["created_by"] == "boss"


async def test_what_was_meant_for_the_sample_never_reaches_the_real_plant(connect):
    agent = await connect("cancel", policy=WITHDRAWN)
    waiting = await agent.call("cmms_save", table="assets", actor="sup.c", fields={"name": "Made up"})
    await start_own_plant(agent)
    assert "for the sample plant" in (await approve(agent, waiting["planId"])).text
    overview = await typed(agent, "get_plant_overview")
    assert (overview["sample"], sum(overview["assets_by_status"].values())) == (False, 0)


async def test_history_keeps_its_ids_dates_and_status_and_makes_the_plant(connect):
    agent = await connect(MCP_APPROVAL="client", CMMS_ACTOR="boss")
    assert (await agent.call("get_plant_overview"))["sample"]
    work = [
        {"id": "007", "asset_id": "1", "status": "COMP", "priority": "5", "completed_at": "2015-01-05T06:00:00+01:00"},
        {"id": "WO-2026-9999", "asset_id": "1", "status": "Waiting for parts", "due_date": "2020-01-01"},
        {"id": "lost", "asset_id": "2"},
    ]
    loaded = await load_history(agent, assets=[{"id": "1"}], work_orders=work)
    assert (loaded.facts["applied"], loaded.facts["failed"]) == (3, 1)
    old = (await typed(agent, "get_asset", asset_id="1"))["last_completed_work_order"]
    assert (old["id"], old["title"], old["status"], old["priority"]) == ("007", "untitled", "completed", "5")
    assert (old["completed_at"], old["created_at"]) == ("2015-01-05T05:00:00Z", None)
    assert await ids(agent, "list_work_orders", status="on_hold", overdue_only=True) == ["WO-2026-9999"]
    assert (await agent.call("cmms_query", table="work_orders")).column("status") == ["COMP", "Waiting for parts"]
    made = await typed(agent, "create_work_order", asset_id="1", title="The next one")
    assert made["work_order"]["id"] == "WO-2026-10000"
    await agent.call("transition_work_order", work_order_id="007", to_status="closed")
    assert await ids(agent, "list_assets") == ["1"]


async def test_imported_labour_is_not_added_to_a_total_that_holds_it_already(connect):
    agent = await connect(MCP_APPROVAL="client")
    labour = [{"work_order_id": name, "hours": hours} for name in ("summed", "totalled") for hours in (2, 3)]
    await load_history(agent, work_orders=[{"id": "summed"}, {"id": "totalled", "labour_hours": 5}], labour=labour)
    assert (await agent.call("cmms_query", table="work_orders")).column("labour_hours") == ["5", "5"]


async def test_a_meter_only_counts_up_and_an_undone_reading_takes_its_hours_back(boss):
    asset = await save(boss, "assets", name="Pump")
    meter = {"meter_id": (await save(boss, "meters", asset_id=asset["id"], unit="h", cumulative=True))["id"]}
    await save(boss, "readings", **meter, value=100, read_at="2026-10-02")
    too_high = meter | {"value": 101, "read_at": "2026-10-01"}
    assert "only counts up" in (await boss.fail("cmms_save", table="readings", fields=too_high)).text
    slip = await boss.call("cmms_save", table="readings", fields=meter | {"value": 11_000})
    await boss.call("ws_commit", wsId=(await boss.call("ws_undo", planId=slip["planId"]))["wsId"])
    assert (await typed(boss, "get_asset", asset_id=asset["id"]))["asset"]["meter_hours"] == 100


async def test_the_commands(environment, connect, tmp_path):
    environment["CMMS_DB"] = str(tmp_path / "plant.sqlite3")
    assert "PM-0001" in run(environment, "cmms", "generate", "--actor", "sup.c").stdout
    assert "boss is its supervisor" in run(environment, "cmms", "init", "--actor", "boss").stdout
    assert run(environment, "cmms", "add-user", "ana").returncode == 0
    agent = await connect(CMMS_ACTOR="ana")
    with pytest.raises(Failure, match="exists already"):
        await start_own_plant(agent)
    assert (await agent.call("cmms_query", table="users")).column("id") == ["ana", "boss"]
    assert [one.detail async for one in checks(agent.runtime)][-1] == "a local agent acts as ana, a technician"


def test_an_agent_cannot_choose_its_user_in_dotenv(environment):
    runtime = Runtime(Sources(environment, {"CMMS_ACTOR": "boss"}), [SYSTEM])
    with pytest.raises(Failure, match="cannot set CMMS_ACTOR"):
        runtime.connector("cmms")
