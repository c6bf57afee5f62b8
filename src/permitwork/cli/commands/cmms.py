from collections.abc import Awaitable, Callable
from typing import TypeVar

import click

from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.local import local_user
from permitwork.systems.cmms.tools.common import cmms_of
from permitwork.systems.cmms.vocabulary import ROLES

T = TypeVar("T")


@click.group("cmms")
def command() -> None:
    """Set up the embedded CMMS, and generate its preventive work."""


@command.command()
@with_settings
def init(invocation: Invocation) -> None:
    """Make your own, empty plant, with you (or --actor) as its supervisor. It is served in place of the sample."""
    from permitwork.systems.cmms.administration import add_user

    async def start(call: Call) -> None:
        cmms = cmms_of(call)
        await add_user(cmms, cmms.identity(call), "supervisor", starts_plant=True)
        click.echo(f"Your plant is in {cmms.database.place}, and {cmms.identity(call)} is its supervisor.")
        click.echo("Next: permitwork import cmms assets FILE")

    _run(invocation, start)


@command.command("add-user")
@click.argument("username")
@click.option("--role", type=click.Choice(ROLES), default="technician", show_default=True)
@with_settings
def add_user_command(invocation: Invocation, username: str, role: str) -> None:
    """Add a user to your own plant. Over HTTP, USERNAME is the account's name or the client's id."""
    from permitwork.systems.cmms.administration import add_user

    _run(invocation, lambda call: add_user(cmms_of(call), username, role, starts_plant=False))
    click.echo(f"{username} is a {role}.")


@command.command()
@with_settings
def generate(invocation: Invocation) -> None:
    """Create the work orders that PM schedules call for now. Safe to run from cron, as often as you like."""
    from permitwork.systems.cmms.administration import schedule_ids

    async def each_schedule(call: Call) -> None:
        for schedule_id in await schedule_ids(cmms_of(call)):
            result = await call.runtime.call(call, "generate_pm_work", {"schedule_id": schedule_id})
            if result.facts.get("created") != 0:
                click.echo(f"{schedule_id}: {result.as_text()}")

    invocation.flags.setdefault("MCP_APPROVAL_WAIT", "0")
    _run(invocation, each_schedule)


def _run(invocation: Invocation, work: Callable[[Call], Awaitable[T]]) -> T:
    async def once(call: Call) -> T:
        if call.settings.read_only:
            raise Failure("read_only", "this command writes", "run it without --read-only")
        if "cmms" not in call.runtime.systems:
            raise Failure("not_configured", "another system is configured, so the CMMS is off", "give --db FILE")
        return await work(call)

    with invocation.runtime() as runtime:
        return run_and_close(runtime, once(Call(runtime, local_user())))
