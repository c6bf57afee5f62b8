"""Puts a process together from its settings: systems, tools, store and connectors."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, cast, get_args

from pydantic import ValidationError
from pydantic_core import to_json

from permitwork.core.call import Call, Interruption
from permitwork.core.callers.credentials import CredentialSettings
from permitwork.core.callers.grants import Grants, require_scope
from permitwork.core.connections.choosing import chosen_connection
from permitwork.core.connections.configured import configured_connections
from permitwork.core.connections.held import Connections, using
from permitwork.core.connections.stored import StoredConnections
from permitwork.core.diagnostics.logs import logged_call
from permitwork.core.errors import Failure, Outdated, UnknownName, list_problems
from permitwork.core.features import CORE_BACKGROUND, CORE_SETTINGS, CORE_TOOLS
from permitwork.core.local import open_store
from permitwork.core.metadata import fetched_since
from permitwork.core.plans.worker import Worker
from permitwork.core.policy import Policy, load_policy
from permitwork.core.results import Format, Result, results_as
from permitwork.core.settings import Settings, SettingsGroup, Sources
from permitwork.core.system import Connection, Connector, NextSteps, System
from permitwork.core.tools.definition import Tool
from permitwork.core.tools.selection import select_tools
from permitwork.core.tools.site import LOOK_SECONDS, SiteTools, keep_site_tools_listed
from permitwork.store.errors import StoreError

if TYPE_CHECKING:
    from permitwork.store.database import Store

log = logging.getLogger(__name__)

_QUIET_START_SECONDS = 0.5  # The host is waiting for the tool list.


class ApprovalPages(Protocol):
    async def link(self, plan_id: str) -> str | None:
        """Makes sure that the plan's page is served, and gives an address that cannot approve by itself."""

    async def open(self, plan_id: str) -> bool:
        """Shows the plan in the person's browser, signed in. False where there is no browser."""

    async def close(self) -> None: ...


class Runtime:
    def __init__(self, sources: Sources, installed: Sequence[System], sandbox: str | None = None) -> None:
        self.sources, self.installed = sources, installed
        self.load = sources.load
        self.settings = sources.load(Settings)
        self.policy = _checked_policy(sources, self.settings, installed)
        configured = configured_connections(sources, installed, self.policy, sandbox)
        self.systems = {one.system.name: one.system for one in configured}
        unused = [system.settings for system in self.systems.values() if not sources.mentions(system.settings)]
        self.settings_groups = [one for one in settings_groups([*self.systems.values()]) if one not in unused]
        for group in self.settings_groups:
            sources.load(group)  # A bad setting stops the start, rather than a later call.
        self.connections = Connections(configured, sources, self.policy, lambda: self.store)
        self.worker = Worker(self)
        self.pages: ApprovalPages | None = None
        self.started_at = time.time()
        self.transport: str | None = None  # Named by whatever serves this runtime.

        self._background: list[asyncio.Task[None]] = []
        offered = [*(tool for system in self.systems.values() for tool in system.tools), *CORE_TOOLS]
        self.tools = select_tools((tool for tool in offered if tool.toolset.offered(self)), self.settings)
        self.site_tools = SiteTools(self)
        self.resources = [resource for system in self.systems.values() for resource in system.resources]
        self.prompts = {prompt.name: prompt for system in self.systems.values() for prompt in system.prompts}

    async def prepare(self) -> None:
        """Does what must be done before serving."""
        for system, _ in self.each_connection():
            if system.prepare:
                await system.prepare(self)

    def each_connection(self) -> Iterator[tuple[System, Connection]]:
        """Each is the one in use until the next is taken."""
        for connection in self.connections:
            with using(connection.name):
                yield self.systems[connection.system], connection

    def start(self) -> None:
        """Starts the work that a serving process does between calls."""
        self.worker.watch()
        jobs = (*CORE_BACKGROUND, keep_site_tools_listed)
        self._background = [asyncio.create_task(self._run_in_background(job)) for job in jobs]
        for system, _ in self.each_connection():
            self._background += [asyncio.create_task(self._run_in_background(job)) for job in system.background]

    async def _run_in_background(self, job: Callable[["Runtime"], Awaitable[None]]) -> None:
        await asyncio.sleep(_QUIET_START_SECONDS)
        try:
            await job(self)
        except Exception:
            log.exception("the background job %s stopped", job.__name__)

    @cached_property
    def store(self) -> "Store":
        return open_store(self.settings)

    def connector(self, system: str) -> Connector:
        """Under the server's credential, for work that no caller asked for. A tool uses `Call.connector`."""
        return self.connections.connector(self.connections[system].key)

    def next_steps(self, system: str) -> NextSteps:
        return self.systems[system].next_steps if system in self.systems else NextSteps()

    def tools_for(self, grants: Grants) -> dict[str, Tool]:
        return {name: tool for name, tool in self.tools.items() if tool.scope in grants.scopes}

    async def call(self, call: Call, name: str, arguments: Mapping[str, Any]) -> Result:
        with safe_failures(name):
            if name not in self.tools:
                await self.site_tools.load(LOOK_SECONDS)
            tool = self._tool(name, call.grants)
            return await logged_call(call.caller, tool, arguments, self._call(call, tool, arguments))

    def _tool(self, name: str, grants: Grants) -> Tool:
        tool = self.tools.get(name)
        if tool is None:
            raise UnknownName(
                "unknown_tool", "this server offers no tool", name, self.tools_for(grants), "list the tools"
            )
        require_scope(grants, tool.scope, name)
        return tool

    async def _call(self, call: Call, tool: Tool, arguments: Mapping[str, Any]) -> Result:
        """Every tool takes `response_format`. Only those that declare it pay for it in their definition."""
        _check_storable(arguments)
        form = arguments.get("response_format") or "lean"
        if form not in get_args(Format):
            raise Failure("bad_arguments", "response_format is not known", f"use {', '.join(get_args(Format))}")
        if "response_format" not in tool.arguments.model_fields:
            arguments = {name: value for name, value in arguments.items() if name != "response_format"}
        arguments = dict(arguments)
        with results_as(cast("Format", form)), using(await chosen_connection(call, tool, arguments)):
            return await self._handle(call, tool, arguments)

    async def _handle(self, call: Call, tool: Tool, arguments: Mapping[str, Any]) -> Result:
        try:
            args = tool.arguments.model_validate(arguments)
        except ValidationError as error:
            names = ", ".join(str(field.alias) for field in tool.arguments.model_fields.values())
            raise Failure("bad_arguments", list_problems(error), f"{tool.name} takes {names}") from None
        started = time.time()
        try:
            return await tool.handler(call, args)
        except Outdated:
            # Handlers meet this before they change anything.
            with fetched_since(started):
                return await tool.handler(call, args)

    async def close(self) -> None:
        """Lets running commits finish first."""
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, self.worker.stop(), return_exceptions=True)
        if self.pages:
            await self.pages.close()
        await self.connections.close()
        if "store" in vars(self):
            self.store.close()


def _check_storable(arguments: Mapping[str, Any]) -> None:
    try:
        written = to_json(dict(arguments))
    except ValueError:
        problem = "an argument holds half of a surrogate pair, or nests too deeply"
        raise Failure("bad_arguments", problem, "send whole characters and flatter values") from None
    if b"\\u0000" in written.replace(b"\\\\", b""):
        raise Failure("bad_arguments", "an argument holds a NUL character, which no system stores", "remove it")


@contextmanager
def safe_failures(activity: str) -> Iterator[None]:
    """Lets out nothing but an Interruption, or a Failure that is safe to show."""
    try:
        yield
    except (Failure, Interruption):
        raise
    except StoreError as error:
        raise Failure(
            "store_unavailable", str(error), "nothing unjournalled was sent; check the store and try again"
        ) from None
    except Exception as error:
        incident = secrets.token_hex(4)
        log.exception("%s failed (incident %s)", activity, incident)
        remedy = f"staged work is kept; the server's log has incident {incident}"
        raise Failure("internal_error", f"{activity} met an unexpected {type(error).__name__}", remedy) from None


def settings_groups(systems: Sequence[System]) -> list[type[SettingsGroup]]:
    return [
        Settings,
        CredentialSettings,
        *CORE_SETTINGS,
        *(group for one in systems for group in (one.settings, *one.more_settings)),
    ]


def check_dotenv(sources: Sources, installed: Sequence[System], *more: type[SettingsGroup]) -> None:
    groups = [*settings_groups(installed), *more]
    sources.check_dotenv(groups)
    if StoredConnections(sources).listed():  # Their addresses are stored with them, so `.env` cannot redirect those.
        addresses = [system.settings for system in installed]
        sources.check_dotenv([group for group in groups if group not in addresses], "a stored connection")


def _checked_policy(sources: Sources, settings: Settings, installed: Sequence[System]) -> Policy:
    check_dotenv(sources, installed)
    policy = load_policy(settings.policy_file)
    names_scripts = policy.scripts or policy.read_only_scripts
    loosens = policy.approve or names_scripts or policy.programs or policy.raw_where or policy.schema_overrides
    if loosens and sources.comes_from_dotenv("MCP_POLICY_FILE"):
        problem = ".env cannot name a policy that has approval rules or allows scripts, programs or raw queries"
        raise Failure("untrusted_setting", problem, "set MCP_POLICY_FILE in the environment, or use --policy")
    known = [system.name for system in installed]
    named = {"systems": policy.systems or (), "approve.system": [rule.system for rule in policy.approve]}
    named["second_person.system"] = [rule.system for rule in policy.second_person if rule.system]
    for key, names in named.items():
        for name in set(names) - set(known):
            raise UnknownName("bad_policy", f"{key} names the unknown system", name, known, "remove it")
    return policy
