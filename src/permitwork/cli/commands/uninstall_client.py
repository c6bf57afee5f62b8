import click

from permitwork.cli.commands.clients import change_hosts, confirm_option, installer_of
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.hosts.catalogue import host_named


@click.command("uninstall-client")
@click.argument("host_ids", metavar="ID...", nargs=-1, required=True)
@confirm_option
@with_settings
def command(invocation: Invocation, host_ids: tuple[str, ...], confirm: bool) -> None:
    """Take this server and its skills out of agent hosts. The data folder stays."""
    installer = installer_of(invocation)
    change_hosts(installer, [host_named(host_id) for host_id in host_ids], installer.uninstall, confirm)
