"""Machine clients and console accounts. Their secrets are kept only as hashes."""

import asyncio
import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Collection
from typing import TYPE_CHECKING

from permitwork.core.callers.grants import Grants, Scope
from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.store.rows import Account

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction

CLIENT = "client:"
PERSON = "account:"
_SHORTEST_PASSWORD = 12


def grants_of(account: Account) -> Grants:
    scopes, roles = frozenset(map(Scope, account.scopes)), frozenset(account.roles)
    return Grants(scopes, roles, is_machine=account.caller.startswith(CLIENT), acts_for=account.acts_for)


def scopes_named(names: Collection[str]) -> list[Scope]:
    for name in set(names) - set(Scope):
        raise UnknownName("bad_scope", "there is no scope", name, Scope, f"choose from {', '.join(Scope)}")
    return [scope for scope in Scope if scope in names]


class Accounts:
    def __init__(self, store: "Store") -> None:
        self._store = store

    async def add_client(
        self, name: str, scopes: Collection[str], roles: Collection[str] = (), acts_for: str | None = None
    ) -> tuple[str, str]:
        """The client's id and secret. The id is never reused, so a new client inherits nothing from an old one."""
        client_id, secret = f"{_checked(name)}-{secrets.token_hex(4)}", secrets.token_urlsafe(32)
        await self._add(CLIENT + client_id, secret, scopes, roles, acts_for)
        return client_id, secret

    async def add_person(self, name: str, password: str, scopes: Collection[str], roles: Collection[str] = ()) -> None:
        if len(password) < _SHORTEST_PASSWORD:
            raise Failure("weak_password", "the password is too short", f"use {_SHORTEST_PASSWORD} characters or more")
        await self._add(PERSON + _checked(name), password, scopes, roles, None)

    async def _add(
        self, caller: str, secret: str, scopes: Collection[str], roles: Collection[str], acts_for: str | None
    ) -> None:
        salt = secrets.token_hex(16)
        hashed = f"{salt}${_hash(caller, secret, salt)}"
        account = Account(caller, hashed, [*scopes_named(scopes)], sorted(roles), acts_for, time.time())

        def add(tx: "Transaction") -> None:
            if tx.accounts.get(caller):
                raise Failure("account_exists", f"{caller} exists already", "remove it first, or choose another name")
            tx.accounts.add(account)

        await self._store.write(add)

    async def listed(self, prefix: str) -> list[Account]:
        return await self._store.read(lambda tx: tx.accounts.starting_with(prefix))

    async def remove(self, caller: str) -> None:
        """Its tokens and sign-ins stop working at once, since each use looks the account up."""

        def remove(tx: "Transaction") -> None:
            if not tx.accounts.remove(caller):
                named = [account.caller for account in tx.accounts.starting_with(f"{caller}-")]
                remedy = f"give the whole id: {', '.join(named)}" if named else "`list` shows those there are"
                raise Failure("account_not_found", f"there is no {quoted(caller, 80)}", remedy)
            tx.credentials.remove(caller)

        await self._store.write(remove)

    async def authenticate(self, caller: str, secret: str) -> Account | None:
        account = await self._store.read(lambda tx: tx.accounts.get(caller)) if caller.isprintable() else None
        salt, _, expected = (account.secret_hash if account else "$").partition("$")
        # An unknown name takes as long as a wrong secret.
        hashed = await asyncio.to_thread(_hash, caller, secret, salt)
        return account if hmac.compare_digest(hashed, expected) else None


def _hash(caller: str, secret: str, salt: str) -> str:
    if caller.startswith(CLIENT):  # Its secret is random, so there is nothing to guess and no need to be slow.
        return hashlib.sha256(f"{salt}{secret}".encode()).hexdigest()
    return hashlib.scrypt(secret.encode(), salt=salt.encode(), n=2**15, r=8, p=3, maxmem=2**26).hex()


def _checked(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9._@-]{0,62}", name.lower()):
        raise Failure("bad_name", f"{quoted(name, 80)} cannot be a name", "use up to 63 letters, digits and . _ @ -")
    return name.lower()
