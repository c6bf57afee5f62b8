"""Serves one agent host over standard input and output."""

from mcp.server.stdio import stdio_server

from permitwork.console.local import LocalConsole
from permitwork.core.runtime import Runtime
from permitwork.server.app import build_server


async def serve_stdio(runtime: Runtime) -> None:
    server = build_server(runtime)
    runtime.pages = LocalConsole(runtime)
    runtime.transport = "stdio"
    try:
        await runtime.prepare()
        runtime.start()
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        await runtime.close()
