"""Named connections, in a file of the data folder, so that a server can list its tools without opening the store."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict, ValidationError

from permitwork.core.callers.credentials import CredentialSettings, vault_of, wrong_key
from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.files.private import write_privately
from permitwork.core.settings import Settings, Sources, Trust, variables_of, variables_with
from permitwork.core.system import System

if TYPE_CHECKING:
    from permitwork.store.vault import Vault

FROM_ENVIRONMENT = "default"
_RESERVED = (FROM_ENVIRONMENT, "sandbox")
_LOCK_SECONDS = 30


class StoredConnection(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    system: str
    name: str
    is_production: bool
    settings: dict[str, str]  # Those that are not secret, by variable.
    secrets: str = ""  # The others, sealed.

    @property
    def seal_context(self) -> str:
        """Binds the secrets to the address, so that editing the file cannot send them elsewhere."""
        return json.dumps([self.system, self.name, self.settings], sort_keys=True)


class _File(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format: int = 1
    connections: list[StoredConnection] = []


def variables_for(system: System) -> list[str]:
    return [variables_of(field)[0] for field in system.settings.model_fields.values()]


def secret_variables(system: System) -> list[str]:
    return [name for name in variables_for(system) if name in variables_with(Trust.SECRET, [system.settings])]


class StoredConnections:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._settings = sources.load(Settings)
        self._path = self._settings.data_dir / "data" / "connections.json"

    def listed(self) -> list[StoredConnection]:
        try:
            stored = _File.model_validate_json(self._path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, ValidationError):
            stored = None
        if stored is None or stored.format != 1:
            problem = f"{self._path} cannot be read, or was written by a newer Permitwork"
            raise Failure("bad_connections", problem, "it is unchanged: restore it from a backup, or move it aside")
        return stored.connections

    def named(self, system: str, name: str) -> StoredConnection:
        own = {one.name: one for one in self.listed() if one.system == system}
        if name not in own:
            raise UnknownName("unknown_connection", f"{system} has no stored connection", name, own, "list them")
        return own[name]

    def sources_for(self, system: System, stored: StoredConnection) -> Sources:
        return self._sources_with(system, stored.settings | self._secrets(stored, self._vault()))

    def save(
        self, system: System, name: str, given: Mapping[str, str], *, production: bool | None, is_new: bool
    ) -> None:
        """In an edit, what is not given stays, and so does a secret that is given blank."""
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", name) or name in _RESERVED:
            remedy = f"use up to 30 small letters, digits and hyphens, but not {' or '.join(_RESERVED)}"
            raise Failure("bad_name", f"{quoted(name, 40)} cannot name a connection", remedy)
        known = variables_for(system)
        for variable in set(given) - set(known):
            remedy = f"use {', '.join(known)}"
            raise UnknownName("bad_setting", f"{system.name} has no setting", variable, known, remedy)
        with self._editing() as connections:
            vault = self._vault()
            for other in connections:  # Under a wrong key, this would add a secret that the right one cannot open.
                self._secrets(other, vault)
            if is_new and any((one.system, one.name) == (system.name, name) for one in connections):
                remedy = "edit it, or choose another name"
                raise Failure("connection_exists", f"{system.name} has a connection {name}", remedy)
            old = None if is_new else self.named(system.name, name)
            settings, secrets = self._changed(system, old, given, vault)
            self._sources_with(system, settings | secrets).load(system.settings)
            is_production = bool(old and old.is_production) if production is None else production
            new = StoredConnection(system=system.name, name=name, is_production=is_production, settings=settings)
            new.secrets = vault.seal(json.dumps(secrets), new.seal_context)
            connections[:] = [*(one for one in connections if one != old), new]

    def remove(self, system: str, name: str) -> None:
        with self._editing() as connections:
            connections.remove(self.named(system, name))

    def rekey(self) -> int:
        with self._editing() as connections:
            vault = self._vault()
            for one in connections:
                one.secrets = vault.seal(json.dumps(self._secrets(one, vault)), one.seal_context)
            return len(connections)

    def _changed(
        self, system: System, old: StoredConnection | None, given: Mapping[str, str], vault: "Vault"
    ) -> tuple[dict[str, str], dict[str, str]]:
        """The settings and the secrets. No stored secret follows the connection to another address."""
        values = (old.settings if old else {}) | {key: value.strip() for key, value in given.items()}
        secret_keys = secret_variables(system)
        settings = {key: value for key, value in values.items() if value and key not in secret_keys}
        typed = {key: value for key, value in values.items() if value and key in secret_keys}
        if old is None:
            return settings, typed
        steering = variables_with(Trust.WITH_SECRETS, [system.settings])
        if all(settings.get(key) == old.settings.get(key) for key in steering):
            return settings, self._secrets(old, vault) | typed
        if not typed:
            raise Failure("secret_needed", "a stored secret is never sent to another address", "give the secret again")
        return settings, typed

    def _sources_with(self, system: System, values: Mapping[str, str]) -> Sources:
        """Nothing of the environment's own connection to that system mixes in."""
        blank = {name: "" for field in system.settings.model_fields.values() for name in variables_of(field)}
        return self._sources.overridden(blank | dict(values))

    def _vault(self) -> "Vault":
        return vault_of(self._settings, self._sources.load(CredentialSettings))

    def _secrets(self, stored: StoredConnection, vault: "Vault") -> dict[str, str]:
        text = vault.open(stored.secrets, stored.seal_context)
        if text is None:
            raise wrong_key(f"the {stored.system} connection {stored.name}")
        return dict(json.loads(text))

    @contextmanager
    def _editing(self) -> Iterator[list[StoredConnection]]:
        from filelock import FileLock

        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{self._path}.lock", _LOCK_SECONDS, mode=0o600):
                edited = _File(connections=self.listed())
                yield edited.connections
                write_privately(self._path, edited.model_dump_json(indent=1))
        except OSError as error:
            problem = f"{self._path} cannot be written ({error.strerror or 'it is locked'})"
            raise Failure("bad_connections", problem, "nothing was changed; check the folder and try again") from None
