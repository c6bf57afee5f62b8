"""Puts a process together from its settings: systems, tools, store and connectors."""

import getpass
import logging
import secrets
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import ValidationError

from permitwork.core.call import Call, Interruption
from permitwork.core.errors import Failure, UnknownName, list_problems
from permitwork.core.metadata import MetadataCache, fetched_since
from permitwork.core.plans.worker import Worker
from permitwork.core.policy import Policy, load_policy
from permitwork.core.results import Result
from permitwork.core.settings import Settings, Sources
from permitwork.core.system import Connection, Connector, Services, System
from permitwork.core.tools.definition import Tool
from permitwork.core.tools.selection import select_tools
from permitwork.store.errors import StoreError

if TYPE_CHECKING:
    from permitwork.store.database import Store

log = logging.getLogger(__name__)


class ApprovalPages(Protocol):
    async def link(self, plan_id: str) -> str | None:
        """Makes sure that the plan's page is served, and gives an address that cannot approve by itself."""

    async def open(self, plan_id: str) -> bool:
        """Shows the plan in the person's browser, signed in. False where there is no browser."""


def local_user() -> str:
    return getpass.getuser()


def open_store(settings: Settings) -> "Store":
    from permitwork.store.database import Store  # Slow to import, and not needed to list tools.

    return Store(settings.data_dir / "data" / "permitwork.db")


class Runtime:
    def __init__(self, sources: Sources, installed: Sequence[System], sandbox: str | None = None) -> None:
        """With `sandbox`, only that system is served, under an identity that does not depend on its port."""
        self.settings = sources.load(Settings)
        self.policy = _checked_policy(sources, self.settings, installed)
        self.systems = {
            system.name: system
            for system in installed
            if sources.mentions(system.settings)
            and sandbox in (None, system.name)
            and (self.policy.systems is None or system.name in self.policy.systems)
        }
        if not self.systems:
            remedy = "set MAXIMO_URL and MAXIMO_API_KEY, or try --sandbox"
            raise Failure("not_configured", "no system is both configured and allowed by policy", remedy)
        self._system_settings = {name: sources.load(system.settings) for name, system in self.systems.items()}
        self.connections = {name: self._connection(name, sandbox is not None) for name in self.systems}
        self.tools = select_tools((tool for system in self.systems.values() for tool in system.tools), self.settings)
        self.resources = [
            resource
            for system in self.systems.values()
            for resource in system.resources
            if resource.tool.name in self.tools
        ]
        self.worker = Worker(self)
        self.pages: ApprovalPages | None = None
        self._connectors: dict[str, Connector] = {}

    def _connection(self, system: str, sandboxed: bool) -> Connection:
        address, secret = self.systems[system].credentials(self._system_settings[system])
        if sandboxed:
            return Connection(system, "sandbox", "built-in sandbox", secret)
        return Connection(system, "default", address, secret)

    @cached_property
    def store(self) -> "Store":
        return open_store(self.settings)

    def connector(self, system: str) -> Connector:
        if system not in self._connectors:
            connection = self.connections[system]
            services = Services(connection, self.settings, self.policy, MetadataCache(self.store, connection.key))
            self._connectors[system] = self.systems[system].connect(self._system_settings[system], services)
        return self._connectors[system]

    def holds(self, connection_key: str) -> Connection | None:
        return next((held for held in self.connections.values() if held.key == connection_key), None)

    def connector_for(self, connection_key: str) -> Connector:
        if connection := self.holds(connection_key):
            return self.connector(connection.system)
        remedy = "it is kept: use a server configured for that address, or start a new working set"
        raise Failure("wrong_connection", f"this work belongs to another connection ({connection_key})", remedy)

    async def call(self, call: Call, name: str, arguments: Mapping[str, Any]) -> Result:
        """Raises nothing but a Failure that is safe to show, or an Interruption."""
        try:
            return await self._call(call, self._tool(name), arguments)
        except (Failure, Interruption):
            raise
        except StoreError as error:
            raise Failure("store_unavailable", str(error), "check MCP_DATA_BASE_DIR and its disk") from None
        except Exception as error:
            incident = secrets.token_hex(4)
            log.exception("%s failed (incident %s)", name, incident)
            remedy = f"staged work is kept; the server's log has incident {incident}"
            raise Failure("internal_error", f"{name} met an unexpected {type(error).__name__}", remedy) from None

    def _tool(self, name: str) -> Tool:
        if name not in self.tools:
            raise UnknownName("unknown_tool", "this server offers no tool", name, self.tools, "list the tools")
        return self.tools[name]

    async def _call(self, call: Call, tool: Tool, arguments: Mapping[str, Any]) -> Result:
        try:
            args = tool.arguments.model_validate(arguments)
        except ValidationError as error:
            names = ", ".join(str(field.alias) for field in tool.arguments.model_fields.values())
            raise Failure("bad_arguments", list_problems(error), f"{tool.name} takes {names}") from None
        started = time.time()
        try:
            return await tool.handler(call, args)
        except UnknownName:
            # The name may be newer than our metadata. Handlers check names before they change anything.
            with fetched_since(started):
                return await tool.handler(call, args)

    async def close(self) -> None:
        """Lets running commits finish first."""
        await self.worker.stop()
        for connector in self._connectors.values():
            await connector.close()
        if "store" in vars(self):
            self.store.close()


def _checked_policy(sources: Sources, settings: Settings, installed: Sequence[System]) -> Policy:
    sources.check_dotenv([Settings, *(system.settings for system in installed)])
    policy = load_policy(settings.policy_file)
    if policy.approve and sources.comes_from_dotenv("MCP_POLICY_FILE"):
        problem = ".env cannot name a policy that has approval rules"
        raise Failure("untrusted_setting", problem, "set MCP_POLICY_FILE in the environment, or use --policy")
    known = [system.name for system in installed]
    named = {"systems": policy.systems or (), "approve.system": [rule.system for rule in policy.approve]}
    for key, names in named.items():
        for name in set(names) - set(known):
            raise UnknownName("bad_policy", f"{key} names the unknown system", name, known, "remove it")
    return policy
