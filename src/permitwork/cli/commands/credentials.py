import asyncio

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.cli.people import read_secret
from permitwork.core.callers.accounts import CLIENT
from permitwork.core.callers.credentials import CredentialSettings, OwnCredentials
from permitwork.core.errors import Failure


@click.group("credentials")
def command() -> None:
    """Manage callers' own credentials for a system. CALLER is a client's id, or oidc:SUBJECT."""


@command.command("set")
@click.argument("caller")
@click.option("--system", help="Needed if several are configured.")
@with_settings
def set_(invocation: Invocation, caller: str, system: str | None) -> None:
    """Store a credential. Its parts are asked for, or read from standard input, a line each."""
    caller = _full_name(caller)
    with invocation.runtime() as runtime:
        if caller.startswith(CLIENT) and not asyncio.run(runtime.store.read(lambda tx: tx.accounts.get(caller))):
            raise Failure("account_not_found", f"there is no {caller}", "`permitwork oauth list` shows the clients")
        if system is None and len(runtime.systems) > 1:
            raise click.UsageError(f"say which with --system: {', '.join(runtime.systems)}")
        connection = runtime.connections[system or next(iter(runtime.systems))]
        given = {variable: read_secret(variable) for variable in runtime.connections.personal_variables(connection)}
        asyncio.run(runtime.connections.store_own(caller, connection, given))
    click.echo(f"Stored the {connection.system} credential of {caller}.")


@command.command("list")
@with_settings
def list_(invocation: Invocation) -> None:
    """List who has one. Secrets are never shown."""
    stored = asyncio.run(own_credentials(invocation).listed())
    click.echo("\n".join(f"{one.caller}  {one.connection}" for one in stored) or "None.")


@command.command("remove")
@click.argument("caller")
@with_settings
def remove(invocation: Invocation, caller: str) -> None:
    """Remove a caller's credentials."""
    click.echo(f"Removed {asyncio.run(own_credentials(invocation).remove(_full_name(caller)))}.")


def _full_name(caller: str) -> str:
    return caller if ":" in caller else CLIENT + caller


def own_credentials(invocation: Invocation) -> OwnCredentials:
    return OwnCredentials(invocation.store(), invocation.settings(), invocation.sources().load(CredentialSettings))
