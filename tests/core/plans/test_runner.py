"""How a commit is carried out: in the background, from a journal, under a lease."""

import asyncio
import threading
import time
from contextlib import closing

from permitwork.core.plans import commit as commit_module
from permitwork.sandbox.maximo import Fault
from tests.campaign.servers import Servers
from tests.campaign.troubles import is_write
from tests.core.plans.helpers import (
    NEW,
    add_orders,
    commit,
    counts,
    created,
    on_sqlite,
    open_store,
    outcome,
    stage,
    stage_new,
    until,
    writes,
)
from tests.support.agent import Approver


def hold(maximo, when):
    """Holds up the next such request. Gives an event for its arrival, and one that lets it go."""
    arrived, release = threading.Event(), threading.Event()
    maximo.inject(Fault("callback", when, callback=lambda _: (arrived.set(), release.wait(20))))
    return arrived, release


async def test_a_long_commit_reports_progress_and_goes_on_after_its_call(agent, maximo, monkeypatch):
    ws_id = await stage(agent, {"wopriority": 1}, add_orders(maximo, 210))
    _, release = hold(maximo, lambda request: is_write(request) and len(request.json) == 10)
    progress = []

    async def note(done, total, message):
        progress.append((done, total))

    call = asyncio.create_task(agent.client.call_tool("ws_commit", {"wsId": ws_id}, progress_callback=note))
    await until(lambda: (200, 210) in progress)
    call.cancel()
    monkeypatch.setattr(commit_module, "_WAIT_IN_A_POLL", 0)
    monkeypatch.setattr(commit_module, "_WAIT_FOR_A_RUNNING_PLAN", 0)
    for tool in ("ws_commit_status", "ws_commit"):
        running = await agent.call(tool, wsId=ws_id)
        assert (running["state"], running["applied"], running["pending"]) == ("running", 200, 10)
    release.set()
    assert counts(await outcome(agent, running["planId"])) == ("applied", 210, 0, 0)
    assert progress == sorted(set(progress))
    assert sorted(len(sent.json) for sent in writes(maximo)) == [10, 100, 100]


async def test_a_slow_write_keeps_its_lease(connect, maximo):
    agent, _ = await connect(MCP_LEASE_SECONDS="1"), await connect()
    ws_id = await stage_new(agent)
    maximo.inject(Fault("hang", is_write, seconds=2.2))
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)


async def test_reads_are_retried_no_sooner_than_retry_after_says(agent, maximo):
    ws_id = await stage(agent, {"description": "Changed"})
    arrivals = []
    maximo.inject(Fault("callback", times=2, callback=lambda _: arrivals.append(time.monotonic())))
    maximo.inject(Fault("status", status=429, headers={"Retry-After": "1"}))
    maximo.inject(Fault("drop", lambda request: not is_write(request) and bool(writes(maximo))))
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)
    assert arrivals[1] - arrivals[0] >= 1


async def test_a_write_that_times_out_is_looked_for_and_not_retried(connect, maximo):
    agent = await connect(MCP_WRITE_TIMEOUT="0.3")
    ws_id = await stage_new(agent)
    maximo.inject(Fault("hang", is_write, after=True, seconds=0.6))
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)
    assert len(writes(maximo)) == 1


async def test_each_write_has_a_transaction_id_of_its_own(agent, maximo):
    for fields in (NEW, NEW | {"wopriority": 1}):
        await commit(agent, await stage_new(agent, fields))
    assert len({sent.headers["transactionid"] for sent in writes(maximo)}) == 2


async def test_nothing_is_sent_if_the_stale_check_cannot_be_made(agent, maximo):
    ws_id = await stage(agent, {"description": "Changed"})
    maximo.inject(Fault("login_page", times=None))
    answer = await commit(agent, ws_id)
    assert counts(answer) == ("failed", 0, 1, 0)
    assert answer.rows[0]["detail"].startswith("not sent")
    assert not writes(maximo)


@on_sqlite
async def test_a_write_that_cannot_be_journalled_is_not_sent(connect, maximo, tmp_path, caplog):
    agent = await connect(MCP_LEASE_SECONDS="0.3")
    ws_id = await stage_new(agent)
    with closing(open_store(tmp_path)) as store:
        store.execute("create trigger broken before update on plan_steps begin select raise(fail, 'disk full'); end")
        call = asyncio.create_task(commit(agent, ws_id))
        await until(lambda: "disk full" in caplog.text)
        assert not writes(maximo)
        store.execute("drop trigger broken")
    assert counts(await call) == ("applied", 1, 0, 0)
    assert len(writes(maximo)) == 1


async def test_a_successor_reads_back_what_was_sent_and_sends_only_the_rest(environment, maximo, tmp_path, connect):
    maximo.switches.transaction_memory_seconds = 0
    one_at_a_time = environment | {"MCP_LEASE_SECONDS": "0.5", "MCP_MAX_REQUESTS": "1"}
    async with Servers(one_at_a_time, tmp_path, Approver()) as servers:
        drafts = (NEW | {"worklog": [{"description": text}]} for text in ("First", "Second"))
        ws_id = await stage_new((await servers.start(0)).agent, *drafts)
        maximo.inject(Fault("callback", is_write, after=True, callback=lambda _: servers.kill(0)))
        assert await servers.call(0, "ws_commit", wsId=ws_id) is None
    assert len(created(maximo)) == 1
    assert counts(await commit(await connect(), ws_id)) == ("applied", 2, 0, 0)
    assert len(created(maximo)) == len(writes(maximo)) == 2


@on_sqlite
async def test_a_paused_process_that_lost_its_lease_sends_nothing(environment, maximo, tmp_path, connect):
    maximo.switches.transaction_memory_seconds = 0
    async with Servers(environment | {"MCP_LEASE_SECONDS": "0.5"}, tmp_path, Approver()) as servers:
        sleeper = (await servers.start(0)).agent
        ws_id = await stage_new(sleeper)
        arrived, release = hold(maximo, lambda request: "guard rail" in str(request.query))
        call = asyncio.create_task(commit(sleeper, ws_id))
        await until(arrived.is_set)
        with closing(open_store(tmp_path)) as store:
            store.execute("begin immediate")  # Paused inside a transaction, it would keep the store locked.
            servers.pause(0)
        try:
            release.set()
            taken_over = await commit(await connect(), ws_id)
        finally:
            servers.resume(0)
        assert counts(await call) == counts(taken_over) == ("applied", 1, 0, 0)
    assert len(writes(maximo)) == 1


async def test_a_write_that_lands_just_after_its_timeout_is_still_found(connect, maximo):
    agent = await connect(MCP_WRITE_TIMEOUT="0.3")
    ws_id = await stage_new(agent)
    _, release = hold(maximo, is_write)

    def land(_):
        release.set()
        while not created(maximo):
            time.sleep(0.01)

    maximo.inject(
        Fault("callback", lambda sent: not is_write(sent) and bool(writes(maximo)), after=True, callback=land)
    )
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)


async def test_a_step_that_follows_a_failed_one_on_its_record_is_not_sent(agent, maximo):
    ws_id = await stage(agent, {"worktype": "NONE"})
    await agent.call("maximo_plan_status_change", wsId=ws_id, newStatus="INPRG")
    assert "an earlier step did not succeed" in (await commit(agent, ws_id)).text
    assert len(writes(maximo)) == 1
