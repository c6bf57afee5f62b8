import asyncio
from contextlib import suppress

import click

from permitwork.cli.commands.oauth import USUAL_SCOPES, add_client, remove_client
from permitwork.cli.copilot import exit_after_one_shot
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.cli.people import print_accounts
from permitwork.core.callers.accounts import CLIENT
from permitwork.server.http.settings import HttpSettings, OAuthSettings


def serve(invocation: Invocation) -> None:
    if _managed_clients(invocation):
        return
    exit_after_one_shot(invocation)
    with invocation.runtime() as runtime:
        if runtime.load(HttpSettings).transport == "stdio":
            from permitwork.server.stdio import serve_stdio

            asyncio.run(serve_stdio(runtime))
        else:
            from permitwork.server.http.app import serve_http

            with suppress(KeyboardInterrupt):
                asyncio.run(serve_http(runtime))


def _managed_clients(invocation: Invocation) -> bool:
    """Does what a one-shot OAuth flag asks, if one is given."""
    asked = invocation.sources().load(OAuthSettings)
    if asked.setup:
        add_client(invocation, "agent", USUAL_SCOPES)
    if asked.delete_client:
        remove_client(invocation, asked.delete_client)
    if asked.list_clients:
        print_accounts(invocation, CLIENT)
    return asked.setup or asked.list_clients or bool(asked.delete_client)


@click.command("mcp")
@with_settings
def command(invocation: Invocation) -> None:
    """Serve MCP, on standard input and output unless --transport says http."""
    serve(invocation)
