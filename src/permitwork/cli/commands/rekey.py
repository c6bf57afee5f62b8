import asyncio

import click

from permitwork.cli.commands.credentials import own_credentials
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.connections.stored import StoredConnections


@click.command("rekey")
@with_settings
def command(invocation: Invocation) -> None:
    """Encrypt every stored secret under MCP_MASTER_KEY.

    They are opened with that, with MCP_PREVIOUS_MASTER_KEY or with the data folder's key file.
    """
    connections = StoredConnections(invocation.sources()).rekey()
    credentials = asyncio.run(own_credentials(invocation).rekey())
    click.echo(f"Encrypted anew. Connections: {connections}. Callers' credentials: {credentials}.")
