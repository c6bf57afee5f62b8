"""Finished plans leave the store in time, and what must outlive them does."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from permitwork.core.errors import Failure
from permitwork.core.local import local_user
from permitwork.core.plans import worker
from permitwork.core.settings import Settings, Sources
from permitwork.store.rows import AuditSearch
from tests.core.plans.helpers import NEW, commit, stage_new, still_staged, trouble
from tests.support.agent import WORK_ORDERS


async def days_pass(agent, monkeypatch, days, plans_left):
    monkeypatch.setattr(worker, "time", SimpleNamespace(time=lambda: time.time() + days * 24 * 3600))
    async with asyncio.timeout(10):
        while len(await agent.runtime.store.read(lambda tx: tx.plans.newest())) > plans_left:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_an_old_plan_goes_with_abandoned_work_but_its_audit_and_work_in_use_stay(connect, maximo, monkeypatch):
    agent, undecided = await connect(MCP_PROFILE="full"), await connect("cancel")
    waiting = await undecided.attempt("ws_commit", wsId=await stage_new(undecided, NEW | {"description": "Waits"}))
    ws_id = await stage_new(agent)
    trouble(maximo, "500 from Maximo")
    plan_id = (await commit(agent, ws_id))["planId"]
    later = time.time() + 30 * 24 * 3600
    await agent.runtime.store.write(lambda tx: tx.working_sets.update(ws_id, touched_at=later))
    abandoned = await stage_new(agent)
    await days_pass(agent, monkeypatch, 91, plans_left=1)
    assert (await agent.fail("ws_preview_changes", wsId=abandoned)).code == "ws_not_found"
    assert await still_staged(agent, waiting["wsId"])
    assert "MCP_PLAN_DAYS" in (await agent.fail("ws_undo", planId=plan_id)).text
    assert (await agent.call("ws_commit_status", planId=waiting["planId"]))["state"] == "awaiting_approval"
    assert await agent.runtime.store.read(lambda tx: tx.audit.count(AuditSearch(plan_id=plan_id))) > 2
    assert NEW["description"] in await still_staged(agent, ws_id)
    monkeypatch.undo()
    assert (await commit(agent, ws_id))["state"] == "applied"


async def test_a_row_without_an_id_is_known_again_after_its_plan_has_gone(connect, maximo, monkeypatch, tmp_path):
    agent = await connect(MCP_PROFILE="full", MCP_FILES_DIR=str(tmp_path))
    (tmp_path / "work.csv").write_text(f"siteid,description\nBEDFORD,{NEW['description']}\n")
    first = await agent.call("maximo_import", osName=WORK_ORDERS, path="work.csv")
    assert (await commit(agent, first["wsId"]))["state"] == "applied"
    await days_pass(agent, monkeypatch, 91, plans_left=0)
    maximo.sql("update workorder set description = 'Reworded' where description = ?", [NEW["description"]])
    assert (await agent.call("maximo_import", osName=WORK_ORDERS, path="work.csv"))["creates"] == 0


async def test_a_row_without_an_id_can_be_given_a_status_in_the_plan_that_makes_it(connect, maximo):
    agent = await connect(MCP_PROFILE="full")
    staged = await agent.call("maximo_import", osName=WORK_ORDERS, csv="siteid,description\nBEDFORD,From a file")
    await agent.call("maximo_plan_status_change", wsId=staged["wsId"], newStatus="WAPPR")
    assert (await commit(agent, staged["wsId"]))["state"] == "applied"


async def test_the_working_set_that_was_used_last_is_the_latest(agent):
    first = (await agent.query("wonum = '1003'"))["wsId"]
    await agent.query("wonum = '1004'")
    await agent.call("ws_load", wsId=first)
    key = agent.runtime.connections["maximo"].key
    assert (
        await agent.runtime.store.read(lambda tx: tx.working_sets.latest_query(local_user(), key, WORK_ORDERS)) == first
    )


def test_a_dotenv_file_cannot_shorten_how_long_work_is_kept():
    with pytest.raises(Failure, match="cannot set MCP_PLAN_DAYS"):
        Sources({}, {"MCP_PLAN_DAYS": "1"}).check_dotenv([Settings])
