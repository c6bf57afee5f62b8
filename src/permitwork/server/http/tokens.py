"""The built-in authorization server's tokens."""

import json
import secrets
import time
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

import jwt

from permitwork.core.callers.accounts import grants_of
from permitwork.core.callers.grants import Identity, Scope
from permitwork.store.rows import Account

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction

ISSUER = "permitwork"
_PURPOSE = "access token"


class Tokens:
    """Each token's id is on record as a hash, so the signing key alone cannot forge one."""

    def __init__(self, store: "Store", key: str, lifetime: int) -> None:
        self._store = store
        self._key = key
        self.lifetime = lifetime

    async def issue(self, client: Account, scopes: Collection[str]) -> str:
        token_id, now = secrets.token_urlsafe(24), int(time.time())
        bearer = json.dumps([client.caller, sorted(scopes)])
        await self._store.write(lambda tx: tx.console_tokens.keep(token_id, _PURPOSE, bearer, self.lifetime))
        claims = {"iss": ISSUER, "aud": ISSUER, "sub": client.caller, "scope": " ".join(scopes), "jti": token_id}
        return jwt.encode(claims | {"iat": now, "exp": now + self.lifetime}, self._key, "HS256")

    async def verify(self, token: str) -> Identity | None:
        try:
            required = {"require": ["exp", "jti"], "verify_iat": False}
            claims = jwt.decode(token, self._key, ["HS256"], required, audience=ISSUER, issuer=ISSUER)  # type: ignore[arg-type]
        except jwt.PyJWTError:
            return None

        def look_up(tx: "Transaction") -> Identity | None:
            bearer = tx.console_tokens.bearer(claims["jti"], _PURPOSE)
            caller, scopes = json.loads(bearer) if bearer else ("", [])
            client = tx.accounts.get(caller)
            if client is None:
                return None
            return Identity(caller, replace(grants_of(client), scopes=frozenset(map(Scope, scopes))))

        return await self._store.read(look_up)
