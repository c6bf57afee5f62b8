import asyncio
import json
from collections.abc import Sequence
from pathlib import Path

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.cli.people import print_accounts, role_option, scope_option
from permitwork.core.callers.accounts import CLIENT, Accounts
from permitwork.core.files.private import write_privately
from permitwork.server.http.settings import OAuthSettings

USUAL_SCOPES = ("read", "write")


@click.group("oauth")
def command() -> None:
    """Manage the machine clients that may use the HTTP server."""


@command.command("add")
@click.argument("name", default="agent")
@scope_option(USUAL_SCOPES)
@role_option
@click.option("--for", "acts_for", metavar="CALLER", help="Whose agent it is, such as account:NAME or oidc:SUBJECT.")
@with_settings
def add(invocation: Invocation, name: str, scopes: list[str], roles: list[str], acts_for: str | None) -> None:
    """Make a client, and show its secret once."""
    add_client(invocation, name, scopes, roles, acts_for)


@command.command("list")
@with_settings
def list_(invocation: Invocation) -> None:
    """List the clients."""
    print_accounts(invocation, CLIENT)


@command.command("remove")
@click.argument("client_id")
@with_settings
def remove(invocation: Invocation, client_id: str) -> None:
    """Remove a client. Its tokens stop working at once."""
    remove_client(invocation, client_id)


def add_client(
    invocation: Invocation, name: str, scopes: Sequence[str], roles: Sequence[str] = (), acts_for: str | None = None
) -> None:
    if acts_for and not acts_for.startswith(("account:", "oidc:")):
        raise click.BadParameter("write it as account:NAME or oidc:SUBJECT", param_hint="--for")
    client_id, secret = asyncio.run(Accounts(invocation.store()).add_client(name, scopes, roles, acts_for))
    click.echo(f"client_id: {client_id}\nclient_secret: {secret}\nscopes: {' '.join(scopes)}")
    click.echo("The secret cannot be shown again.", err=True)
    if folder := invocation.sources().load(OAuthSettings).creds_dir:
        _save(folder / "oauth-credentials.json", json.dumps({"client_id": client_id, "client_secret": secret}))


def remove_client(invocation: Invocation, client_id: str) -> None:
    asyncio.run(Accounts(invocation.store()).remove(CLIENT + client_id.removeprefix(CLIENT)))
    click.echo(f"Removed {client_id}.")


def _save(path: Path, text: str) -> None:
    try:
        write_privately(path, text)
    except OSError as error:
        raise click.ClickException(f"the client was made, but {path} cannot be written ({error.strerror})") from None
