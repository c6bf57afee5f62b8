import asyncio
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from permitwork.cli.findings import show_finding
from permitwork.cli.installed import SYSTEMS
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.cli.people import read_secret
from permitwork.core.connections.stored import StoredConnections, secret_variables
from permitwork.core.connections.testing import try_connection
from permitwork.core.diagnostics.findings import Verdict
from permitwork.core.settings import variables_of
from permitwork.core.system import PRODUCTION_MARK, System

_REMOTE = {system.name: system for system in SYSTEMS if not system.is_fallback}


def _named(function: Callable[..., None]) -> Any:
    system = click.argument("system", type=click.Choice(list(_REMOTE)), callback=lambda _, __, name: _REMOTE[name])
    return system(click.argument("name")(function))


_values = click.argument("values", nargs=-1, metavar="[VARIABLE=VALUE]...")
_production = click.option("--production/--not-production", default=None, help="Marked in every preview and approval.")


@click.group("connections", invoke_without_command=True)
@with_settings
def command(invocation: Invocation) -> None:
    """Store connections to systems, several for each. With no command, lists them."""
    if click.get_current_context().invoked_subcommand is None:
        _list(invocation)


@command.command("list")
@with_settings
def list_(invocation: Invocation) -> None:
    """List them. Secrets are never shown."""
    _list(invocation)


def _list(invocation: Invocation) -> None:
    stored = StoredConnections(invocation.sources()).listed()
    for one in stored:
        settings = "  ".join(f"{variable}={value}" for variable, value in one.settings.items())
        click.echo(f"{one.system}  {one.name}{PRODUCTION_MARK * one.is_production}  {settings}")
    if not stored:
        click.echo("None. Add one: permitwork connections add maximo test MAXIMO_URL=https://host/maximo")


@command.command("add")
@_named
@_values
@_production
@with_settings
def add(invocation: Invocation, system: System, name: str, values: Sequence[str], production: bool | None) -> None:
    """Add one. Secrets are asked for, or read from standard input, a line each.

    The variables are the system's own, such as MAXIMO_URL=https://host/maximo.
    """
    given, secrets = _given(system, values), secret_variables(system)
    for field in system.settings.model_fields.values():
        variable = variables_of(field)[0]
        if field.is_required() and variable not in (*given, *secrets) and sys.stdin.isatty():
            given[variable] = click.prompt(variable)
    given |= {variable: read_secret(variable) for variable in secrets}
    StoredConnections(invocation.sources()).save(system, name, given, production=production, is_new=True)
    click.echo(f"Added. Try it with `permitwork connections test {system.name} {name}`, then restart the agent's host.")


@command.command("edit")
@_named
@_values
@_production
@click.option("--secret", "new_secret", is_flag=True, help="Ask for the secrets again. A new address needs this.")
@with_settings
def edit(
    invocation: Invocation, system: System, name: str, values: Sequence[str], production: bool | None, new_secret: bool
) -> None:
    """Change one. VARIABLE= with no value removes a setting."""
    given = _given(system, values) | {one: read_secret(one) for one in secret_variables(system) if new_secret}
    StoredConnections(invocation.sources()).save(system, name, given, production=production, is_new=False)
    click.echo("Changed. Running servers use it from their next start.")


@command.command("test")
@_named
@with_settings
def test(invocation: Invocation, system: System, name: str) -> None:
    """Check its address, certificate, credential and grants. Only reads."""
    findings = asyncio.run(try_connection(invocation.sources(), SYSTEMS, system.name, name))
    sys.exit(Verdict.FAIL in [show_finding(finding) for finding in findings])


@command.command("remove")
@_named
@with_settings
def remove(invocation: Invocation, system: System, name: str) -> None:
    """Remove one. Its plans and audit entries are kept."""
    StoredConnections(invocation.sources()).remove(system.name, name)
    click.echo(f"Removed {name}.")


def _given(system: System, values: Sequence[str]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.UsageError("write each setting as VARIABLE=VALUE")
    given = {variable.upper(): value for variable, _, value in (one.partition("=") for one in values)}
    for variable in set(given) & set(secret_variables(system)):
        raise click.UsageError(f"other users can read a command line, so leave {variable} out: it will be asked for")
    return given
