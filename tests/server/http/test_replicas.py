"""Server processes that share one PostgreSQL database."""

import asyncio
import signal
import threading
import time
from pathlib import Path

import pytest

from permitwork.core.local import open_store
from permitwork.core.settings import Settings, Sources
from permitwork.sandbox.maximo import Fault
from permitwork.store.database import Store
from tests.cli.in_process import invoke
from tests.support.company import RoundRobin, bearer, reaching, replicas
from tests.support.maximo import ONE, staged_priority, work_order_keys, writes


@pytest.fixture
def shared(environment, new_postgresql):
    return environment | {"MCP_DATABASE_URL": new_postgresql(), "MCP_LEASE_SECONDS": "2", "MCP_MAX_REQUESTS": "3"}


async def until_final(agent, plan_id):
    async with asyncio.timeout(90):
        while (answer := await agent.attempt("ws_commit_status", planId=plan_id))["state"] in ("approved", "running"):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    return answer


async def log_entries_planned(agent, count):
    wonums = ",".join(f"'{number}'" for number in range(1003, 1003 + count))
    ws_id = (await agent.query(f"siteid = 'BEDFORD' and wonum in ({wonums})"))["wsId"]
    await agent.call("ws_batch_update", wsId=ws_id, fields={"worklog": [{"description": "Once only"}]})
    return (await agent.call("ws_commit", wsId=ws_id))["planId"]


async def test_replicas_started_together_migrate_once_and_any_serves_any_call(shared, maximo):
    with replicas(shared, 2) as started:
        async with reaching(started[0].url, Store(shared["MCP_DATABASE_URL"])) as company:
            chosen = sorted(work_order_keys(maximo, "status = 'APPR'"))[:4]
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
    assert [work_order_keys(maximo, f"wopriority = {10 + number}") for number in range(4)] == [{key} for key in chosen]
    assert len(writes(maximo)) == 4
    assert invoke(shared, "audit", "verify").returncode == 0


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
    assert invoke(environment | target, "copy-store").returncode == 0
    assert "nothing was copied" in invoke(environment | target, "copy-store").stdout

    after = await connect(**target)
    assert (await after.call("ws_commit_status", planId=done["planId"])).text == done.text
    assert (await after.call("ws_commit", wsId=staged))["applied"] == 1
    assert invoke(environment | target, "audit", "verify").returncode == 0
    assert Path(environment["MCP_DATA_BASE_DIR"], "data", "permitwork.db").name in before.runtime.store.place


async def test_a_stopping_server_answers_the_calls_it_has_and_does_not_wait_for_listeners(environment, maximo):
    with replicas(environment | {"MCP_APPROVAL": "ask", "MCP_PROFILE": "full"}, 1) as (server,):

        def stop_meanwhile(_):
            server.process.terminate()
            time.sleep(1)

        async with reaching(server.url, open_store(Sources(environment).load(Settings))) as company:
            agent, modern = await company.agent(mode="legacy"), await company.agent()
            async with modern.client.listen(tools_list_changed=True):
                await agent.query(ONE)
                maximo.inject(Fault("callback", lambda request: True, callback=stop_meanwhile))
                assert (await asyncio.wait_for(agent.query(ONE), 20))["total"] == 1
                assert await asyncio.to_thread(server.process.wait, 20) == 0
