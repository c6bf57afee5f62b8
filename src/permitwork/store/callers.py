"""Queries on accounts, callers' own credentials, and the keys that replicas share."""

import secrets

from sqlalchemy import delete, insert, select

from permitwork.store.queries import Queries, as_values, select_as, upsert
from permitwork.store.rows import Account, Credential
from permitwork.store.tables import accounts, credentials, shared_keys


class Accounts(Queries):
    def add(self, account: Account) -> None:
        self._db.execute(insert(accounts), as_values(account))

    def get(self, caller: str) -> Account | None:
        row = self._db.execute(select_as(Account, accounts).where(accounts.c.caller == caller)).first()
        return Account(*row) if row else None

    def starting_with(self, prefix: str) -> list[Account]:
        query = select_as(Account, accounts).where(accounts.c.caller.startswith(prefix)).order_by(accounts.c.caller)
        return [Account(*row) for row in self._db.execute(query)]

    def remove(self, caller: str) -> bool:
        return self._db.execute(delete(accounts).where(accounts.c.caller == caller)).rowcount > 0


class Credentials(Queries):
    def put(self, credential: Credential) -> None:
        self._db.execute(upsert(credentials), as_values(credential))

    def listed(self, caller: str | None = None) -> list[Credential]:
        query = select_as(Credential, credentials).order_by(credentials.c.caller)
        query = query if caller is None else query.where(credentials.c.caller == caller)
        return [Credential(*row) for row in self._db.execute(query)]

    def remove(self, caller: str, connection: str | None = None) -> int:
        statement = delete(credentials).where(credentials.c.caller == caller)
        statement = statement if connection is None else statement.where(credentials.c.connection == connection)
        return self._db.execute(statement).rowcount


class SharedKeys(Queries):
    def get_or_make(self, purpose: str) -> str:
        """Needs a write transaction."""
        key: str | None = self._db.scalar(select(shared_keys.c.key).where(shared_keys.c.purpose == purpose))
        if key is None:
            key = secrets.token_urlsafe(48)
            self._db.execute(insert(shared_keys), {"purpose": purpose, "key": key})
        return key
