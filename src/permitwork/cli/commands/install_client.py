import click

from permitwork.cli.commands.clients import confirm_option, install_into, installer_of
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.hosts.catalogue import host_named


@click.command("install-client")
@click.argument("host_id", metavar="ID")
@confirm_option
@with_settings
def command(invocation: Invocation, host_id: str, confirm: bool) -> None:
    """Add this server and its skills to an agent host. Options such as --read-only go into the entry."""
    host, installer = host_named(host_id), installer_of(invocation)
    if not host.is_on(installer.machine):
        in_wsl = " If it runs in Windows, install Permitwork there." if installer.machine.platform == "wsl" else ""
        click.echo(f"{host.title} was not found here.{in_wsl}\n")
    install_into(installer, [host], confirm)
