"""Works out what installing or uninstalling would change in a host. Nothing is written until `carry_out`."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from permitwork.core.errors import Failure
from permitwork.hosts.catalogue import HOSTS, Host
from permitwork.hosts.config_file import SERVER, ConfigFile, Entry
from permitwork.hosts.entries import entry_diff, entry_for
from permitwork.hosts.file_changes import FileChange, carry_out
from permitwork.hosts.launch import Launch
from permitwork.hosts.machine import Machine
from permitwork.hosts.skills import skill_changes


class State(StrEnum):
    ABSENT = "not found"
    FOUND = "found"
    INSTALLED = "installed"
    DIFFERS = "needs update"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Status:
    host: Host
    file: Path
    state: State
    problem: Failure | None = None


@dataclass(frozen=True)
class Proposal:
    host: Host
    changes: Sequence[FileChange]

    @classmethod
    def of(cls, host: Host, changes: Sequence[FileChange]) -> "Proposal":
        by_target = {change.path.resolve(): change for change in reversed(changes)}  # One may link to another.
        return cls(host, [change for change in reversed(by_target.values()) if change.before != change.after])

    @property
    def digest(self) -> str:
        """Of what a person is shown. Hosts rewrite the rest of their files all the time."""
        shown = [(change.verb, change.path, change.shown) for change in self.changes]
        return hashlib.sha256(repr(shown).encode()).hexdigest()

    @property
    def next_step(self) -> str:
        return f"{self.host.title} picks this up by itself." if self.host.reloads else f"Restart {self.host.title}."


@dataclass(frozen=True)
class Installer:
    machine: Machine
    launch: Launch

    def survey(self) -> list[Status]:
        return [self._status(host) for host in HOSTS]

    def install(self, host: Host) -> Proposal:
        self.launch.check_lasts()
        files = self._files(host)
        changes = [self._with_entry(host, files[0], _inherited(files))]
        changes += [self._with_entry(host, file, {}) for file in files[1:]]
        if skills := host.places(self.machine).skills:
            changes += skill_changes(skills, wanted=True)
        return Proposal.of(host, changes)

    def uninstall(self, host: Host) -> Proposal:
        changes = [
            file.without_entry(entry_diff(self.launch, file.entry, None))
            for file in self._files(host)
            if file.entry is not None
        ]
        skills = host.places(self.machine).skills
        if skills and not any(self._uses(other, skills) for other in HOSTS if other is not host):
            changes += skill_changes(skills, wanted=False)
        return Proposal.of(host, changes)

    def carry_out(self, proposal: Proposal) -> Path | None:
        """Gives the folder of the backups, if any file was there before."""
        return carry_out(proposal.changes, self.launch.data_dir / "backups")

    def _files(self, host: Host) -> list[ConfigFile]:
        return [ConfigFile(path, host.key) for path in host.places(self.machine).files]

    def _with_entry(self, host: Host, file: ConfigFile, inherited: dict[str, Entry]) -> FileChange:
        entry = entry_for(host, self.launch, file.entry or inherited.get(SERVER))
        shown = entry_diff(self.launch, file.entry, entry)
        if others := len(inherited.keys() - {SERVER}):
            shown.append(f"+(and the other servers of its earlier file: {others})")
        return file.with_servers({**inherited, SERVER: entry}, shown)

    def _has_entry(self, host: Host) -> bool:
        return any(file.entry is not None for file in self._files(host))

    def _uses(self, host: Host, skills: Path) -> bool:
        theirs = host.places(self.machine).skills
        with suppress(Failure):
            return theirs is not None and theirs.resolve() == skills.resolve() and self._has_entry(host)
        return True  # Its file cannot be read, so it may.

    def _status(self, host: Host) -> Status:
        file = host.places(self.machine).file
        try:
            if self._has_entry(host):
                return Status(host, file, State.DIFFERS if self.install(host).changes else State.INSTALLED)
        except Failure as problem:
            return Status(host, file, State.PROBLEM, problem)
        return Status(host, file, State.FOUND if host.is_on(self.machine) else State.ABSENT)


def _inherited(files: Sequence[ConfigFile]) -> dict[str, Entry]:
    """A new main file would hide the servers in the host's earlier files, so it starts with them."""
    main, *earlier = files
    if main.found is not None:
        return {}
    return {name: entry for file in reversed(earlier) for name, entry in file.servers.items()}
