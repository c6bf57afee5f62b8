import json
import stat
from dataclasses import replace

import pytest

from permitwork.core.errors import Failure
from permitwork.hosts.catalogue import host_named

CURSOR = ".cursor/mcp.json"
OTHER = '{"mcpServers": {"other": {"env": {"TOKEN": "s3cret"}}}}'


def entry_in(home):
    return json.loads((home / CURSOR).read_bytes())["mcpServers"]["permitwork"]


def shown(proposal):
    return "\n".join(line for change in proposal.changes for line in change.shown)


@pytest.mark.parametrize(
    ("host_id", "name", "text", "cause"),
    [
        ("cursor", CURSOR, '{\n"a": s3cret}', "line 2"),
        ("cursor", CURSOR, '{"mcpServers": []}', "servers by name"),
        ("cursor", CURSOR, '{"mcpServers": {}, "mcpServers": {}}', "twice"),
        ("cursor", CURSOR, "{}".encode("utf-16"), "not UTF-8"),
        pytest.param("cursor", CURSOR, '{"a":' * 100_000, "nests too deeply", id="deep"),
        ("cursor", CURSOR, '{"mcpServers": {"permitwork": {"url": "https://example.test"}}}', "remote"),
        ("codex", ".codex/config.toml", "a = s3cret", "line 1"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone(host_id, name, text, cause, home, write, install):
    path = write(name, text)
    before = path.read_bytes()
    with pytest.raises(Failure, match=cause) as refusal:
        install(host_id)
    assert "s3cret" not in str(refusal.value)
    assert [file.read_bytes() for file in home.rglob("*") if file.is_file()] == [before]


def test_the_backup_is_private_and_the_file_keeps_its_mode(home, write, install):
    write(CURSOR, OTHER).chmod(0o640)
    install("cursor")
    [backup] = (home / "data" / "backups").glob("*/*")
    assert backup.read_text() == OTHER
    assert [stat.S_IMODE(path.stat().st_mode) for path in (backup, home / CURSOR)] == [0o600, 0o640]


@pytest.mark.parametrize("existing", [OTHER, None])
def test_a_failure_puts_back_what_was_written(existing, home, write, install):
    if existing:
        write(CURSOR, existing)
    write(".cursor/skills/permitwork-maximo/SKILL.md", "mine").chmod(0o444)
    with pytest.raises(Failure, match="read-only; every file is as it was"):
        install("cursor")
    left = {file.read_text() for file in (home / ".cursor").rglob("*") if file.is_file()}
    assert left == {"mine", existing} - {None}


def test_what_the_host_wrote_meanwhile_is_not_overwritten(write, installer_on):
    write(CURSOR, "{}")
    proposal = installer_on().install(host_named("cursor"))
    path = write(CURSOR, OTHER)
    with pytest.raises(Failure, match="has changed"):
        installer_on().carry_out(proposal)
    assert path.read_text() == OTHER


def test_choices_are_carried_and_secrets_are_not(home, installer_on, install, monkeypatch):
    monkeypatch.chdir(home)
    withheld = {
        "MAXIMO_URL": "https://example.test/maximo",
        "MAXIMO_API_KEY": "s3cret",
        "MCP_DATABASE_URL": "postgresql://example.test/db",
        "MCP_MASTER_KEY": "ab" * 32,
        "MCP_EMBEDDINGS_URL": "https://me:s3cret@example.test",
    }
    given = withheld | {"MCP_POLICY_FILE": "policy.toml", "TDOMS_MCP_UI_PORT": "4000", "MCP_READ_ONLY": "True"}
    install("cursor", dotenv={"MCP_PROFILE": "full"}, **given)
    assert entry_in(home)["env"] == {
        "MCP_DATA_BASE_DIR": str(home / "data"),
        "MCP_POLICY_FILE": str(home / "policy.toml"),
        "MCP_UI_PORT": "4000",
        "MCP_READ_ONLY": "true",
    }
    assert set(installer_on(dotenv={"MCP_PROFILE": "full"}, **given).launch.left_out) == {*withheld, "MCP_PROFILE"}


def test_an_update_keeps_what_the_person_added_and_does_not_show_it(home, write, install):
    arguments = ["--from", "x", "permitwork", "--read-only", "--maximo-api-key", "s3cret", "--profile=core"]
    old = {"command": "uvx", "args": arguments, "env": {"MCP_MASTER_KEY": "s3cret"}, "disabled": True}
    write(CURSOR, json.dumps({"mcpServers": {"permitwork": old, "other": {"token": "s3cret"}}}))
    diff = shown(install("cursor", MCP_PROFILE="full"))
    entry = entry_in(home)
    assert entry["args"] == ["-P", "-m", "permitwork", "mcp", "--read-only", "--maximo-api-key", "s3cret"]
    assert (entry["env"]["MCP_MASTER_KEY"], entry["disabled"]) == ("s3cret", True)
    assert '-  "command": "uvx"' in diff
    assert '"MCP_PROFILE": "full"' in diff
    assert "s3cret" not in diff


def test_a_choice_lasts_until_it_is_made_anew_but_the_sandbox_does_not(home, install):
    install("cursor", sandbox="maximo", MCP_READ_ONLY="true")
    assert entry_in(home)["args"][-1] == "--sandbox=maximo"
    install("cursor")
    assert (entry_in(home)["args"][-1], entry_in(home)["env"]["MCP_READ_ONLY"]) == ("mcp", "true")
    install("cursor", MCP_READ_ONLY="false")
    assert entry_in(home)["env"]["MCP_READ_ONLY"] == "false"


def test_comments_inside_our_entry_survive_an_update(write, install):
    path = write(CURSOR, '{"mcpServers": {"permitwork": {"command": "old", /* why */ "env": {"A": "b" /* so */}}}}')
    install("cursor")
    assert "/* why */" in path.read_text()
    assert "/* so */" in path.read_text()


def test_shared_skills_stay_until_their_last_host_goes(home, install, uninstall):
    skill = home / ".agents/skills/permitwork-maximo"
    install("codex")
    install("zed")
    uninstall("codex")
    assert (skill / "SKILL.md").is_file()
    uninstall("zed")
    assert not (home / ".agents").exists()


def test_a_skills_folder_that_holds_another_skill_stays(write, install, uninstall):
    theirs = write(".cursor/skills/theirs/SKILL.md", "")
    install("cursor")
    uninstall("cursor")
    assert list(theirs.parents[1].iterdir()) == [theirs.parent]


def test_the_diff_is_json_and_marks_only_what_changes(home, install):
    install("cursor")
    diff = shown(install("cursor", MCP_READ_ONLY="true")).splitlines()
    assert json.loads("{" + "".join(line[1:] for line in diff) + "}") == {"permitwork": entry_in(home)}
    assert [line for line in diff if not line.startswith(" ")] == ['+    "MCP_READ_ONLY": "true"']


def test_a_copy_in_a_cache_is_not_installed(home, write, installer_on):
    write("uv/CACHEDIR.TAG", "")
    installer = installer_on()
    cached = replace(installer, launch=replace(installer.launch, python=str(home / "uv/archive-v0/x/bin/python")))
    with pytest.raises(Failure, match="uv tool install"):
        cached.install(host_named("cursor"))


def test_the_survey_tells_each_state(write, install, installer_on):
    install("cursor")
    install("kiro", sandbox="maximo")
    write(".gemini/settings.json", "{")
    write(".claude.json", "{}")
    states = {status.host.id: status.state for status in installer_on().survey() if status.state != "not found"}
    assert states == {"claude-code": "found", "cursor": "installed", "kiro": "needs update", "gemini-cli": "problem"}


def test_a_settings_other_name_is_respected(home, write, install):
    write(CURSOR, json.dumps({"mcpServers": {"permitwork": {"env": {"TDOMS_MCP_DATA_DIR": "/elsewhere"}}}}))
    install("cursor", MCP_DATA_BASE_DIR="", TDOMS_MCP_PROFILE="full")
    assert entry_in(home)["env"] == {"TDOMS_MCP_DATA_DIR": "/elsewhere", "MCP_PROFILE": "full"}
