"""An import of several parts is one plan all the same. Here a part is ten steps."""

import pytest

from permitwork.core.plans import desk, parts, surveying
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.runner import LeaseLost, Runner
from permitwork.core.sheets import importing
from permitwork.store.rows import AuditSearch
from tests.support.sheets import committed, totals

HISTORY = "asset,title\n" + "".join(f"A{number // 7},Job {number}\n" for number in range(35))
RULE = """
[[approve]]
name = "titles"
system = "cmms"
structures = ["work_orders"]
operations = ["create"]
fields = ["id", "title"]
max_records = 100
"""


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for module in (parts, surveying, desk):
        monkeypatch.setattr(module, "STEPS_IN_A_PART", 10)
    monkeypatch.setattr(importing, "_ROWS_AT_ONCE", 4)


async def count(agent, table="work_orders"):
    return (await agent.call("cmms_query", table=table))["total"]


async def audited(agent, plan_id):
    return await agent.runtime.store.read(lambda tx: tx.audit.search(AuditSearch(plan_id=plan_id), 1000, 0))


def with_ids(last_cost=""):
    return "id,title,cost\n" + "".join(f"W{number},Job,\n" for number in range(24)) + f"W24,Job,{last_cost}"


async def test_it_is_previewed_approved_audited_and_undone_as_one(agent):
    staged = await agent.call("cmms_import", table="work_orders", csv=HISTORY)
    offset, shown = 0, set()
    while offset is not None:
        page = await agent.call("ws_preview_changes", wsId=staged["wsId"], offset=offset)
        shown |= {row["after"] for row in page.rows if row["field"] == "title"}
        offset = int(page["more"].rpartition("=")[2]) if "more" in page.facts else None
    assert shown == {f"Job {number}" for number in range(35)}

    done = await committed(agent, staged)
    assert (done["state"], done["applied"]) == ("applied", 40)
    (question,) = agent.approver.questions
    assert "create work_orders.title: 35" in question
    assert "part 1 of 4" in question
    assert [entry.operation for entry in await audited(agent, done["planId"])].count("create") == 40
    assert (await Desk(agent.runtime.store).view(done["planId"], part=4)).steps[-1].fields["title"].after == "Job 34"

    undone = await committed(agent, await agent.call("ws_undo", planId=done["planId"]))
    assert (undone["state"], undone["applied"]) == ("applied", 40)
    assert (await count(agent), await count(agent, "assets")) == (0, 0)


@pytest.mark.parametrize(
    ("policy", "violation"), [("max_records = 24", "not 25"), ('read_only_fields = ["cost"]', "cost")]
)
async def test_policy_sees_every_part(connect, policy, violation):
    agent = await connect(policy=policy)
    staged = await agent.call("cmms_import", table="work_orders", csv=with_ids(last_cost=5))
    assert violation in staged["guard_violations"][0]
    assert (await agent.fail("ws_commit", wsId=staged["wsId"])).code == "guard_violations"


async def test_a_rule_must_cover_every_part(connect):
    agent = await connect("decline", policy=RULE)
    for last_cost, state in ((5, "rejected"), ("", "applied")):
        staged = await agent.call("cmms_import", table="work_orders", csv=with_ids(last_cost))
        assert (await committed(agent, staged))["state"] == state


async def test_a_failure_in_a_late_part_is_reported_and_stays_staged(agent, load):
    staged = await agent.call("cmms_import", table="work_orders", csv=with_ids())
    await load(csv="id,title\nW23,Made meanwhile")
    done = await committed(agent, staged)
    assert (done["state"], done["applied"], done["failed"]) == ("partial", 24, 1)
    assert "W23 (line 25)" in done.text
    assert (await agent.call("ws_preview_changes", wsId=staged["wsId"]))["staged"] == 1


async def test_a_commit_that_is_cut_short_goes_on_without_repeating_itself(connect, monkeypatch):
    agent, read_back, calls = await connect(MCP_LEASE_SECONDS="0.5"), Runner._read_back, iter(range(100))

    async def dying_once(runner, sent):
        if next(calls) == 8:
            raise LeaseLost
        await read_back(runner, sent)

    monkeypatch.setattr(Runner, "_read_back", dying_once)
    done = await committed(agent, await agent.call("cmms_import", table="work_orders", csv=HISTORY))
    assert (done["applied"], await count(agent)) == (40, 35)
    assert [entry.operation for entry in await audited(agent, done["planId"])].count("create") == 40


async def test_a_file_that_was_staged_twice_is_stored_once(agent):
    first, second = [await agent.call("cmms_import", table="work_orders", csv="title\nOil\nOil") for _ in range(2)]
    assert totals(second) == (2, 0, 0, 0)
    assert [(await committed(agent, staged))["state"] for staged in (first, second)] == ["applied", "stale"]
    assert await count(agent) == 2
