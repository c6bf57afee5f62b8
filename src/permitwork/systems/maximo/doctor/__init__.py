"""What `permitwork doctor` and `mcp_server_status` say of a Maximo. Both only read."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, cast

from permitwork.core.diagnostics.findings import Finding
from permitwork.store.rows import Json
from permitwork.systems.maximo.copilot.settings import CopilotSettings

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.systems.maximo.connector import Maximo


async def checks(runtime: "Runtime") -> AsyncIterator[Finding]:
    from permitwork.systems.maximo.copilot.readiness import findings
    from permitwork.systems.maximo.doctor.access import examine

    for check in (examine, findings) if runtime.load(CopilotSettings).enabled else (examine,):
        async for finding in check(_servers_own(runtime)):
            yield finding


async def status(runtime: "Runtime") -> Json:
    from permitwork.systems.maximo.metadata.progress import sync_status

    return {"sync": await sync_status(_servers_own(runtime))}


def _servers_own(runtime: "Runtime") -> "Maximo":
    return cast("Maximo", runtime.connector("maximo"))
