"""Shares one console among the processes of a store: the first to need it serves it, and another takes over."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.types import ASGIApp

from permitwork.console.app import SECTIONS, build_app
from permitwork.console.local import browser
from permitwork.console.local.listener import Listener
from permitwork.console.local.proof import address_of, is_our_console, proof_route
from permitwork.console.local.sign_in import LINK_SECONDS, LocalAccess
from permitwork.console.pages.agents import agents_section
from permitwork.console.pages.connections import connections_section
from permitwork.console.visit import Console, Section
from permitwork.core.audit.retention import open_archive
from permitwork.core.audit.settings import AuditSettings
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.worker import Worker
from permitwork.core.settings import Settings, Sources
from permitwork.core.system import System
from permitwork.store.errors import StoreError
from permitwork.store.rows import Plan, PlanState

if TYPE_CHECKING:
    from permitwork.store.database import Store

log = logging.getLogger(__name__)

_WATCH_SECONDS = 1
_HOLDER = "holder"


class Hosting:
    def __init__(self, store: "Store", sources: Sources, installed: Sequence[System], worker: Worker | None) -> None:
        settings = sources.load(Settings)
        self._local_sections = (connections_section(sources, installed), agents_section(sources, installed))
        self._store = store
        self._desk = Desk(store)
        self._settings = settings
        self._archive = open_archive(sources.load(AuditSettings), settings)
        self._worker = worker
        self._shared: Listener | None = None
        self._spare: Listener | None = None
        self._wants_secret: dict[tuple[str, float], bool] = {}  # For each pause of a plan.
        self._forwarding_pages: list[Path] = []
        self._watching = asyncio.create_task(self._watch())
        self.access = LocalAccess(store)

    async def address(self, plan_id: str | None = None) -> str | None:
        """Of a console that is known to be ours, and can take this plan's decision. None if no port can be had."""
        shared_port = self._settings.ui_port
        try:
            if plan_id and await self._must_serve_here(await self._desk.plan(plan_id)):
                return address_of(self._own_port())
            if self._take_shared_port() or await is_our_console(self._store, shared_port):
                return address_of(shared_port)
            return address_of(self._own_port())
        except OSError as error:
            log.warning("the console cannot be served: %s", error)
            return None

    async def open_browser(self, plan_id: str | None = None) -> bool:
        address = await self.address(plan_id)
        if address is None:
            return False
        link, opened = await self.access.one_time_link(address, plan_id), False
        try:
            page = browser.write_forwarding_page(link, self._settings.data_dir)
            self._forwarding_pages.append(page)
            opened = await asyncio.to_thread(browser.launch, page)
            asyncio.get_running_loop().call_later(LINK_SECONDS if opened else 0, page.unlink, True)
        except OSError as error:
            log.warning("no browser could be opened: %s", error)
        return opened

    async def close(self) -> None:
        self._watching.cancel()
        await asyncio.wait([self._watching])
        await asyncio.gather(*(listener.close() for listener in (self._shared, self._spare) if listener))
        for page in self._forwarding_pages:
            page.unlink(missing_ok=True)

    def _take_shared_port(self) -> Listener | None:
        with suppress(OSError):
            self._shared = self._shared or Listener(self._settings.ui_port, self._app_for)
        return self._shared

    def _own_port(self) -> int:
        if shared := self._take_shared_port():
            return shared.port
        self._spare = self._spare or Listener(0, self._app_for)
        return self._spare.port

    def _app_for(self, port: int) -> ASGIApp:
        sections = (*SECTIONS, *self._local_sections, Section([proof_route(self._store, port)]))
        console = Console(self._store, self.access, sections, self._worker, self._archive, self._find_holder)
        return build_app(console, [address_of(port), f"http://localhost:{port}"])

    async def _watch(self) -> None:
        """Keeps open tabs working when the serving process exits, or when a plan comes to need a password."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            self._take_shared_port()
            with suppress(StoreError, OSError):
                for plan in await self._desk.plans([PlanState.NEEDS_INPUT]):
                    if await self._must_serve_here(plan):
                        await self._announce_as_holder(plan)

    async def _must_serve_here(self, plan: Plan) -> bool:
        """A secret answer must reach the process that will send it, without passing through the store."""
        if plan.state is not PlanState.NEEDS_INPUT or not (self._worker and self._worker.can_run(plan)):
            return False
        pause = (plan.id, plan.expires_at)
        if pause not in self._wants_secret:
            questions = (await self._desk.view(plan.id)).questions
            self._wants_secret[pause] = any(question.secret for question in questions)
        return self._wants_secret[pause]

    async def _announce_as_holder(self, plan: Plan) -> None:
        port, seconds = str(self._own_port()), 5 * _WATCH_SECONDS
        await self._store.note(lambda tx: tx.console_tokens.keep(plan.id, _HOLDER, port, seconds))

    async def _find_holder(self, plan: Plan) -> str | None:
        port = await self._store.read(lambda tx: tx.console_tokens.bearer(plan.id, _HOLDER))
        return address_of(int(port)) if port and await is_our_console(self._store, int(port)) else None
