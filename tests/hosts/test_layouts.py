"""Every host, on every platform's layout, with awkward files."""

import json
import os
import sys
import tomllib

import pytest

from permitwork.hosts import jsonc
from permitwork.hosts.catalogue import HOSTS
from permitwork.hosts.machine import platform_of
from permitwork.hosts.skills import shipped_skills

PLATFORMS = ["linux", "macos", "windows", "wsl"]
MAC, ROAMING = "Library/Application Support", "AppData/Roaming"
# The key, the skills folder, and the file: on Linux, and where it differs.
EXPECTED = {
    "ibm-bob": ("mcpServers", ".bob/skills", ".bob/settings/mcp.json", {}),
    "codex": ("mcp_servers", ".agents/skills", ".codex/config.toml", {}),
    "claude-code": ("mcpServers", ".claude/skills", ".claude.json", {}),
    "claude-desktop": (
        "mcpServers",
        None,
        ".config/Claude/claude_desktop_config.json",
        {
            "macos": f"{MAC}/Claude/claude_desktop_config.json",
            "windows": f"{ROAMING}/Claude/claude_desktop_config.json",
        },
    ),
    "vscode": (
        "servers",
        ".copilot/skills",
        ".config/Code/User/mcp.json",
        {
            "macos": f"{MAC}/Code/User/mcp.json",
            "windows": f"{ROAMING}/Code/User/mcp.json",
            "wsl": ".vscode-server/data/User/mcp.json",
        },
    ),
    "cursor": ("mcpServers", ".cursor/skills", ".cursor/mcp.json", {}),
    "windsurf": ("mcpServers", ".codeium/windsurf/skills", ".codeium/windsurf/mcp_config.json", {}),
    "kiro": ("mcpServers", ".kiro/skills", ".kiro/settings/mcp.json", {}),
    "gemini-cli": ("mcpServers", ".agents/skills", ".gemini/settings.json", {}),
    "zed": (
        "context_servers",
        ".agents/skills",
        ".config/zed/settings.json",
        {"windows": f"{ROAMING}/Zed/settings.json"},
    ),
    "opencode": ("mcp", ".config/opencode/skills", ".config/opencode/opencode.json", {}),
}
JSONC = r"""// My settings
{
    "theme": "https://example.test/*dark*/", /* KEY: {} */
    "KEY": {
        // The other one
        "other": {"command": "C:\\xampp\\run.exe", "env": {"TOKEN": "theirs"},}, // stays
    },
}
"""
TOML = r"""# My settings
model = "o3" # [KEY.permitwork]

[KEY.other]
command = 'C:\xampp\run.exe' # stays
env = { TOKEN = "theirs" }

# About profiles
[profiles.quick]
model = "mini"
"""


def read(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.read(text)


def expected_entry(host_id, home):
    arguments, environment = ["-P", "-m", "permitwork", "mcp"], {"MCP_DATA_BASE_DIR": str(home / "data")}
    if host_id == "opencode":
        return {"type": "local", "enabled": True, "command": [sys.executable, *arguments], "environment": environment}
    extras = {
        "codex": {"startup_timeout_sec": 20, "tool_timeout_sec": 120},
        "claude-code": {"type": "stdio"},
        "vscode": {"type": "stdio"},
    }
    return {"command": sys.executable, "args": arguments, "env": environment} | extras.get(host_id, {})


@pytest.mark.parametrize("platform", PLATFORMS)
def test_where_each_host_keeps_its_entry_and_skills(platform, home, installer_on):
    installer = installer_on(platform)
    for host in HOSTS:
        _, skills, usual, elsewhere = EXPECTED[host.id]
        skill_files = [home / skills / name / "SKILL.md" for name in shipped_skills() if skills]
        paths = [change.path for change in installer.install(host).changes]
        assert paths == [home / elsewhere.get(platform, usual), *skill_files]


@pytest.mark.parametrize("host_id", [host.id for host in HOSTS])
def test_awkward_files(host_id, home, write, install, uninstall):
    key, skills, name, _ = EXPECTED[host_id]
    path, entry = home / name, expected_entry(host_id, home)

    install(host_id)
    assert read(path) == {key: {"permitwork": entry}}
    assert host_id == "codex" or json.loads(path.read_bytes())
    installed_skills = {skill.parent for skill in home.rglob("SKILL.md")}
    assert installed_skills == {home / skills / name for name in shipped_skills() if skills}

    write(name, "")
    install(host_id)
    assert read(path) == {key: {"permitwork": entry}}

    commented = (TOML if host_id == "codex" else JSONC).replace("KEY", key)
    for is_link, text in [(False, commented), (True, "\ufeff" + commented.replace("\n", "\r\n"))]:
        real = write(f"dot files/host{path.suffix}" if is_link else name, text)
        if is_link:
            path.unlink()
            path.symlink_to(real)
        wanted = read(real)
        wanted[key]["permitwork"] = entry

        install(host_id)
        assert read(real) == wanted
        assert path.is_symlink() == is_link
        assert real.read_bytes().count(b"\r\n") == (real.read_bytes().count(b"\n") if is_link else 0)
        assert not install(host_id).changes

        uninstall(host_id)
        assert real.read_bytes() == text.encode()
        assert not list(home.rglob("SKILL.md"))
        assert not uninstall(host_id).changes


@pytest.mark.parametrize(
    ("host_id", "platform", "variable", "name"),
    [
        ("codex", "linux", "CODEX_HOME", "config.toml"),
        ("claude-code", "macos", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("gemini-cli", "linux", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("zed", "linux", "XDG_CONFIG_HOME", "zed/settings.json"),
        ("vscode", "windows", "APPDATA", "Code/User/mcp.json"),
    ],
)
def test_a_variable_moves_the_file(host_id, platform, variable, name, home, install):
    assert install(host_id, platform, **{variable: str(home / "moved")}).changes[0].path == home / "moved" / name


def test_the_store_build_of_claude_keeps_the_servers_of_the_classic_one(home, write, install):
    package = home / "AppData/Local/Packages/Claude_pzs8sxrjxfjjc"
    package.mkdir(parents=True)
    classic = write(f"{ROAMING}/Claude/claude_desktop_config.json", '{"mcpServers": {"other": {"command": "x"}}}')
    install("claude-desktop", "windows")
    for file in (classic, package / "LocalCache/Roaming/Claude/claude_desktop_config.json"):
        assert list(read(file)["mcpServers"]) == ["other", "permitwork"]


def test_bobs_new_file_starts_with_the_servers_of_his_earlier_ones(home, write, install, uninstall):
    older = write(".bob/settings/mcp_settings.json", '{"mcpServers": {"a": {"command": "newer"}}}')
    write(".bob/mcp.json", '{"mcpServers": {"a": {"command": "oldest"}, "b": {"command": "b"}}}')
    install("ibm-bob")
    assert "permitwork" in read(older)["mcpServers"]
    uninstall("ibm-bob")
    assert read(home / ".bob/settings/mcp.json") == {"mcpServers": {"a": {"command": "newer"}, "b": {"command": "b"}}}
    assert "permitwork" not in read(older)["mcpServers"]


def test_opencodes_commented_file_is_used_if_it_is_there(home, write, install):
    commented = write(".config/opencode/opencode.jsonc", "// Mine")
    install("opencode")
    assert commented.read_text().startswith("// Mine\n{")
    assert not commented.with_suffix(".json").exists()


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { other = { command = "x" } } # kept\n',
        'mcp_servers.other.command = "x" # kept\n',
        '[mcp_servers]\nother = { command = "x" } # kept\npermitwork = { command = "old" }\n',
        '[mcp_servers.permitwork]\ncommand = "old"\nargs = [\n  "mcp",\n]\n\n[mcp_servers.permitwork.env]\nA = "b"\n'
        '\n# kept\n[mcp_servers.other]\ncommand = "x"',
        '[mcp_servers.other]\ncommand = "x"\n[a]\n[mcp_servers."permitwork"]\ncommand = "old"\n# kept\n[b]\n',
    ],
)
def test_other_ways_to_write_toml(text, write, install, uninstall):
    path = write(".codex/config.toml", text)
    install("codex")
    assert read(path)["mcp_servers"]["permitwork"]["command"] == sys.executable
    uninstall("codex")
    assert read(path)["mcp_servers"] == {"other": {"command": "x"}}
    assert "# kept" in path.read_text()


def test_hosts_are_found_by_their_folder_or_program(home, write, installer_on):
    write(".kiro/argv.json", "{}")
    write(".agents/skills/theirs/SKILL.md", "")
    write("bin/codex", "").chmod(0o755)
    states = {one.host.id: one.state for one in installer_on(PATH=str(home / "bin")).survey()}
    assert [host for host, state in states.items() if state != "not found"] == ["codex", "kiro"]


def test_wsl_does_not_count_the_programs_of_windows(installer_on, monkeypatch):
    searched = []
    monkeypatch.setattr("shutil.which", lambda name, path: searched.append(path))
    installer_on("wsl", PATH=os.pathsep.join(["/usr/bin", "/mnt/c/Program Files/VS Code/bin"])).survey()
    assert set(searched) == {"/usr/bin"}


def test_platforms_are_told_apart():
    named = [("Linux", "6.8.0"), ("Darwin", "24.1.0"), ("Windows", "11"), ("Linux", "5.15.1-microsoft-standard-WSL2")]
    assert [platform_of(*names) for names in named] == PLATFORMS
