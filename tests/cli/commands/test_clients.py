import json

import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from permitwork.cli import main


@pytest.fixture
def permitwork(tmp_path, monkeypatch):
    """Runs the command with nothing in its environment but a temporary home."""
    monkeypatch.setattr("os.environ", {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)})
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_help_lists_the_commands(permitwork):
    listed = permitwork("--help").output.split()
    assert {"clients", "install-client", "install-detected", "uninstall-client"} <= set(listed)


def test_nothing_is_written_without_confirm(permitwork, tmp_path):
    shown = permitwork("install-client", "cursor", "--read-only").output
    assert '+    "MCP_READ_ONLY": "true"' in shown
    assert "Add --confirm" in shown
    assert not list(tmp_path.iterdir())


def test_one_bad_host_does_not_hold_up_the_others(permitwork, tmp_path):
    assert "no_host" in permitwork("install-detected", "--confirm").output
    (tmp_path / ".claude.json").write_text("{")
    (tmp_path / ".cursor").mkdir()

    done = permitwork("install-detected", "--confirm")
    assert done.exit_code == 1
    assert "Claude Code: invalid_host_file" in done.output
    assert "cursor          installed" in permitwork("clients").output
    assert "nothing to change" in permitwork("install-client", "cursor", "--confirm").output

    assert permitwork("uninstall-client", "cursor", "--confirm").exit_code == 0
    assert "cursor          found" in permitwork("clients").output


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["vs-code"], "did you mean vscode"),
        (["cursor", "--maximo-api-key", "s3cret"], "permitwork connections add"),
        (["cursor", "--transport", "http"], "MCP_TRANSPORT cannot go into"),
        (["cursor", "--profile", "most"], "bad_setting"),
    ],
)
def test_refusals(arguments, said, permitwork, tmp_path):
    refused = permitwork("install-client", *arguments, "--confirm")
    assert refused.exit_code == 1
    assert said in refused.output
    assert "s3cret" not in refused.output
    assert not list(tmp_path.iterdir())


async def test_the_entry_serves_the_sample_plant_from_any_folder(permitwork, tmp_path):
    permitwork("install-client", "cursor", "--confirm", "--data-dir", "my data")
    entry = json.loads((tmp_path / ".cursor/mcp.json").read_text())["mcpServers"]["permitwork"]
    (tmp_path / "project").mkdir()
    (tmp_path / "project/permitwork.py").write_text("raise SystemExit('the working folder was imported')")
    async with Client(StdioServerParameters(**entry, cwd=tmp_path / "project")) as client:
        assert not (await client.call_tool("get_plant_overview", {})).is_error
    assert (tmp_path / "my data/data/cmms.db").is_file()
