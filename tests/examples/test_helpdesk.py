"""The example package, really installed, adds its system with no change to Permitwork."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.in_process import invoke
from tests.support.agent import connected
from tests.support.terminal import run

EXAMPLE = Path(__file__).parents[2] / "examples" / "helpdesk"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    uv, target = shutil.which("uv") or pytest.skip("uv is not on PATH"), tmp_path_factory.mktemp("site")
    options = ["--quiet", "--no-deps", "--python", sys.executable, "--target", target]
    subprocess.run([uv, "pip", "install", *options, EXAMPLE], check=True)
    return target


@pytest.fixture
def variables(installed, tmp_path):
    with subprocess.Popen([sys.executable, EXAMPLE / "stand_in.py", "0"], stdout=subprocess.PIPE, text=True) as desk:
        yield {
            "PYTHONPATH": str(installed),
            "HELPDESK_URL": desk.stdout.readline().strip(),
            "HELPDESK_TOKEN": "letmein",
            "MCP_DATA_BASE_DIR": str(tmp_path),
        }
        desk.terminate()


async def test_its_write_is_approved_verified_audited_and_undone(variables):
    async with connected(variables, "decline", stdio=True) as agent:

        async def teams():
            return (await agent.call("helpdesk_list_tickets")).column("team")

        assert (await agent.fail("helpdesk_assign_ticket", ticketId="T-1", team="network"))["state"] == "rejected"
        assert '"network"' in agent.approver.questions[0]
        assert await teams() == ["", "desktop"]

        agent.approver.answer = "accept"
        done = await agent.call("helpdesk_assign_ticket", ticketId="T-1", team="network")
        assert (done["state"], await teams()) == ("applied", ["network", "desktop"])

        undone = await agent.call("ws_undo", planId=done["planId"])
        await agent.call("ws_commit", wsId=undone["wsId"])
        assert await teams() == ["", "desktop"]

        assert "no such team" in (await agent.fail("helpdesk_assign_ticket", ticketId="T-2", team="nobody")).text
        assert "it is closed" in (await agent.fail("helpdesk_assign_ticket", ticketId="T-3", team="network")).text
        assert (await agent.fail("helpdesk_assign_ticket", ticketId="T-9", team="network")).code == "record_not_found"
    assert done["planId"] in invoke(variables, "audit").stdout


async def test_policy_binds_it(variables, installed, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(installed)
    (tmp_path / "policy.toml").write_text('hidden_fields = ["title"]\nread_only_fields = ["ticket.team"]')
    async with connected(variables | {"MCP_POLICY_FILE": str(tmp_path / "policy.toml")}) as agent:
        assert list((await agent.call("helpdesk_list_tickets")).rows[0]) == ["id", "status", "team"]
        refused = await agent.fail("helpdesk_assign_ticket", ticketId="T-1", team="network")
        assert "policy does not allow" in refused.text
        assert not agent.approver.questions


def test_its_skill_is_installed_and_its_token_is_not(variables, tmp_path):
    run(variables | {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}, "install-client", "cursor", "--confirm")
    assert (tmp_path / ".cursor/skills/permitwork-helpdesk/SKILL.md").is_file()
    assert "HELPDESK" not in (tmp_path / ".cursor/mcp.json").read_text()
