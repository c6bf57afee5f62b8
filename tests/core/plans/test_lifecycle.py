"""Only an approved plan runs, and only once, in time, at its own address and as it was approved."""

import asyncio
from contextlib import closing

import pytest

from permitwork.core.call import Decision
from permitwork.core.errors import Failure
from permitwork.core.plans import lifecycle
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.worker import Worker
from permitwork.sandbox.maximo import MaximoSandbox
from tests.core.plans.helpers import (
    approve,
    commit,
    counts,
    created,
    on_sqlite,
    open_store,
    order,
    outcome,
    stage,
    stage_new,
    writes,
)


@pytest.fixture
async def waiting(connect, monkeypatch):
    """An agent, and the answer to its commit, which nobody has decided. Servers run a plan only when called."""
    monkeypatch.setattr(Worker, "watch", lambda _: None)
    agent = await connect("cancel")
    return agent, await commit(agent, await stage(agent, {"description": "Approved words"}))


async def test_a_plan_that_nobody_approved_is_not_run(waiting, maximo):
    agent, asked = waiting
    assert (await commit(agent, asked["wsId"])).facts == asked.facts
    assert await agent.runtime.store.write(lambda tx: lifecycle.claim(tx, asked["planId"], "eager", 15)) is None
    assert asked["state"] == "awaiting_approval"
    assert not writes(maximo)


async def test_a_rejected_plan_cannot_be_approved_after_all(connect, maximo):
    agent = await connect("decline")
    answer = await commit(agent, await stage_new(agent))
    assert answer["state"] == "rejected"
    with pytest.raises(Failure, match="already_decided"):
        await approve(agent, answer["planId"])
    assert not writes(maximo)


async def test_an_approval_of_another_digest_does_not_count(waiting):
    agent, asked = waiting
    with pytest.raises(Failure, match="plan_differs"):
        await Desk(agent.runtime.store).decide(asked["planId"], "0" * 64, Decision(True), by="tester", how="console")


async def test_staging_more_withdraws_the_waiting_plan(waiting, maximo):
    agent, asked = waiting
    await agent.call("ws_batch_update", wsId=asked["wsId"], fields={"wopriority": 9})
    with pytest.raises(Failure, match="withdrawn"):
        await approve(agent, asked["planId"])
    again = await commit(agent, asked["wsId"])
    assert again["state"] == "awaiting_approval"
    assert again["planId"] != asked["planId"]


async def test_nothing_can_be_staged_under_an_approved_plan(waiting):
    agent, asked = waiting
    await approve(agent, asked["planId"])
    assert (await agent.fail("ws_batch_update", wsId=asked["wsId"], fields={"wopriority": 9})).code == "locked"


async def test_the_same_change_staged_twice_joins_one_plan(connect, maximo):
    agent = await connect("cancel")
    [plan_id] = {(await commit(agent, await stage_new(agent)))["planId"] for _ in range(2)}
    await approve(agent, plan_id)
    await outcome(agent, plan_id)
    assert len(created(maximo)) == 1


async def test_simultaneous_commits_on_several_servers_write_once(connect, maximo):
    maximo.switches.transaction_memory_seconds = 0
    agents = [await connect() for _ in range(3)]
    ws_id = await stage_new(agents[0])
    answers = await asyncio.gather(*(commit(agent, ws_id) for agent in agents * 2))
    assert {(answer["planId"], *counts(answer)) for answer in answers} == {(answers[0]["planId"], "applied", 1, 0, 0)}
    assert len(writes(maximo)) == 1


async def test_a_plan_is_claimed_once_until_its_lease_lapses(waiting, skip_ahead):
    agent, asked = waiting
    store, seen_approved = agent.runtime.store, await approve(agent, asked["planId"])

    async def claim(owner):
        return await store.write(lambda tx: lifecycle.claim(tx, asked["planId"], owner, 15))

    first = await claim("first")
    assert await claim("second") is None
    assert not await store.write(lambda tx: tx.plans.change(seen_approved, lease_owner="racer"))
    skip_ahead(minutes=0.3)
    assert (await claim("third")).lease_owner == "third"
    assert not await store.write(lambda tx: lifecycle.renew(tx, first, 15))


@pytest.mark.parametrize(("minutes", "state", "sent"), [(9.9, "applied", 1), (10.1, "expired", 0)])
async def test_an_approval_lasts_ten_minutes(waiting, maximo, skip_ahead, minutes, state, sent):
    agent, asked = waiting
    await approve(agent, asked["planId"])
    skip_ahead(minutes)
    assert ((await outcome(agent, asked["planId"]))["state"], len(writes(maximo))) == (state, sent)


async def test_a_plan_waits_a_day(waiting, skip_ahead):
    agent, asked = waiting
    skip_ahead(minutes=24 * 60 - 1)
    assert (await outcome(agent, asked["planId"]))["state"] == "awaiting_approval"
    skip_ahead(minutes=24 * 60 + 1)
    with pytest.raises(Failure, match="expired"):
        await approve(agent, asked["planId"])
    assert (await commit(agent, asked["wsId"]))["planId"] != asked["planId"]


@pytest.mark.parametrize(("minutes", "state", "sent"), [(9, "applied", 1), (11, "failed", 0)])
async def test_a_commit_that_stood_still_for_ten_minutes_sends_no_more(waiting, maximo, minutes, state, sent):
    agent, asked = waiting
    await approve(agent, asked["planId"])
    await agent.runtime.store.write(lambda tx: lifecycle.claim(tx, asked["planId"], "dead", -60 * minutes))
    assert ((await outcome(agent, asked["planId"]))["state"], len(writes(maximo))) == (state, sent)


async def test_a_plan_does_not_run_against_another_address(waiting, connect, maximo):
    agent, asked = waiting
    plan = await approve(agent, asked["planId"])
    with MaximoSandbox() as other:
        elsewhere = await connect(MAXIMO_URL=other.url)
        await offer(elsewhere, plan)
        assert (await elsewhere.fail("ws_preview_changes", wsId=asked["wsId"])).code == "wrong_connection"
        assert not other.requests
    assert (await outcome(agent, plan.id))["state"] == "applied"


async def test_a_plan_does_not_run_under_another_credential(waiting, connect, maximo):
    agent, asked = waiting
    plan = await approve(agent, asked["planId"])
    await offer(await connect(MAXIMO_API_KEY="another"), plan)
    assert (await outcome(agent, plan.id))["state"] == "applied"
    assert {request.headers["apikey"] for request in maximo.requests} == {maximo.api_key}


async def test_another_credential_may_close_an_orphaned_commit_but_sends_nothing(waiting, connect, maximo, skip_ahead):
    agent, asked = waiting
    await approve(agent, asked["planId"])
    skip_ahead(minutes=-11)  # So that the lease is long past for the worker, yet the plan has not stood still.
    await agent.runtime.store.write(lambda tx: lifecycle.claim(tx, asked["planId"], "dead", 0))
    answer = await outcome(await connect(MAXIMO_API_KEY="another"), asked["planId"])
    assert "the credential that asked for it is no longer in use" in answer.text
    assert not writes(maximo)


async def offer(agent, plan):
    agent.runtime.worker.start_if_due(plan)
    await asyncio.gather(*agent.runtime.worker.commits.values())


@pytest.mark.parametrize(
    "tampering",
    [
        "update plan_steps set step = replace(step, 'Approved words', 'Other words')",
        "insert into plan_steps (plan_id, position, step, state, journal) select plan_id, 1, json_set("
        "step, '$.op', 'create', '$.ref', 'new:1', '$.skipped', 'so no guard sees it'), state, journal from plan_steps",
    ],
    ids=["a value", "a hidden step"],
)
@on_sqlite
async def test_a_plan_that_was_altered_in_the_store_is_not_sent(waiting, maximo, tmp_path, tampering):
    agent, asked = waiting
    with closing(open_store(tmp_path)) as store:
        store.execute(tampering)
    await approve(agent, asked["planId"])
    assert "no longer the ones that were approved" in (await outcome(agent, asked["planId"])).text
    assert not writes(maximo)


async def test_guards_run_again_at_the_commit(waiting, connect, maximo):
    agent, asked = waiting
    await approve(agent, asked["planId"])
    stricter = await connect(policy='read_only_fields = ["description"]')
    assert "policy does not allow writing WORKORDER.description" in (await outcome(stricter, asked["planId"])).text
    assert not writes(maximo)


async def test_a_guard_that_would_now_repair_the_plan_stops_it(waiting, maximo):
    async def shouting(connector, review):
        review.steps[0].fields["description"].after = "APPROVED WORDS"

    agent, asked = waiting
    await approve(agent, asked["planId"])
    agent.runtime.connector("maximo").guards = [shouting]
    assert (await outcome(agent, asked["planId"]))["state"] == "failed"
    assert not writes(maximo)


async def test_a_guard_that_cannot_decide_blocks_before_anyone_is_asked(agent, maximo):
    async def undecided(connector, review):
        raise Failure("timeout", "no answer", "try again")

    ws_id = await stage(agent, {"description": "Changed"})
    agent.runtime.connector("maximo").guards = [undecided]
    assert (await agent.fail("ws_commit", wsId=ws_id)).code == "guard_violations"
    assert not agent.approver.questions
    assert order(maximo)["description"] != "Changed"


async def test_what_is_discarded_during_the_review_is_not_in_the_plan(agent, maximo):
    async def discarding(connector, review):
        connector.guards = []
        await agent.call("ws_discard", wsId=ws_id)

    ws_id = await stage_new(agent)
    agent.runtime.connector("maximo").guards = [discarding]
    assert (await agent.fail("ws_commit", wsId=ws_id)).code == "nothing_staged"
    assert not writes(maximo)
