import asyncio

import click

from permitwork.cli.options import Invocation, with_settings


def serve(invocation: Invocation) -> None:
    with invocation.runtime() as runtime:
        from permitwork.server.stdio import serve_stdio

        asyncio.run(serve_stdio(runtime))


@click.command("mcp")
@with_settings
def command(invocation: Invocation) -> None:
    """Serve MCP on standard input and output."""
    serve(invocation)
