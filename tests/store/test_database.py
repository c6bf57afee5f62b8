"""Where the two engines differ, the store must not."""

import asyncio
import threading
import time
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest

from permitwork.store.database import Store
from permitwork.store.rows import AuditEntry, AuditSearch, PlanStep, WorkingSet
from tests.store.test_migrations import PLAN


@pytest.fixture
def store(location):
    with closing(Store(location)) as opened:
        yield opened


def put(**values):
    return lambda tx: tx.cache.put("connection", values, 1)


def kept(prefix=""):
    return lambda tx: tx.cache.under("connection", prefix)


async def test_a_prefix_is_matched_exactly(store):
    await store.note(put(a_1=1, A_1=2, ab1=3))
    assert await store.read(kept("a_")) == {"a_1": 1}


async def test_the_audit_search_ignores_case_in_any_alphabet(store):
    entry = AuditEntry(1, "update", "me", "maximo", "ASSET", "ws", "plan", "Ölpumpe 100%", "applied", "{}", 1, "hash")
    await store.write(lambda tx: tx.audit.append([entry]))
    for text, count in {"ölPUMPE": 1, "PUMPE 100%": 1, "pumpe%": 0}.items():
        assert await store.read(lambda tx, text=text: tx.audit.count(AuditSearch(text=text))) == count
    assert await store.read(lambda tx: tx.audit.search(AuditSearch(), 1, 10**20)) == []


async def test_a_note_that_nobody_waits_for_is_seen_by_the_next_read_and_soon_by_others(store, location):
    store.note_soon(put(first=1))
    assert await store.read(kept()) == {"first": 1}
    store.note_soon(put(second=2))
    with closing(Store(location)) as other:
        async with asyncio.timeout(10):
            while "second" not in await other.read(kept()):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        store.note_soon(put(third=3))
        store.close()
        assert "third" in await other.read(kept())


async def test_postgresql_writers_take_turns_whatever_the_default_isolation_and_outlive_a_restart(new_postgresql):
    address, has_turn = new_postgresql(), threading.Event()

    def slowly(tx):
        put(first=1)(tx)
        has_turn.set()
        time.sleep(0.3)

    with closing(Store(address)) as one, closing(Store(address)) as other:
        await other.write(kept())
        with psycopg.connect(address, autocommit=True) as admin:
            admin.execute(f"alter database {admin.info.dbname} set default_transaction_isolation = 'repeatable read'")
            others = "pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
            admin.execute(f"select pg_terminate_backend(pid, 5000) from {others}")
        writing = asyncio.create_task(one.write(slowly))
        await asyncio.to_thread(has_turn.wait, 10)
        assert await other.write(kept()) == {"first": 1}
        await writing


async def test_a_nul_in_one_step_does_not_stop_queries_over_steps(store):
    step = {"op": "create", "subject": "ASSET", "about": "a\0b \\u0000"}

    def work(tx):
        tx.working_sets.add(WorkingSet("ws", "me", PLAN.connection, "ASSET", 1))
        tx.working_sets.append_staged("ws", [step])
        tx.plans.add(PLAN, [[step]])
        tx.plans.journal(PLAN.id, [PlanStep(0, {}, "sent", {"reply": {"ref": "_made", "message": "\0"}})])
        return tx.working_sets.has_lines("ws"), tx.plans.records_made_beside(replace(PLAN, id="other"), "ASSET")

    assert await store.write(work) == (False, {"_made"})


async def test_old_work_is_removed_only_for_the_connections_named(store):
    def left_after(tx, connections):
        tx.plans.remove_finished(connections, before=3, limit=9)
        tx.working_sets.remove_abandoned(connections, before=3)
        return bool(tx.plans.get(PLAN.id)), bool(tx.working_sets.get("ws", "me"))

    await store.write(lambda tx: tx.plans.add(PLAN, []))
    await store.write(lambda tx: tx.working_sets.add(WorkingSet("ws", "me", PLAN.connection, "ASSET", 1)))
    assert await store.write(lambda tx: left_after(tx, ["another"])) == (True, True)
    assert await store.write(lambda tx: left_after(tx, [PLAN.connection])) == (False, False)
