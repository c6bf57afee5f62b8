"""What `permitwork doctor` and `mcp_server_status` say of a Maximo. Both only read."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, cast

from permitwork.core.diagnostics.findings import Finding
from permitwork.store.rows import Json

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.systems.maximo.connector import Maximo


def checks(runtime: "Runtime") -> AsyncIterator[Finding]:
    from permitwork.systems.maximo.doctor.access import examine

    return examine(_servers_own(runtime))


async def status(runtime: "Runtime") -> Json:
    from permitwork.systems.maximo.metadata.progress import sync_status

    return {"sync": await sync_status(_servers_own(runtime))}


def _servers_own(runtime: "Runtime") -> "Maximo":
    return cast("Maximo", runtime.connector("maximo"))
