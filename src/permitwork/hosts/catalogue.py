"""The agent hosts: where each keeps its servers and skills, and in what shape."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from permitwork.core.errors import UnknownName
from permitwork.hosts.machine import Machine


@dataclass(frozen=True)
class Places:
    file: Path
    skills: Path | None
    other_files: tuple[Path, ...] = ()  # Read by other releases or builds of the host.
    folder: Path | None = None  # The host's own, if the file is not directly in it.

    @property
    def files(self) -> list[Path]:
        return [self.file, *filter(Path.exists, self.other_files)]


@dataclass(frozen=True)
class Host:
    id: str
    title: str
    places: Callable[[Machine], Places]
    program: str | None = None
    key: str = "mcpServers"
    extras: Mapping[str, Any] = field(default_factory=dict)  # What a new entry holds besides the command.
    env_key: str = "env"
    command_is_list: bool = False
    reloads: bool = False  # It notices a change without a restart.

    def is_on(self, machine: Machine) -> bool:
        places = self.places(machine)
        folders = {file.parent for file in (places.file, *places.other_files)} - {machine.home}
        has_files = any(path and path.exists() for path in (places.file, places.folder, *folders))
        return has_files or bool(self.program and machine.has_program(self.program))


def _in_home(folder: str, file: str) -> Callable[[Machine], Places]:
    def places(machine: Machine) -> Places:
        own = machine.home / folder
        return Places(own / file, own / "skills", folder=own)

    return places


def _shared_skills(machine: Machine) -> Path:
    return machine.home / ".agents" / "skills"


def _bob(machine: Machine) -> Places:
    bob = machine.home / ".bob"
    older = (bob / "settings" / "mcp_settings.json", bob / "mcp_settings.json", bob / "mcp.json")
    return Places(bob / "settings" / "mcp.json", bob / "skills", older)


def _codex(machine: Machine) -> Places:
    return Places(machine.folder("CODEX_HOME", ".codex") / "config.toml", _shared_skills(machine))


def _claude_code(machine: Machine) -> Places:
    own = machine.folder("CLAUDE_CONFIG_DIR", ".claude")
    return Places(machine.folder("CLAUDE_CONFIG_DIR") / ".claude.json", own / "skills", folder=own)


def _claude_desktop(machine: Machine) -> Places:
    file = Path("Claude", "claude_desktop_config.json")
    if machine.platform == "windows":
        packages = machine.folder("LOCALAPPDATA", "AppData", "Local") / "Packages"
        if store_build := min(packages.glob("Claude_*"), default=None):
            return Places(
                store_build / "LocalCache" / "Roaming" / file, None, (machine.app_config / file,), store_build
            )
    return Places(machine.app_config / file, None)


def _vscode(machine: Machine) -> Places:
    desktop, remote = machine.app_config / "Code", machine.home / ".vscode-server" / "data"
    is_remote = machine.platform == "wsl" or (remote.is_dir() and not desktop.is_dir())
    own = remote if is_remote else desktop
    return Places(own / "User" / "mcp.json", machine.home / ".copilot" / "skills", folder=own)


def _gemini(machine: Machine) -> Places:
    home = machine.folder("GEMINI_CLI_HOME")
    # It reads the shared folder as well as its own, and would find each skill twice.
    return Places(home / ".gemini" / "settings.json", home / ".agents" / "skills")


def _zed(machine: Machine) -> Places:
    by_platform = {"windows": machine.app_config / "Zed", "macos": machine.home / ".config" / "zed"}
    folder = by_platform.get(machine.platform, machine.xdg_config / "zed")
    return Places(folder / "settings.json", _shared_skills(machine))


def _opencode(machine: Machine) -> Places:
    folder = machine.xdg_config / "opencode"
    plain, commented = folder / "opencode.json", folder / "opencode.jsonc"
    if commented.exists():
        return Places(commented, folder / "skills", (plain,))
    return Places(plain, folder / "skills")


_STDIO = {"type": "stdio"}

HOSTS = (
    Host("ibm-bob", "IBM Bob", _bob, "bob", reloads=True),
    Host("codex", "Codex", _codex, "codex", "mcp_servers", {"startup_timeout_sec": 20, "tool_timeout_sec": 120}),
    Host("claude-code", "Claude Code", _claude_code, "claude", extras=_STDIO),
    Host("claude-desktop", "Claude Desktop", _claude_desktop),
    Host("vscode", "VS Code", _vscode, "code", "servers", _STDIO),
    Host("cursor", "Cursor", _in_home(".cursor", "mcp.json"), "cursor"),
    Host("windsurf", "Windsurf", _in_home(".codeium/windsurf", "mcp_config.json"), "windsurf"),
    Host("kiro", "Kiro", _in_home(".kiro", "settings/mcp.json"), "kiro", reloads=True),
    Host("gemini-cli", "Gemini CLI", _gemini, "gemini"),
    Host("zed", "Zed", _zed, "zed", "context_servers"),
    Host(
        "opencode",
        "OpenCode",
        _opencode,
        "opencode",
        "mcp",
        {"type": "local", "enabled": True},
        env_key="environment",
        command_is_list=True,
    ),
)


def host_named(host_id: str) -> Host:
    by_id = {host.id: host for host in HOSTS}
    if host_id not in by_id:
        raise UnknownName("unknown_host", "there is no host", host_id, by_id, f"choose from {', '.join(by_id)}")
    return by_id[host_id]
