"""The connections that a process holds, each under the server's credential or a caller's own."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from permitwork.core.callers.credentials import CredentialSettings, OwnCredentials, Variables
from permitwork.core.connections.configured import Configured
from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.metadata import MetadataCache
from permitwork.core.policy import Policy
from permitwork.core.settings import Settings, Sources, Trust, variables_of
from permitwork.core.system import Connection, Connector, Services, System
from permitwork.core.upstream_pool import UpstreamPool
from permitwork.store.rows import PERSONAL, Plan

if TYPE_CHECKING:
    from permitwork.store.database import Store

_CALLERS_KEPT_WARM = 1000


_chosen: ContextVar[str | None] = ContextVar("chosen_connection", default=None)


@contextmanager
def using(name: str | None) -> Iterator[None]:
    """Within this, and in tasks started within it, a system with several connections means the one of this name."""
    token = _chosen.set(name)
    try:
        yield
    finally:
        _chosen.reset(token)


@dataclass
class _Held:
    """What all the callers of one connection share."""

    system: System
    connection: Connection
    sources: Sources
    pool: UpstreamPool
    cache: MetadataCache | None = None
    shared: Connector | None = None
    personal: OrderedDict[tuple[tuple[str, str], ...], Connector] = field(default_factory=OrderedDict)


class Connections:
    def __init__(
        self, configured: Sequence[Configured], sources: Sources, policy: Policy, store: Callable[[], "Store"]
    ) -> None:
        self._sources = sources
        self._settings = sources.load(Settings)
        self._policy = policy
        self._store = store
        self._held = {one.connection.key: _Held(*one, UpstreamPool(self._settings)) for one in configured}

    def __iter__(self) -> Iterator[Connection]:
        return (held.connection for held in self._held.values())

    def of(self, system: str) -> list[Connection]:
        return [connection for connection in self if connection.system == system]

    def __getitem__(self, system: str) -> Connection:
        """The system's only connection, or else the one in use. With several, none is ever guessed."""
        own = self.of(system)
        return own[0] if len(own) == 1 else self.named(system, _chosen.get())

    def named(self, system: str, name: str | None) -> Connection:
        own = {connection.name: connection for connection in self.of(system)}
        if not own:
            systems = [connection.system for connection in self]
            raise UnknownName("unknown_system", "this server does not serve", system, systems, "check its settings")
        if name not in own:
            problem = f"{system} has no connection {quoted(name, 40)}" if name else f"{system} has several connections"
            choices = ", ".join(connection.title for connection in own.values())
            raise Failure(
                "connection_required", problem, f"choose with connection (--connection in a command): {choices}"
            )
        return own[name]

    @cached_property
    def own_credentials(self) -> OwnCredentials:
        return OwnCredentials(self._store(), self._settings, self._sources.load(CredentialSettings))

    def holding(self, key: str) -> Connection | None:
        return self._held[key].connection if key in self._held else None

    def connector(self, key: str, own: Variables | None = None) -> Connector:
        """Under the server's credential, or a caller's `own`."""
        held = self._held.get(key)
        if held is None:
            remedy = "it is kept: use a server configured for that address, or start a new working set"
            raise Failure("wrong_connection", f"this work belongs to another connection ({key})", remedy)
        if own is None:
            held.shared = held.shared or self._connect(held, held.sources, held.connection)
            return held.shared
        whose = tuple(sorted(own.items()))
        if whose not in held.personal:
            sources = held.sources.overridden(own)
            _, secret = held.system.credentials(sources.load(held.system.settings))
            held.personal[whose] = self._connect(
                held, sources, replace(held.connection, secret=secret, is_personal=True)
            )
            if len(held.personal) > _CALLERS_KEPT_WARM:
                held.personal.popitem(last=False)
        held.personal.move_to_end(whose)
        return held.personal[whose]

    async def connector_for(self, plan: Plan) -> Connector:
        """Under the requester's own credential if the plan was made under that. The runner checks that it still is."""
        own = await self.own_credentials.of(plan.caller) if plan.credential.startswith(PERSONAL) else {}
        return self.connector(plan.connection, own.get(plan.connection))

    def personal_variables(self, connection: Connection) -> list[str]:
        """The settings that make up a credential for it."""
        fields = self._held[connection.key].system.settings.model_fields.values()
        return [variables_of(field)[0] for field in fields if Trust.PERSONAL in field.metadata]

    async def store_own(self, caller: str, connection: Connection, given: Mapping[str, str]) -> None:
        """What is not given is blank, so that no part of the server's credential mixes with the caller's."""
        own = {variable: given.get(variable, "").strip() for variable in self.personal_variables(connection)}
        if not any(own.values()):
            raise Failure("no_credential", "nothing was given", f"give {' and '.join(own) or 'another system'}")
        held = self._held[connection.key]
        held.sources.overridden(own).load(held.system.settings)
        await self.own_credentials.put(caller, connection.key, own)

    def _connect(self, held: _Held, sources: Sources, connection: Connection) -> Connector:
        held.cache = held.cache or MetadataCache(self._store(), connection.key)
        services = Services(connection, self._settings, self._policy, held.cache, sources, held.pool)
        return held.system.connect(sources.load(held.system.settings), services)

    async def close(self) -> None:
        for held in self._held.values():
            for connector in filter(None, (held.shared, *held.personal.values())):
                await connector.close()
            await held.pool.close()
