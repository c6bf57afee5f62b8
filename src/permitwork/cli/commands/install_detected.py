import click

from permitwork.cli.commands.clients import confirm_option, install_into, installer_of
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.errors import Failure
from permitwork.hosts.catalogue import HOSTS


@click.command("install-detected")
@confirm_option
@with_settings
def command(invocation: Invocation, confirm: bool) -> None:
    """Add this server and its skills to every agent host that is found."""
    installer = installer_of(invocation)
    found = [host for host in HOSTS if host.is_on(installer.machine)]
    if not found:
        raise Failure("no_host", "no agent host was found", "start yours once, or use `permitwork install-client ID`")
    install_into(installer, found, confirm)
