"""Server processes that share one PostgreSQL database."""

import asyncio
import signal
import threading
from pathlib import Path

import pytest

from permitwork.sandbox.maximo import Fault
from permitwork.store.database import Store
from tests.support.company import RoundRobin, bearer, reaching, replicas
from tests.support.maximo import staged_priority, work_order_keys, writes
from tests.support.terminal import run


@pytest.fixture
def shared(environment, new_postgresql):
    return environment | {"MCP_DATABASE_URL": new_postgresql(), "MCP_LEASE_SECONDS": "2", "MCP_MAX_REQUESTS": "3"}


async def until_final(agent, plan_id):
    async with asyncio.timeout(90):
        while (answer := await agent.attempt("ws_commit_status", planId=plan_id))["state"] in ("approved", "running"):
            pass
    return answer


async def log_entries_planned(agent, count):
    wonums = ",".join(f"'{number}'" for number in range(1003, 1003 + count))
    ws_id = (await agent.query(f"siteid = 'BEDFORD' and wonum in ({wonums})"))["wsId"]
    await agent.call("ws_batch_update", wsId=ws_id, fields={"worklog": [{"description": "Once only"}]})
    return (await agent.call("ws_commit", wsId=ws_id))["planId"]


async def test_replicas_started_together_migrate_once_and_any_serves_any_call(shared, maximo):
    with replicas(shared, 3) as started:
        async with reaching(started[0].url, Store(shared["MCP_DATABASE_URL"])) as company:
            chosen = sorted(work_order_keys(maximo, "status = 'APPR'"))[:8]
            agents = [
                await company.agent(
                    mode=("legacy", "auto")[number % 2],
                    headers=bearer((await company.token())[0]),
                    transport=RoundRobin([replica.port for replica in started], number),
                )
                for number in range(len(chosen))
            ]

            async def work(number):
                where = "wonum = '{}' and siteid = '{}'".format(*chosen[number])
                plan = await agents[number].call(
                    "ws_commit", wsId=await staged_priority(agents[number], 10 + number, where)
                )
                await company.decide(plan["planId"])
                assert (await until_final(agents[number], plan["planId"]))["applied"] == 1

            await asyncio.gather(*map(work, range(len(chosen))))
    assert [work_order_keys(maximo, f"wopriority = {10 + number}") for number in range(8)] == [{key} for key in chosen]
    assert len(writes(maximo)) == 8
    assert run(shared, "audit", "verify").returncode == 0


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM], ids=lambda blow: blow.name)
async def test_a_commit_outlives_its_replica(shared, maximo, blow):
    """The first replica is struck as its second write arrives. A stopped one is woken when the plan is done."""
    struck = threading.Event()
    with replicas(shared, 2) as (first, second):

        def strike(_):
            first.process.send_signal(blow)
            struck.set()

        maximo.inject(Fault("callback", lambda request: len(writes(maximo)) == 2, after=True, callback=strike))
        store = Store(shared["MCP_DATABASE_URL"])
        async with reaching(first.url, store) as approving, reaching(second.url, store) as company:
            agent = await company.agent()
            plan_id = await log_entries_planned(agent, 6)
            second.process.send_signal(signal.SIGSTOP)  # So that the first is the one to claim it.
            await approving.decide(plan_id)
            assert await asyncio.to_thread(struck.wait, 30)
            if blow == signal.SIGTERM:
                assert await asyncio.to_thread(first.process.wait, 60) == 0
                assert len(writes(maximo)) == 6
            second.process.send_signal(signal.SIGCONT)
            assert (await until_final(agent, plan_id))["applied"] == 6
            if blow == signal.SIGSTOP:
                first.process.send_signal(signal.SIGCONT)
                first.process.terminate()
                assert await asyncio.to_thread(first.process.wait, 60) == 0
    assert len(writes(maximo)) == len(maximo.sql("select 1 from worklog where description = 'Once only'")) == 6


async def test_a_sqlite_store_is_copied_whole_and_only_into_an_empty_database(connect, environment, new_postgresql):
    before = await connect(MCP_DATABASE_URL="")
    done = await before.call("ws_commit", wsId=await staged_priority(before))
    staged = await staged_priority(before, 3)
    target = {"MCP_DATABASE_URL": new_postgresql()}
    assert run(environment | target, "copy-store").returncode == 0
    assert "nothing was copied" in run(environment | target, "copy-store").stdout

    after = await connect(**target)
    assert (await after.call("ws_commit_status", planId=done["planId"])).text == done.text
    assert (await after.call("ws_commit", wsId=staged))["applied"] == 1
    assert run(environment | target, "audit", "verify").returncode == 0
    assert Path(environment["MCP_DATA_BASE_DIR"], "data", "permitwork.db").name in before.runtime.store.place
