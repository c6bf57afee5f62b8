import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings


@click.command("smoke")
@with_settings
def command(invocation: Invocation) -> None:
    """Check the settings, the policy and the stored secrets, without connecting to anything."""
    with invocation.runtime() as runtime:
        for connection in runtime.connections:
            click.echo(f"{connection.system}  {connection.title}  {connection.address}")
        click.echo(f"The configuration is valid, and offers {len(runtime.tools)} tools. `permitwork doctor` connects.")
