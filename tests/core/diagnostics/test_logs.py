import asyncio
import json
import logging
import subprocess
import sys

import pytest

from permitwork.core.callers.grants import Grants, Scope
from permitwork.core.diagnostics.log_files import RotatingFiles, log_files
from permitwork.core.diagnostics.logs import start_logging
from permitwork.core.diagnostics.secrets import Masker
from permitwork.core.diagnostics.settings import DiagnosticSettings
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.sandbox.maximo import Fault

KEY = "k3y/with+odd=marks"
DAY = 24 * 3600


def text_of(folder):
    return "".join((folder / file.name).read_text() for file in log_files(folder))


def write(folder, times, **variables):
    handler = RotatingFiles(folder, Sources(variables).load(DiagnosticSettings))
    for number, created in enumerate(times):
        handler.emit(logging.makeLogRecord({"msg": f"{number:099}", "created": created}))
    return [file.name for file in log_files(folder)]


def test_files_rotate_by_size_and_the_oldest_go(tmp_path):
    (tmp_path / "mcp.notes.log").touch()
    names = write(tmp_path, [0] * 24, MCP_LOG_MAX_MB="0.0002", MCP_LOG_MAX_FILES="3")
    assert names == [f"mcp.1970-01-01.{number}.log" for number in (10, 11, 12)]
    assert list(map(int, text_of(tmp_path).split())) == list(range(18, 24))
    assert (tmp_path / "mcp.notes.log").exists()


def test_files_rotate_by_day_unless_told_not_to(tmp_path):
    assert write(tmp_path / "a", [0, DAY]) == ["mcp.1970-01-01.1.log", "mcp.1970-01-02.1.log"]
    assert write(tmp_path / "b", [0, DAY], MCP_LOG_ROTATE_DAILY="false") == ["mcp.1970-01-01.1.log"]


WRITER = """
import logging, pathlib, sys
from permitwork.core.diagnostics.log_files import RotatingFiles
from permitwork.core.diagnostics.settings import DiagnosticSettings
settings = DiagnosticSettings(MCP_LOG_MAX_MB=0.01, MCP_LOG_MAX_FILES=999)
handler = RotatingFiles(pathlib.Path(sys.argv[1]), settings)
print(flush=True), sys.stdin.read()
for number in range(1000):
    handler.emit(logging.makeLogRecord({"msg": f"{sys.argv[2]}{number:099}"}))
"""


def test_processes_that_rotate_together_lose_no_line(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, name], **pipes) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0]
    assert sorted(text_of(tmp_path).split()) == [f"{name}{number:099}" for name in "ab" for number in range(1000)]
    assert len(log_files(tmp_path)) > 15


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts logging in this process, and puts it back afterwards."""
    monkeypatch.setattr(logging.root, "handlers", [])

    def started(**variables):
        given = {"MAXIMO_URL": "http://127.0.0.1/maximo", "MAXIMO_API_KEY": KEY, "MCP_DATA_BASE_DIR": str(tmp_path)}
        start_logging(Runtime(Sources(given | variables), installed_systems()))

    yield started
    logging.getLogger("permitwork").setLevel(logging.NOTSET)


def test_no_secret_is_logged_by_us_or_a_library(start, tmp_path, capsys):
    start(MCP_SERVER_DEBUG="true", MCP_LOG_TO_CONSOLE="true")
    library, ours = logging.getLogger("some.library"), logging.getLogger("permitwork.test")
    library.setLevel(logging.DEBUG)
    library.info("whole message: hunter1")
    library.warning("sending %s", KEY)
    ours.debug("two\nlines %s", {"key": KEY})
    ours.info("too few %s %s", KEY)
    try:
        int("hunter2")
    except ValueError:
        ours.exception("it failed")
    logged, printed = text_of(tmp_path / "logs"), capsys.readouterr()
    assert (printed.out, printed.err) == ("", logged)
    assert KEY not in logged
    assert "hunter" not in logged
    entries = [json.loads(line) for line in logged.splitlines()]
    assert [entry["level"] for entry in entries] == ["warn", "debug", "info", "error"]
    assert entries[-1]["message"].startswith("it failed | ValueError at test_logs.py:")


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: Bearer hunter2hunter2",
        "GET /x?apikey=hunter2&lean=1",
        "[(b'esigauth', b'hunter2')]",
        '{"password": "a hunter2"}',
        "postgresql://me:hunter2@db/x",
        "GET /x?k=k3y%2Fwith%2Bodd%3Dmarks",
    ],
)
def test_secrets_are_masked_by_their_form_too(text):
    masked = Masker([KEY])(text)
    assert "[secret]" in masked
    assert "hunter2" not in masked


def test_a_folder_that_cannot_be_written_sends_the_log_to_stderr(start, tmp_path, capsys):
    (tmp_path / "logs").touch()
    start()
    logging.getLogger("permitwork.test").info("hello %s", KEY)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "MCP_LOGS_DIR" in printed.err
    assert "hello [secret]" in printed.err


async def test_the_diagnostic_tools_need_dev_mode(agent):
    for tool in ("mcp_server_status", "mcp_read_logs"):
        assert (await agent.fail(tool)).code == "unknown_tool"


async def test_an_agent_diagnoses_a_server_on_stdio(connect, maximo, tmp_path):
    agent = await connect(stdio=True, MCP_ENABLE_DEV_MODE="true", MCP_SERVER_DEBUG="true")
    await agent.query("wonum = 'PRIVATE1'")
    await agent.fail("os_query_builder", osName="MXAPIWODETAIL", where="PRIVATE2 = 1")
    await agent.fail("os_query_builder", PRIVATE3=1)
    maximo.inject(Fault("login_page"))
    await agent.fail("maximo_aggregate", osName="MXAPIWODETAIL")

    status = await agent.call("mcp_server_status")
    assert status["server"]["transport"] == "stdio"
    assert status["config"]["MAXIMO_API_KEY"] == "[secret]"
    assert status["store"]["working_sets"] == 1
    errors = await agent.call("mcp_read_logs", level="error", lines=50, file=status.column("logFile")[0])
    (message,) = errors.column("message")
    assert message.startswith("maximo_aggregate(osName) by ")
    assert "unexpected_reply" in message

    last = await agent.call("mcp_read_logs", lines=1)
    assert last.column("message")[0].startswith("mcp_read_logs(lines,level,file)")
    assert "earlier lines" in last["more"]
    everything = await agent.call("mcp_read_logs", lines=0)
    assert "debug" in everything.column("level")
    assert "private" not in text_of(tmp_path / "logs").lower()
    assert (await agent.fail("mcp_read_logs", file="../data/permitwork.db")).code == "unknown_file"


async def test_an_agent_finds_why_the_sync_stalled(connect):
    agent = await connect(
        stdio=True, MCP_ENABLE_DEV_MODE="true", MCP_RECONCILE_ON_STARTUP="true", MAXIMO_API_KEY="revoked-key"
    )
    for _ in range(200):
        sync = (await agent.call("mcp_server_status"))["sync"]
        errors = await agent.call("mcp_read_logs", level="error", lines=50)
        if sync["lastError"] and errors["total"]:
            break
        await asyncio.sleep(0.05)
    assert "auth_failed" in sync["lastError"]
    assert {"currentStageName", "progress", "checkpoint"} <= set(sync)
    assert "auth_failed" in errors.text
    assert "revoked-key" not in errors.text


async def test_a_remote_caller_needs_the_admin_scope(connect):
    runtime = (await connect(MCP_ENABLE_DEV_MODE="true")).runtime
    offered = runtime.tools_for(Grants(frozenset((Scope.READ, Scope.WRITE))))
    assert set(runtime.tools) - set(offered) == {"mcp_server_status", "mcp_read_logs"}
