import asyncio
from datetime import datetime

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.wording import describe, describe_outcome, headline
from permitwork.store.rows import OPEN_STATES, PlanState

_RECENT = 50


@click.command("plans")
@click.argument("plan_id", required=False)
@click.option("--all", "finished_too", is_flag=True, help=f"List the newest {_RECENT}, finished ones too.")
@click.option("--part", type=int, help="Of a large import, whose diff is shown in parts.")
@with_settings
def command(invocation: Invocation, plan_id: str | None, finished_too: bool, part: int | None) -> None:
    """List open plans, or show one with its whole diff."""
    desk = Desk(invocation.store())
    if plan_id:
        view = asyncio.run(desk.view(plan_id, part=part or 1))
        click.echo(f"{describe(view.plan, view.steps, part=part)}\n\n{describe_outcome(view)}")
        return
    listed = asyncio.run(desk.plans(tuple(PlanState), _RECENT) if finished_too else desk.plans(OPEN_STATES))
    for plan in listed:
        created = datetime.fromtimestamp(plan.created_at).astimezone().strftime("%Y-%m-%d %H:%M")
        click.echo(f"{plan.id}  {created}  {plan.state:<17}  {headline(plan)}")
    if not listed:
        click.echo("No plans." if finished_too else "No open plans.")
