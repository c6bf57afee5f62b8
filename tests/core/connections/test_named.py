import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from permitwork.core.connections.stored import StoredConnections
from permitwork.core.errors import Failure
from permitwork.core.files.private import windows_commands
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.sandbox.maximo import MaximoSandbox
from permitwork.systems.maximo import SYSTEM
from permitwork.systems.openpages import SYSTEM as OPENPAGES
from tests.cli.in_process import invoke
from tests.support.maximo import ONE, work_order, writes

ELSEWHERE = {"MAXIMO_URL": "https://maximo.example/maximo", "MAXIMO_API_KEY": "s3cret-key"}


def store(environment, name, values=ELSEWHERE, production=None, is_new=True):
    StoredConnections(Sources(environment)).save(SYSTEM, name, values, production=production, is_new=is_new)


@pytest.fixture
def folder(tmp_path):
    return {"MCP_DATA_BASE_DIR": str(tmp_path)}


@pytest.fixture
def production(environment):
    with MaximoSandbox(work_orders=60) as other:
        store(environment, "plant", {"MAXIMO_URL": other.url, "MAXIMO_API_KEY": other.api_key}, production=True)
        yield other


async def test_with_several_none_is_guessed_and_work_stays_with_its_own(connect, maximo, production):
    agent = await connect()
    schemas = {tool.name: tool.input_schema["properties"] for tool in (await agent.client.list_tools()).tools}
    assert schemas["os_query_builder"]["connection"]["enum"] == ["default", "plant"]
    assert "connection" not in schemas["ws_commit"]
    for unclear in ({}, {"connection": "plnt"}):
        refusal = await agent.fail("os_query_builder", osName="MXAPIWODETAIL", **unclear)
        assert (refusal.code, "plant (PRODUCTION)" in refusal.text) == ("connection_required", True)

    ws_id = (await agent.query(ONE, connection="plant"))["wsId"]
    assert (await agent.call("ws_batch_update", wsId=ws_id, fields={"wopriority": 9}))[
        "connection"
    ] == "plant (PRODUCTION)"
    moved = await agent.fail("maximo_plan_status_change", wsId=ws_id, newStatus="INPRG", connection="default")
    assert moved.code == "wrong_connection"
    await agent.call("maximo_plan_status_change", wsId=ws_id, newStatus="INPRG")
    await agent.call("ws_commit", wsId=ws_id)
    assert "plant (PRODUCTION)" in agent.approver.questions[0]
    assert (work_order(production)["wopriority"], work_order(production)["status"]) == (9, "INPRG")
    assert not maximo.requests


async def test_a_server_can_be_held_to_one_connection(connect, maximo, production):
    agent = await connect(MCP_CONNECTION="default")
    await agent.fail("os_query_builder", osName="MXAPIWODETAIL", connection="plant")
    await agent.query(ONE)
    assert (bool(maximo.requests), writes(production), list(production.requests)) == (True, [], [])


def test_the_command_line(folder, maximo, tmp_path):
    def connections(*arguments, **options):
        return invoke(folder, "connections", *arguments, **options)

    assert "leave MAXIMO_API_KEY out" in connections("add", "maximo", "test", "MAXIMO_API_KEY=x").stdout
    assert connections("add", "maximo", "test", f"MAXIMO_URL={maximo.url}", stdin="wrong-key\n").returncode == 0
    failed = connections("test", "maximo", "test")
    assert (failed.returncode, "BMXAA9549E" in failed.stdout, "wrong-key" in failed.stdout) == (1, True, False)
    connections("edit", "maximo", "test", "--secret", "--production", stdin=f"{maximo.api_key}\n")
    maximo.requests.clear()
    assert "test (PRODUCTION)" in invoke(folder, "smoke").stdout
    assert not maximo.requests
    assert (
        '"total":1'
        in invoke(folder, "call", "os_query_builder", json.dumps({"osName": "MXAPIWO", "where": ONE})).stdout
    )

    (tmp_path / "data").chmod(0o777)
    (tmp_path / "data" / "connections.json").chmod(0o666)
    invoke(folder, "secure-storage")
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "data", *(tmp_path / "data").iterdir())} <= {
        0o600,
        0o700,
    }
    connections("remove", "maximo", "test")
    assert connections().stdout.startswith("None.")


def test_on_windows_inherited_access_is_replaced():
    _, grant = windows_commands("C:\\Data Folder", "planner")
    assert grant[:5] == ["icacls", "C:\\Data Folder", "/inheritance:r", "/grant:r", "planner:(OI)(CI)F"]


def test_secrets_are_sealed_in_private_files_and_writers_lose_nothing(folder, tmp_path):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda number: store(folder, f"c{number}"), range(16)))
    assert len(list(Runtime(Sources(folder), installed_systems()).connections)) == 16
    for file in (tmp_path / "data").iterdir():
        assert (b"s3cret-key" in file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (False, 0o600)


def test_a_wrong_master_key_destroys_nothing_and_a_new_one_can_take_over(folder, tmp_path):
    old, new = {"TDOMS_MCP_MASTER_KEY": "a" * 64}, {"MCP_MASTER_KEY": "b" * 64}
    store(folder | old, "test")
    before = (tmp_path / "data" / "connections.json").read_bytes()
    for attempt in (lambda: Runtime(Sources(folder | new), installed_systems()), lambda: store(folder | new, "more")):
        with pytest.raises(Failure, match="wrong_master_key"):
            attempt()
    assert "wrong_master_key" in invoke(folder | new, "rekey").stdout
    assert (tmp_path / "data" / "connections.json").read_bytes() == before
    assert invoke(folder | new | {"MCP_PREVIOUS_MASTER_KEY": "a" * 64}, "rekey").returncode == 0
    assert Runtime(Sources(folder | new), installed_systems()).connections["maximo"].secret == "s3cret-key"


def test_a_stored_secret_cannot_be_sent_to_another_address(folder, tmp_path):
    store(folder, "test")
    for untyped in ({}, {"MAXIMO_API_KEY": " "}):
        with pytest.raises(Failure, match="secret_needed"):
            store(folder, "test", {"MAXIMO_URL": "https://other.example"} | untyped, is_new=False)
    with pytest.raises(Failure, match="untrusted_setting"):
        Runtime(Sources(folder, {"MCP_DATABASE_URL": "postgresql://other.example/store"}), installed_systems())
    file = tmp_path / "data" / "connections.json"
    file.write_text(file.read_text().replace("maximo.example", "other.example"))
    with pytest.raises(Failure, match="cannot be decrypted"):
        Runtime(Sources(folder), installed_systems())


def test_typing_one_secret_again_does_not_take_another_to_a_new_address(folder):
    stored = StoredConnections(Sources(folder))
    first = {"OPENPAGES_BASE_URL": "https://op.example", "OPENPAGES_USERNAME": "ann", "OPENPAGES_PASSWORD": "kept"}
    stored.save(OPENPAGES, "bank", first | {"OPENPAGES_AUTHENTICATION_TYPE": "basic"}, production=None, is_new=True)
    moved = {"OPENPAGES_BASE_URL": "https://other.example", "OPENPAGES_APIKEY": "anything"}
    with pytest.raises(Failure, match="OPENPAGES_PASSWORD"):
        stored.save(OPENPAGES, "bank", moved, production=None, is_new=False)
