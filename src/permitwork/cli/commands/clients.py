"""Lists the agent hosts, and holds what the commands that change them share."""

from collections.abc import Callable, Sequence

import click

from permitwork.cli.installed import SYSTEMS
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.errors import Failure, printable
from permitwork.hosts.catalogue import Host
from permitwork.hosts.installer import Installer, Proposal, State
from permitwork.hosts.launch import Launch
from permitwork.hosts.machine import Machine

_STATE_COLOURS = {State.INSTALLED: "green", State.FOUND: "blue", State.DIFFERS: "yellow", State.PROBLEM: "red"}
_DIFF_COLOURS = {"+": "green", "-": "red"}

confirm_option = click.option("--confirm", is_flag=True, help="Write the change. Without this it is only shown.")


@click.command("clients")
@with_settings
def command(invocation: Invocation) -> None:
    """List the agent hosts, and whether each has this server."""
    for status in installer_of(invocation).survey():
        state = click.style(f"{status.state:<12}", fg=_STATE_COLOURS.get(status.state))
        click.echo(f"{status.host.id:<14}  {state}  {status.file}")
        if status.problem:
            click.echo(f"  {printable(str(status.problem))}")
    click.echo("\nAdd the server with `permitwork install-client ID` or `permitwork install-detected`.")


def installer_of(invocation: Invocation) -> Installer:
    launch = Launch.of(invocation.sources(), SYSTEMS, invocation.sandbox)
    launch.refuse_flags(invocation.flags)
    return Installer(Machine.here(), launch)


def install_into(installer: Installer, hosts: Sequence[Host], confirm: bool) -> None:
    if installer.launch.warning:
        click.echo(f"{installer.launch.warning}\n")
    change_hosts(installer, hosts, installer.install, confirm)


def change_hosts(
    installer: Installer, hosts: Sequence[Host], propose: Callable[[Host], Proposal], confirm: bool
) -> None:
    """A host that fails does not hold up the others."""
    has_failed = has_changes = False
    for host in hosts:
        try:
            proposal = propose(host)
            _show(proposal)
            has_changes |= bool(proposal.changes)
            if confirm and proposal.changes:
                backup = installer.carry_out(proposal)
                click.echo(f"Done. {proposal.next_step}" + (f" Backup: {backup}" if backup else "") + "\n")
        except Failure as failure:
            click.echo(f"{host.title}: {printable(str(failure))}\n", err=True)
            has_failed = True
    if has_changes and not confirm:
        click.echo("\nNothing was written. Add --confirm to do it.")
    if has_failed:
        raise SystemExit(1)


def _show(proposal: Proposal) -> None:
    click.secho(proposal.host.title + ("" if proposal.changes else ": nothing to change."), bold=True)
    for change in proposal.changes:
        click.echo(f"{change.verb} {change.path}")
        for line in change.shown:
            click.secho(f"  {line}", fg=_DIFF_COLOURS.get(line[0]))
