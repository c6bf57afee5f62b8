import asyncio

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.call import Decision
from permitwork.core.local import local_user
from permitwork.core.plans.desk import Desk


@click.command("reject")
@click.argument("plan_id")
@click.option("--reason", help="Shown to the agent and kept in the audit trail.")
@with_settings
def command(invocation: Invocation, plan_id: str, reason: str | None) -> None:
    """Reject a plan. Nothing is written."""
    desk = Desk(invocation.store())
    plan = asyncio.run(desk.plan(plan_id))
    asyncio.run(desk.decide(plan.id, plan.digest, Decision(False, reason), by=local_user(), how="terminal"))
    click.echo(f"Stopped {plan.id}." if plan.lease_owner else f"Rejected {plan.id}. Nothing was written.")
