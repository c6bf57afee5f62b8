"""Callers' own credentials for a system, so that its security and history apply to the real person."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, SecretStr

from permitwork.core.errors import Failure
from permitwork.core.settings import Settings, SettingsGroup, Trust, setting
from permitwork.store.rows import Credential

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction
    from permitwork.store.vault import Vault

Variables = Mapping[str, str]  # Values for a system's settings, by the names of their variables.

MasterKey = Annotated[SecretStr, Field(min_length=16)]


class CredentialSettings(SettingsGroup):
    master_key: Annotated[
        MasterKey | None,
        setting(
            "MCP_MASTER_KEY",
            "Encrypts stored credentials. Default: a key file in the data folder",
            "TDOMS_MCP_MASTER_KEY",
        ),
        Trust.SECRET,
    ] = None
    previous_master_key: Annotated[
        MasterKey | None, setting("MCP_PREVIOUS_MASTER_KEY", "Still decrypts, during a change of key"), Trust.SECRET
    ] = None
    require_own: Annotated[
        bool, setting("MCP_REQUIRE_OWN_CREDENTIAL", "Refuse HTTP callers who have no credential of their own")
    ] = False


def vault_of(settings: Settings, keys: CredentialSettings) -> "Vault":
    from permitwork.store.vault import Vault

    current, previous = (key.get_secret_value() if key else None for key in (keys.master_key, keys.previous_master_key))
    return Vault(settings.data_dir / "data" / "local.key", current, previous)


def wrong_key(what: str) -> Failure:
    remedy = (
        "nothing was changed: set MCP_MASTER_KEY to the key that it was stored under, or remove it and add it again"
    )
    return Failure("wrong_master_key", f"{what} cannot be decrypted", remedy)


class OwnCredentials:
    def __init__(self, store: "Store", settings: Settings, keys: CredentialSettings) -> None:
        self._store = store
        self._settings = settings
        self._keys = keys

    @cached_property
    def _vault(self) -> "Vault":
        return vault_of(self._settings, self._keys)

    async def of(self, caller: str) -> dict[str, Variables]:
        """By the key of the connection."""
        stored = await self._store.read(lambda tx: tx.credentials.listed(caller))
        return {one.connection: self._opened(one) for one in stored}

    async def listed(self, caller: str | None = None) -> list[Credential]:
        return await self._store.read(lambda tx: tx.credentials.listed(caller))

    async def put(self, caller: str, connection_key: str, variables: Variables) -> None:
        credential = self._sealed(caller, connection_key, variables)
        await self._store.write(lambda tx: tx.credentials.put(credential))

    async def remove(self, caller: str, connection_key: str | None = None) -> int:
        return await self._store.write(lambda tx: tx.credentials.remove(caller, connection_key))

    async def rekey(self) -> int:
        """Encrypts every credential under the current key: all of them, or none if one cannot be opened."""

        def rekey(tx: "Transaction") -> int:
            stored = tx.credentials.listed()
            for one in stored:
                tx.credentials.put(self._sealed(one.caller, one.connection, self._opened(one)))
            return len(stored)

        return await self._store.write(rekey)

    def _sealed(self, caller: str, connection: str, variables: Variables) -> Credential:
        return Credential(caller, connection, self._vault.seal(json.dumps(dict(variables)), f"{caller} {connection}"))

    def _opened(self, credential: Credential) -> Variables:
        # The owner and the address are sealed in, so a row copied to another caller or host does not open.
        text = self._vault.open(credential.sealed, f"{credential.caller} {credential.connection}")
        if text is None:
            raise wrong_key(f"the credential of {credential.caller}")
        variables: Variables = json.loads(text)
        return variables
