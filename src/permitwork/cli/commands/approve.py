import asyncio
import sys
import time

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.call import Decision
from permitwork.core.errors import Failure, quoted
from permitwork.core.local import local_user
from permitwork.core.plans.asking import WAITING
from permitwork.core.plans.desk import Desk, PlanView, not_waiting
from permitwork.core.plans.wording import describe, describe_outcome, describe_pause
from permitwork.store.rows import Plan, PlanState

_WAIT_FOR_RESULT_SECONDS = 60


@click.command("approve")
@click.argument("plan_id")
@with_settings
def command(invocation: Invocation, plan_id: str) -> None:
    """Show a plan's diff and ask whether to commit it. Needs a terminal."""
    desk = Desk(invocation.store())
    view = asyncio.run(desk.view(plan_id))
    if view.plan.state not in WAITING:
        raise not_waiting(view.plan)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        remedy = "a person must run this in a terminal of their own, or use `permitwork ui`"
        raise Failure("no_terminal", "an approval cannot be piped in", remedy)
    if view.questions:
        asyncio.run(_approve_and_follow(desk, view.plan, _answers(view)))
        return
    click.echo(f"{describe(view.plan, view.steps)}\n")
    if click.confirm("Commit this?"):
        asyncio.run(_approve_and_follow(desk, view.plan, {}))
    else:
        click.echo(f"Left waiting. `permitwork reject {view.plan.id} --reason TEXT` rejects it.")


def _answers(view: PlanView) -> dict[str, str]:
    if any(question.secret for question in view.questions):
        raise Failure("needs_console", "this plan waits for a password", "type it in the console: `permitwork ui`")
    click.echo(f"{describe_pause(view.plan, view.outcomes)}\n")
    return {
        question.id: click.prompt(
            quoted(question.text), type=click.Choice(question.choices) if question.choices else str
        )
        for question in view.questions
    }


async def _approve_and_follow(desk: Desk, shown: Plan, answers: dict[str, str]) -> None:
    plan = await desk.decide(shown.id, shown.digest, Decision(True, answers=answers), by=local_user(), how="terminal")
    await asyncio.sleep(0.3)  # A `permitwork call` that is waiting takes the plan at once.
    if not await desk.has_worker(plan) and (await desk.plan(plan.id)).state is PlanState.APPROVED:
        click.echo(
            "Approved, but no server for this connection is running, so nothing is written yet.\n"
            "Start the agent's host, or repeat the call that asked, within ten minutes."
        )
        return
    click.echo("Approved. Committing…")
    deadline = time.monotonic() + _WAIT_FOR_RESULT_SECONDS
    while (await desk.plan(plan.id)).state in (PlanState.APPROVED, PlanState.RUNNING) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    view = await desk.view(plan.id)
    click.echo(describe_outcome(view))
