import asyncio
import json
import subprocess
import sys

import httpx2
import pytest
from click.testing import CliRunner

from permitwork.cli import main
from tests.cli.in_process import invoke
from tests.support.maximo import ONE, staged_priority, work_order, writes
from tests.support.terminal import COMMAND, run


def call(environment, tool, *flags, **arguments):
    done = invoke(environment, *flags, "call", tool, json.dumps(arguments))
    assert done.returncode == 0, done.stdout
    return json.loads(done.stdout.partition("\n")[0])


def test_the_whole_path_from_a_terminal_on_the_built_in_sandbox(tmp_path):
    folder = {"MCP_DATA_BASE_DIR": str(tmp_path)}
    ws_id = call(folder, "os_query_builder", "--sandbox", osName="MXAPIWODETAIL", where=ONE)["wsId"]
    call(folder, "ws_batch_update", "--sandbox", wsId=ws_id, fields={"wopriority": 9})
    plan_id = call(folder, "ws_commit", "--sandbox", wsId=ws_id)["planId"]
    assert plan_id in invoke(folder, "plans").stdout
    approved = run(folder, "approve", plan_id, typed="y\n").stdout
    assert ("→ 9" in approved, "no server" in approved) == (True, True)
    assert call(folder, "ws_commit", "--sandbox", wsId=ws_id)["state"] == "applied"
    assert call(folder, "os_query_builder", "--sandbox", osName="MXAPIWODETAIL", where="wopriority = 9")["total"] == 1


async def test_approving_needs_a_terminal_and_a_yes_and_then_starts_the_commit(connect, environment, maximo):
    agent = await connect(None)
    plan_id = (await agent.call("ws_commit", wsId=await staged_priority(agent)))["planId"]
    assert "no_terminal" in invoke(environment, "approve", plan_id, stdin="y\n").stdout
    assert "Left waiting" in run(environment, "approve", plan_id, typed="\n").stdout
    assert not writes(maximo)
    assert "1 applied" in (await asyncio.to_thread(run, environment, "approve", plan_id, typed="y\n")).stdout
    assert work_order(maximo)["wopriority"] == 9


async def test_a_rejection_reaches_the_agent_with_its_reason(connect, environment):
    agent = await connect(None)
    ws_id = await staged_priority(agent)
    plan_id = (await agent.call("ws_commit", wsId=ws_id))["planId"]
    assert invoke(environment, "reject", plan_id, "--reason", "Not this week").returncode == 0
    assert (await agent.fail("ws_commit_status", wsId=ws_id))["reason"] == "Not this week"
    assert "already_decided" in run(environment, "approve", plan_id, typed="y\n").stdout


def test_the_demo_says_when_it_plays_the_approver(tmp_path):
    shown = run({}, "demo", cwd=tmp_path).stdout
    assert ("plays the approver" in shown, '"state":"applied"' in shown) == (True, True), shown


def test_the_demo_obeys_a_person(tmp_path):
    assert '"state":"rejected"' in run({}, "demo", typed="n\n", cwd=tmp_path).stdout


def test_failures_are_one_line_without_a_traceback(environment):
    for arguments, expected in (
        (("call", "ws_load", "{"), "not JSON"),
        (("call", "ws_load", "[1]"), "not a JSON object"),
        (("call", "ws_comit"), "did you mean ws_commit"),
    ):
        done = invoke(environment, *arguments)
        assert (done.returncode, expected in done.stdout, done.stdout.count("\n")) == (1, True, 1), done.stdout


def test_a_sandbox_serves_on_its_own():
    with subprocess.Popen(
        [*COMMAND, "sandbox", "maximo", "--port", "0", "--work-orders", "300"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().strip().partition("=")[2]
            reply = httpx2.get(f"{url}/api/os/mxapiwodetail?lean=1&count=1", headers={"apikey": "sandbox"})
        finally:
            server.terminate()
    assert reply.json() == {"totalCount": 300}


@pytest.mark.parametrize(
    ("command", "printed", "unneeded"),
    [("tools", "os_query_builder(osName", "sqlalchemy"), ("plans", "No open plans", "permitwork.systems")],
)
def test_a_command_loads_only_what_it_needs(environment, tmp_path, command, printed, unneeded):
    slow = {unneeded, "mcp", "httpx2", "lark", "jinja2", "starlette"}
    program = (
        f"import sys; from permitwork.cli import main; main([{command!r}], standalone_mode=False);"
        f"sys.exit(', '.join({slow} & set(sys.modules)) or 0)"
    )
    options = {"env": environment, "cwd": tmp_path, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", program], check=False, **options)
    assert (done.returncode, printed in done.stdout) == (0, True), done.stderr


def test_a_store_command_takes_a_systems_flag_and_checks_dotenv(environment, tmp_path):
    assert run(environment, "audit", "verify", "--no-copilot-mode").stdout == "The audit trail is empty.\n"
    (tmp_path / ".env").write_text("AUDIT_DB_DIR=elsewhere")
    assert "untrusted_setting" in invoke(environment, "audit").stdout


def test_every_command_has_its_help():
    listed = CliRunner().invoke(main, ["--help"])
    assert listed.exit_code == 0
    for name in main.list_commands(None):
        assert CliRunner().invoke(main, [name, "--help"]).exit_code == 0, name
