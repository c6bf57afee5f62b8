"""Commands for the person who decides."""

import asyncio
import sys
import time
from datetime import datetime

import click

from permitwork.cli.options import Invocation, with_settings
from permitwork.core.call import Decision
from permitwork.core.errors import Failure, printable, quoted
from permitwork.core.plans.desk import Desk, PlanView, not_waiting
from permitwork.core.plans.outcomes import count_records
from permitwork.core.plans.wording import describe, headline
from permitwork.core.runtime import local_user
from permitwork.store.rows import OPEN_STATES, Plan, PlanState

_WAIT_FOR_RESULT_SECONDS = 60
_RECENT = 50


@click.command()
@click.argument("plan_id", required=False)
@click.option("--all", "finished_too", is_flag=True, help=f"List the newest {_RECENT}, finished ones too.")
@with_settings
def plans(invocation: Invocation, plan_id: str | None, finished_too: bool) -> None:
    """List open plans, or show one with its whole diff."""
    desk = Desk(invocation.store())
    if plan_id:
        view = asyncio.run(desk.view(plan_id))
        click.echo(f"{describe(view.plan, view.steps)}\n\n{_outcome(view)}")
        return
    listed = asyncio.run(desk.plans(tuple(PlanState), _RECENT) if finished_too else desk.plans(OPEN_STATES))
    for plan in listed:
        created = datetime.fromtimestamp(plan.created_at).astimezone().strftime("%Y-%m-%d %H:%M")
        click.echo(f"{plan.id}  {created}  {plan.state:<17}  {headline(plan)}")
    if not listed:
        click.echo("No plans." if finished_too else "No open plans.")


@click.command()
@click.argument("plan_id")
@with_settings
def approve(invocation: Invocation, plan_id: str) -> None:
    """Show a plan's diff and ask whether to commit it. Needs a terminal."""
    desk = Desk(invocation.store())
    view = asyncio.run(desk.view(plan_id))
    if view.plan.state is not PlanState.AWAITING_APPROVAL:
        raise not_waiting(view.plan)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        remedy = "a person must run this in a terminal of their own, or use `permitwork ui`"
        raise Failure("no_terminal", "an approval cannot be piped in", remedy)
    click.echo(f"{describe(view.plan, view.steps)}\n")
    if not click.confirm("Commit this?"):
        click.echo(f"Left waiting. `permitwork reject {view.plan.id}` rejects it.")
        return
    asyncio.run(_approve_and_follow(desk, view.plan))


async def _approve_and_follow(desk: Desk, shown: Plan) -> None:
    plan = await desk.decide(shown.id, shown.digest, Decision(approved=True), by=local_user(), how="terminal")
    await asyncio.sleep(0.3)  # A `permitwork call` that is waiting takes the plan at once.
    if not await desk.has_worker(plan) and (await desk.plan(plan.id)).state is PlanState.APPROVED:
        click.echo(
            "Approved, but no server for this connection is running, so nothing is written yet.\n"
            "Start the agent's host, or call ws_commit again, within ten minutes."
        )
        return
    click.echo("Approved. Committing…")
    deadline = time.monotonic() + _WAIT_FOR_RESULT_SECONDS
    while (await desk.plan(plan.id)).state in (PlanState.APPROVED, PlanState.RUNNING) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    click.echo(_outcome(await desk.view(plan.id)))


@click.command()
@click.argument("plan_id")
@click.option("--reason", help="Shown to the agent and kept in the audit trail.")
@with_settings
def reject(invocation: Invocation, plan_id: str, reason: str | None) -> None:
    """Reject a plan. Nothing is written."""
    desk = Desk(invocation.store())
    plan = asyncio.run(desk.plan(plan_id))
    asyncio.run(desk.decide(plan.id, plan.digest, Decision(False, reason), by=local_user(), how="terminal"))
    click.echo(f"Rejected {plan.id}. Nothing was written.")


def _outcome(view: PlanView) -> str:
    plan = view.plan
    counts = ", ".join(f"{count:,} {state}" for state, count in count_records(view.outcomes).items())
    lines = [f"{plan.id} is {plan.state}" + (f": {counts}." if plan.lease_owner else ".")]
    if plan.decided_by:
        lines.append(printable(f"Decided by {plan.decided_by} ({plan.decided_how})."))
    if plan.reason:
        lines.append(f"Reason: {quoted(plan.reason)}")
    noted = (outcome for outcome in view.outcomes if outcome.journal.detail)
    return "\n".join(lines + [printable(f"- {one.label}: {one.state}, {one.journal.detail}") for one in noted])
