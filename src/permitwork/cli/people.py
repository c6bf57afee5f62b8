"""What the commands for clients and accounts share."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from permitwork.cli.invocation import Invocation
from permitwork.core.callers.accounts import Accounts


def _split(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def scope_option(default: Sequence[str]) -> Callable[[Any], Any]:
    description = "Of read, write, approve and admin; separated by commas."
    return click.option(
        "--scopes", "--scope", multiple=True, default=default, show_default=True, callback=_split, help=description
    )


role_option = click.option("--roles", "--role", multiple=True, callback=_split, help="For policy rules to name.")


def print_accounts(invocation: Invocation, prefix: str) -> None:
    accounts = asyncio.run(Accounts(invocation.store()).listed(prefix))
    for account in accounts:
        extras = {"roles": ",".join(account.roles), "for": account.acts_for}
        said = [f"{label}={value}" for label, value in extras.items() if value]
        click.echo("  ".join([account.caller.removeprefix(prefix), f"scopes={','.join(account.scopes)}", *said]))
    if not accounts:
        click.echo("None.")


def read_secret(label: str, *, confirm: bool = False) -> str:
    """Typed unseen, or one line of standard input. Never an argument, which other users could list."""
    if sys.stdin.isatty():
        return str(click.prompt(label, default="", show_default=False, hide_input=True, confirmation_prompt=confirm))
    return sys.stdin.readline().rstrip("\r\n")
