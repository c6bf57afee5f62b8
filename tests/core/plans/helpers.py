"""Stages changes as an agent would, and looks at the sandbox as its administrator would."""

import asyncio
import sqlite3

import pytest

from permitwork.core.call import Decision
from permitwork.core.plans.desk import Desk
from permitwork.sandbox.maximo import Fault
from tests.campaign.troubles import BAD_REPLIES, LOST_REPLIES, is_write
from tests.support.agent import WORK_ORDERS

IN_BEDFORD = "siteid = 'BEDFORD'"
ORDER = f"wonum = '1001' and {IN_BEDFORD}"  # It has tasks, log entries, planned labor and materials.
NEW = {"siteid": "BEDFORD", "description": "Replace the guard rail", "justifypriority": "Safety"}
on_sqlite = pytest.mark.parametrize("store_settings", [{}], ids=["sqlite"])  # For a test that opens the file.


def writes(maximo):
    return [request for request in list(maximo.requests) if is_write(request)]


def trouble(maximo, *names):
    """Aims troubles of the fault campaign at the next write."""
    for name in names:
        maximo.inject(Fault(when=is_write, **(LOST_REPLIES | BAD_REPLIES)[name]))


def rival(maximo, *statements, after=False):
    """Someone else writes just before, or just after, Maximo handles our next write."""
    maximo.inject(Fault("callback", is_write, after=after, callback=lambda _: list(map(maximo.sql, statements))))


def order(maximo):
    return maximo.sql(f"select * from workorder where {ORDER}")[0]


def created(maximo):
    return maximo.sql("select * from workorder where description = ?", [NEW["description"]])


def notes(maximo, wonum="1001"):
    rows = maximo.sql(f"select description from worklog where recordkey = ? and {IN_BEDFORD}", [wonum])
    return [row["description"] for row in rows]


def first_note(maximo):
    return maximo.sql(f"select worklogid from worklog where recordkey = '1001' and {IN_BEDFORD} limit 1")[0]


def add_note(text):
    columns = "recordkey, class, siteid, description"
    return f"insert into worklog ({columns}) values ('1001', 'WORKORDER', 'BEDFORD', '{text}')"


def add_orders(maximo, count):
    """Gives the filter that finds them."""
    for number in range(count):
        maximo.sql(
            "insert into workorder (wonum, siteid, orgid) values (?, 'BEDFORD', 'EAGLENA')", [f"MANY{number:05}"]
        )
    return "wonum like 'MANY%'"


def open_store(folder):
    return sqlite3.connect(folder / "data" / "permitwork.db", isolation_level=None)


async def stage(agent, fields, where=ORDER, structure=WORK_ORDERS):
    ws_id = (await agent.query(where, osName=structure))["wsId"]
    await agent.call("ws_batch_update", wsId=ws_id, fields=fields)
    return ws_id


async def stage_new(agent, *records):
    ws_id = None
    for fields in records or [NEW]:
        ws_id = (await agent.call("ws_init_new_record", osName=WORK_ORDERS, fields=fields, wsId=ws_id))["wsId"]
    return ws_id


async def commit(agent, ws_id):
    return await agent.attempt("ws_commit", wsId=ws_id)


async def still_staged(agent, ws_id):
    """The values that another commit would write."""
    return (await agent.call("ws_preview_changes", wsId=ws_id)).column("after")


async def approve(agent, plan_id):
    """As in the console."""
    desk = Desk(agent.runtime.store)
    return await desk.decide(plan_id, (await desk.plan(plan_id)).digest, Decision(True), by="tester", how="console")


async def outcome(agent, plan_id):
    async with asyncio.timeout(20):
        while (answer := await agent.attempt("ws_commit_status", planId=plan_id))["state"] in ("approved", "running"):
            continue
    return answer


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def counts(answer):
    return answer["state"], answer["applied"], answer["failed"], answer["unknown"]
