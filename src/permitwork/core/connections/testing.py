"""Tries a stored connection, with reads only."""

from collections.abc import Sequence

from permitwork.core.diagnostics.doctor import examine_connections
from permitwork.core.diagnostics.findings import Finding
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import System


async def try_connection(sources: Sources, installed: Sequence[System], system: str, name: str) -> list[Finding]:
    runtime = Runtime(sources.overridden({"MCP_CONNECTION": name}), installed)
    try:
        runtime.connections.named(system, name)
        return [finding async for finding in examine_connections(runtime, system)]
    finally:
        await runtime.close()
