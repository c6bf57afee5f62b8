import subprocess

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.files.private import harden

_OURS = ("data", "logs", "audit", "sandbox")


@click.command("secure-storage")
@with_settings
def command(invocation: Invocation) -> None:
    """Make Permitwork's folders within the data folder private to this user."""
    folders = [folder for name in _OURS if (folder := invocation.settings().data_dir / name).is_dir()]
    for folder in folders:
        try:
            harden(folder)
        except (OSError, subprocess.CalledProcessError) as error:
            raise click.ClickException(f"{folder} cannot be secured ({error}); run this as its owner") from None
        click.echo(f"Secured {folder}")
    if not folders:
        click.echo("Nothing is stored yet.")
