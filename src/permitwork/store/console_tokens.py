"""Queries on the console's tokens. Only their hashes are kept, so a copy of the store signs nobody in."""

import hashlib
import time

from sqlalchemy import ColumnElement, delete, select

from permitwork.store.queries import Queries, upsert
from permitwork.store.tables import console_tokens

_token = console_tokens.c


class ConsoleTokens(Queries):
    def keep(self, token: str, purpose: str, bearer: str, seconds: float) -> None:
        """`bearer` is whom, or what, the token stands for."""
        now = time.time()
        self._db.execute(delete(console_tokens).where(_token.expires_at < now))
        row = {"hash": _hash(token), "purpose": purpose, "person": bearer, "expires_at": now + seconds}
        self._db.execute(upsert(console_tokens), row)

    def bearer(self, token: str, purpose: str) -> str | None:
        bearer: str | None = self._db.scalar(select(_token.person).where(_valid(token, purpose)))
        return bearer

    def spend(self, token: str, purpose: str) -> str | None:
        """Of several who present one token, only one is told its bearer."""
        bearer: str | None = self._db.scalar(
            delete(console_tokens).where(_valid(token, purpose)).returning(_token.person)
        )
        return bearer

    def revoke_all(self, purpose: str, bearer: str) -> None:
        self._db.execute(delete(console_tokens).where(_token.purpose == purpose, _token.person == bearer))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _valid(token: str, purpose: str) -> ColumnElement[bool]:
    return (_token.hash == _hash(token)) & (_token.purpose == purpose) & (_token.expires_at >= time.time())
