import asyncio
import json
import threading
import time
from datetime import datetime

import pytest

from permitwork.core.errors import Failure
from permitwork.sandbox.maximo import Fault
from permitwork.systems.maximo.metadata.progress import PROGRESS, Progress, sync_status
from permitwork.systems.maximo.metadata.sync import sync
from tests.support import terminal
from tests.systems.maximo.metadata.helpers import FEW, FEW_POLICY, completed, hits, metadata, schemas_asked, status_when


@pytest.fixture
async def few(connect):
    return await connect(policy=FEW_POLICY)


def connector(agent):
    return agent.runtime.connector("maximo")


def schema_of(structure):
    return lambda request: request.path.endswith(f"jsonschemas/{structure.lower()}")


async def test_a_full_sync_covers_every_structure_and_is_not_repeated(synced, agent, maximo):
    await sync(connector(agent))
    status = await sync_status(connector(agent))
    assert (status["state"], status["lastError"], status["dictionarySource"]) == ("complete", None, "structures")
    assert status["counts"]["indexed"] + status["counts"]["refused"] == status["counts"]["structures"] > 400
    assert min(status["counts"]["fields"], status["counts"]["relationships"]) > 100
    assert not maximo.requests


async def test_goes_on_past_a_structure_that_refuses(few, maximo):
    maximo.switches.forbidden_structures = {"MXAPIPO"}
    progress = await sync(connector(few))
    assert progress.state == "complete"
    assert "BMXAA9301E" in progress.refused["MXAPIPO"]
    assert set(progress.indexed) == set(FEW) - {"MXAPIPO"}
    assert (await few.fail("os_query_builder", osName="MXAPIPO")).code == "not_authorised"


async def test_resumes_with_only_the_structure_that_failed(few, maximo):
    maximo.inject(Fault("login_page", schema_of("MXAPISR")))
    with pytest.raises(Failure, match="sync_incomplete"):
        await sync(connector(few))
    assert "sign-in page" in (await sync_status(connector(few)))["lastError"]
    maximo.requests.clear()
    assert (await sync(connector(few))).state == "complete"
    assert schemas_asked(maximo) == ["MXAPISR"]


async def test_queries_are_answered_while_the_sync_hangs_and_a_stopped_sync_resumes(connect, maximo):
    agent = await connect(policy=FEW_POLICY, MCP_MAX_REQUESTS="3")
    await agent.query()
    release = threading.Event()
    passed = iter(range(2))

    def after_two_schemas(request):
        return "/jsonschemas/" in request.path and next(passed, None) is None

    maximo.inject(Fault("callback", after_two_schemas, times=None, callback=lambda _: release.wait(20)))
    syncing = asyncio.create_task(sync(connector(agent)))
    try:
        status = await status_when(agent, lambda status: status["counts"]["indexed"] == 2)
        assert (status["state"], status["currentStageName"]) == ("running", "Loading schemas")
        assert (await asyncio.wait_for(agent.query(), 10)).rows
        syncing.cancel()
        await asyncio.wait([syncing])
    finally:
        release.set()
    assert (await sync_status(connector(agent)))["state"] == "interrupted"
    maximo.requests.clear()
    await sync(connector(agent))
    assert len(schemas_asked(maximo)) == len(FEW) - 2


async def test_two_processes_do_the_work_once(few, connect, maximo):
    other = await connect(policy=FEW_POLICY)
    both = await asyncio.gather(sync(connector(few)), sync(connector(other)))
    assert [progress.state for progress in both] == ["complete", "complete"]
    assert set(schemas_asked(maximo)) == set(FEW)
    assert len(schemas_asked(maximo)) <= len(FEW) + 1  # One may be asked again, if it borrowed the agent's slot.


async def test_takes_over_from_a_process_that_died(few):
    dead = Progress(started_at=time.time() - 60, owner="dead", lease_until=time.time() - 1)
    await connector(few).cache.put({PROGRESS: vars(dead)})
    assert (await sync(connector(few))).state == "complete"


async def test_a_bad_key_stops_the_sync_at_once(connect, maximo):
    agent = await connect(MAXIMO_API_KEY="wrong")
    with pytest.raises(Failure, match="auth_failed"):
        await sync(connector(agent))
    assert (await sync_status(connector(agent)))["state"] == "failed"
    assert len(maximo.requests) <= 2


async def test_follows_linked_children_and_finds_unlisted_structures(few, maximo):
    maximo.switches.schema_inlines_children = False
    maximo.switches.apimeta_member_wrapper = True
    maximo.switches.unlisted_structures = {"MXAPIPO"}
    await sync(connector(few))
    assert (await hits(few, "po line unit cost"))[0] == ("MXAPIPO", "POLINE", "unitcost")


async def test_a_fresh_sync_forgets_what_is_gone(few, maximo):
    await sync(connector(few))
    assert (await hits(few, "purchase orders"))[0][0] == "MXAPIPO"
    maximo.switches.absent_structures = {"MXAPIPO"}
    await sync(connector(few), since=time.time())
    assert "MXAPIPO" not in [hit[0] for hit in await hits(few, "purchase orders")]


async def test_starts_in_the_background_and_again_on_schedule(connect):
    schedule = {"MCP_RECONCILE_WEEKLY_ENABLED": "true", "MCP_RECONCILE_WEEKLY_CRON": "* * * * * *"}
    agent = await connect(policy=FEW_POLICY, MCP_RECONCILE_ON_STARTUP="true", **schedule)
    first = (await status_when(agent, lambda status: status["checkpoint"]["startedAt"]))["checkpoint"]["startedAt"]
    later = await status_when(agent, lambda status: status["checkpoint"]["startedAt"] != first)
    assert datetime.fromisoformat(later["checkpoint"]["startedAt"]) > datetime.fromisoformat(first)


async def test_a_blocking_sync_ends_before_serving(connect):
    agent = await connect(stdio=True, policy=FEW_POLICY, MCP_RECONCILE_SYNC="true")
    assert "partial" not in (await metadata(agent, "os/search/serial number")).facts
    assert (await sync_status(connector(await connect())))["counts"]["indexed"] == len(FEW)


async def test_a_detached_worker_syncs(connect):
    agent = await connect(policy=FEW_POLICY, MCP_RECONCILE_ON_STARTUP="true", MCP_BG_SYNC_WORKER="true")
    assert (await completed(agent))["counts"]["indexed"] == len(FEW)


def test_the_command_reports_what_it_read(environment, maximo, tmp_path):
    (tmp_path / "policy.toml").write_text(FEW_POLICY)
    maximo.switches.forbidden_structures = {"MXAPIPO"}
    shown = terminal.run(environment, "sync", "--policy", "policy.toml", typed="")
    assert shown.returncode == 0, shown.stdout
    assert "100%" in shown.stdout
    assert "Synced 5 structures" in shown.stdout
    assert "Refused MXAPIPO: BMXAA9301E" in shown.stdout


async def test_a_bad_schedule_stops_the_start(connect):
    with pytest.raises(Failure, match="MCP_RECONCILE_WEEKLY_CRON should be a cron expression"):
        await connect(MCP_RECONCILE_WEEKLY_CRON="weekly")


async def test_the_first_version_of_the_script_is_asked_once(few, maximo):
    """It ignores its parameters and answers with every object."""
    maximo.switches.forbidden_structures = {"MXOBJECTCFG", "MXAPIOBJECTCFG"}
    entry = {"description": "From the script", "attributes": [], "relationships": []}
    objects = {row["objectname"]: entry for row in maximo.sql("select objectname from maxobjectcfg")} | {
        "DOCLINKS": entry
    }
    body = json.dumps({"object_structures": {}, "objects": objects}).encode()
    maximo.inject(Fault("status", lambda request: "/script/" in request.path, None, status=200, body=body))
    assert (await sync(connector(few))).source == "MAXMCPMETADATA"
    assert (await metadata(few, "object/ASSET"))["description"] == "From the script"
    assert len([request for request in maximo.requests if "/script/" in request.path]) == 1
