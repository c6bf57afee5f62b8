"""The console on the person's own machine. Importing this is cheap: the web libraries load on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from permitwork.core.runtime import Runtime

if TYPE_CHECKING:
    from permitwork.console.local.hosting import Hosting


class LocalConsole:
    """The `ApprovalPages` of a server on stdio."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._opened: set[str] = set()

    @cached_property
    def _hosting(self) -> "Hosting":
        from permitwork.console.local.hosting import Hosting

        return Hosting(self._runtime.store, self._runtime.sources, self._runtime.installed, self._runtime.worker)

    async def link(self, plan_id: str) -> str | None:
        address = await self._hosting.address(plan_id)
        return address and f"{address}/plans/{plan_id}"

    async def open(self, plan_id: str) -> bool:
        if plan_id not in self._opened:
            self._opened.add(plan_id)  # Before the wait, so that simultaneous calls open one tab.
            if not await self._hosting.open_browser(plan_id):
                self._opened.discard(plan_id)
        return plan_id in self._opened

    async def close(self) -> None:
        if "_hosting" in vars(self):
            await self._hosting.close()
