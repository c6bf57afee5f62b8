"""The `permitwork` command. Commands parse, call and print; they import MCP and the store only when they need them."""

import click

from permitwork.cli.approvals import approve, plans, reject
from permitwork.cli.demo import demo
from permitwork.cli.options import Invocation, Main, with_settings
from permitwork.cli.sandboxes import sandbox
from permitwork.cli.serving import call, mcp, serve, tools


@click.group(cls=Main, invoke_without_command=True, commands=[mcp, demo, tools, call, plans, approve, reject, sandbox])
@click.version_option(package_name="permitwork")
@with_settings
def main(invocation: Invocation) -> None:
    """Lets AI agents change systems of record, with a person approving each exact diff.

    With no command, serves MCP on standard input and output. The options may also follow a command.
    """
    if click.get_current_context().invoked_subcommand is None:
        serve(invocation)
