"""The `permitwork` command. Commands parse, call and print; they import MCP and the store only when they need them."""

import importlib
import pkgutil

import click

from permitwork.cli import commands
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import offer_flags, with_settings


class _Commands(click.Group):
    """Each module in `commands` defines the command of its name, and is imported only when that is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.rstrip("_").replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, name in zip(pkgutil.iter_modules(commands.__path__), self.list_commands(ctx), strict=True):
            if name == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # In `--sandbox call TOOL` and `call --sandbox TOOL`, what follows the flag is not the name of a sandbox.
        names = self.list_commands(ctx)
        spelt = [
            "--sandbox=maximo" if argument == "--sandbox" and (after in names or "_" in after) else argument
            for argument, after in zip(args, [*args[1:], ""], strict=False)
        ]
        starts_with_command = bool(args) and args[0] in names
        offer_flags(self, [] if starts_with_command else spelt, listed=True)
        return super().parse_args(ctx, spelt)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        subcommands = command.commands if isinstance(command, click.Group) else {}
        for one in filter(None, (command, *map(subcommands.get, rest))):
            offer_flags(one, rest)
        return name, command, rest


@click.group(cls=_Commands, invoke_without_command=True)
@click.version_option(package_name="permitwork")
@with_settings
def main(invocation: Invocation) -> None:
    """Lets AI agents change systems of record, with a person approving each exact diff.

    With no command, serves MCP. The options may also follow a command.
    """
    if click.get_current_context().invoked_subcommand is None:
        from permitwork.cli.commands.mcp import serve

        serve(invocation)
