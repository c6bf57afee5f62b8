"""The connections that a process holds, each under the server's credential or a caller's own."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from permitwork.core.callers.credentials import CredentialSettings, OwnCredentials, Variables
from permitwork.core.errors import Failure, UnknownName
from permitwork.core.metadata import MetadataCache
from permitwork.core.policy import Policy
from permitwork.core.settings import Settings, Sources, Trust, variables_of
from permitwork.core.system import Connection, Connector, Services, System
from permitwork.core.upstream_pool import UpstreamPool
from permitwork.store.rows import PERSONAL, Plan

if TYPE_CHECKING:
    from permitwork.store.database import Store

_CALLERS_KEPT_WARM = 1000


@dataclass
class _Held:
    """What all the callers of one connection share."""

    system: System
    connection: Connection
    pool: UpstreamPool
    cache: MetadataCache | None = None
    shared: Connector | None = None
    personal: OrderedDict[tuple[tuple[str, str], ...], Connector] = field(default_factory=OrderedDict)


class Connections(Mapping[str, Connection]):
    """By the name of the system."""

    def __init__(
        self,
        systems: Mapping[str, System],
        sources: Sources,
        policy: Policy,
        store: Callable[[], "Store"],
        *,
        sandboxed: bool,
    ) -> None:
        self._sources = sources
        self._settings = sources.load(Settings)
        self._policy = policy
        self._store = store
        self._held: dict[str, _Held] = {}
        for name, system in systems.items():
            address, secret = system.credentials(sources.load(system.settings))
            # A sandbox gets a new port at each start, and is the same system all the same.
            identity = ("sandbox", "built-in sandbox") if sandboxed else ("default", address)
            self._held[name] = _Held(system, Connection(name, *identity, secret), UpstreamPool(self._settings))

    def __getitem__(self, system: str) -> Connection:
        return self._held[system].connection

    def __iter__(self) -> Iterator[str]:
        return iter(self._held)

    def __len__(self) -> int:
        return len(self._held)

    @cached_property
    def own_credentials(self) -> OwnCredentials:
        return OwnCredentials(self._store(), self._settings, self._sources.load(CredentialSettings))

    def holding(self, key: str) -> Connection | None:
        return next((connection for connection in self.values() if connection.key == key), None)

    def system_of(self, key: str) -> str:
        if connection := self.holding(key):
            return connection.system
        remedy = "it is kept: use a server configured for that address, or start a new working set"
        raise Failure("wrong_connection", f"this work belongs to another connection ({key})", remedy)

    def connector(self, system: str, own: Variables | None = None) -> Connector:
        held = self._held[system]
        if own is None:
            held.shared = held.shared or self._connect(held, self._sources, held.connection)
            return held.shared
        key = tuple(sorted(own.items()))
        if key not in held.personal:
            sources = self._sources.overridden(own)
            _, secret = held.system.credentials(sources.load(held.system.settings))
            held.personal[key] = self._connect(held, sources, replace(held.connection, secret=secret, is_personal=True))
            if len(held.personal) > _CALLERS_KEPT_WARM:
                held.personal.popitem(last=False)
        held.personal.move_to_end(key)
        return held.personal[key]

    def personal_variables(self, system: str) -> list[str]:
        """The settings that make up a credential for the system."""
        if system not in self._held:
            raise UnknownName("unknown_system", "this server does not serve", system, self, "check its settings")
        fields = self._held[system].system.settings.model_fields.values()
        return [variables_of(field)[0] for field in fields if Trust.PERSONAL in field.metadata]

    async def store_own(self, caller: str, system: str, given: Mapping[str, str]) -> None:
        """What is not given is blank, so that no part of the server's credential mixes with the caller's."""
        own = {variable: given.get(variable, "").strip() for variable in self.personal_variables(system)}
        if not any(own.values()):
            raise Failure("no_credential", "nothing was given", f"give {' and '.join(own) or 'another system'}")
        self._sources.overridden(own).load(self._held[system].system.settings)
        await self.own_credentials.put(caller, self[system].key, own)

    async def connector_for(self, plan: Plan) -> Connector:
        """Under the requester's own credential if the plan was made under that. The runner checks that it still is."""
        own = await self.own_credentials.of(plan.caller) if plan.credential.startswith(PERSONAL) else {}
        return self.connector(self.system_of(plan.connection), own.get(plan.connection))

    def _connect(self, held: _Held, sources: Sources, connection: Connection) -> Connector:
        held.cache = held.cache or MetadataCache(self._store(), connection.key)
        services = Services(connection, self._settings, self._policy, held.cache, sources, held.pool)
        return held.system.connect(sources.load(held.system.settings), services)

    async def close(self) -> None:
        for held in self._held.values():
            for connector in filter(None, (held.shared, *held.personal.values())):
                await connector.close()
            await held.pool.close()
