import asyncio

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.cli.people import print_accounts, read_secret, role_option, scope_option
from permitwork.core.callers.accounts import PERSON, Accounts


@click.group("accounts")
def command() -> None:
    """Manage sign-ins to the HTTP server's console, for sites without a provider."""


@command.command("add")
@click.argument("name")
@scope_option(("approve",))
@role_option
@with_settings
def add(invocation: Invocation, name: str, scopes: list[str], roles: list[str]) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    asyncio.run(Accounts(invocation.store()).add_person(name, read_secret("Password", confirm=True), scopes, roles))
    click.echo(f"Added {PERSON}{name.lower()}.")


@command.command("list")
@with_settings
def list_(invocation: Invocation) -> None:
    """List the accounts."""
    print_accounts(invocation, PERSON)


@command.command("remove")
@click.argument("name")
@with_settings
def remove(invocation: Invocation, name: str) -> None:
    """Remove an account. It is signed out at once."""
    asyncio.run(Accounts(invocation.store()).remove(PERSON + name.lower().removeprefix(PERSON)))
    click.echo(f"Removed {name}.")
