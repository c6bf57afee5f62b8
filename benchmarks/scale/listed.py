"""The commands and console pages that the product has, so that none goes without a case."""

from types import SimpleNamespace

import click

from permitwork.cli import main
from permitwork.console.app import SECTIONS, sign_out
from permitwork.console.pages.agents import agents_section
from permitwork.console.pages.connections import connections_section
from permitwork.console.pages.credentials import credentials_section
from permitwork.core.settings import Sources


def commands(group=main, before=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{before}{name} ")
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield before + name


def pages():
    local = (section(Sources({}), []) for section in (agents_section, connections_section))
    sections = (*SECTIONS, *local, credentials_section(SimpleNamespace(connections=None)))
    for route in (sign_out, *(route for section in sections for route in section.routes)):
        yield f"{'POST' if 'POST' in route.methods else 'GET'} {route.path}"
