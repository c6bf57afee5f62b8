import asyncio
import sys
import tempfile
from pathlib import Path

import click

from permitwork.cli.sandboxes import SANDBOXES


@click.command("demo")
@click.option("--yes", is_flag=True, help="Play the approver instead of asking.")
def command(yes: bool) -> None:
    """Watch an agent change work orders in a throwaway sandbox, and approve it yourself."""
    from permitwork.server.demo import run_demo

    def approve() -> bool:
        if yes or not sys.stdin.isatty():
            click.echo(f"The demo plays the approver ({'--yes' if yes else 'there is no terminal'}) and accepts.")
            return True
        try:
            return click.confirm("You are the approver. Commit this?")
        except click.Abort:
            return False

    def show(heading: str, text: str) -> None:
        click.secho(f"\n{heading}", bold=True, fg="cyan")
        click.echo(text)

    with tempfile.TemporaryDirectory() as folder, SANDBOXES["maximo"](Path(folder, "maximo.db")) as settings:
        asyncio.run(run_demo(Path(folder), settings, show, approve))
