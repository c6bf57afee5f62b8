"""For a command that stages a plan of its own, and asks the person at its terminal."""

import math
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from permitwork.core.call import Call, Decision, Interruption
from permitwork.core.plans.asking import wait_while
from permitwork.core.plans.commit import plan_for
from permitwork.core.plans.desk import Desk, PlanView
from permitwork.core.plans.steps import Step
from permitwork.core.plans.wording import describe, describe_outcome
from permitwork.core.system import Connector
from permitwork.core.working_sets.staging import stage_steps
from permitwork.store.rows import PlanState


class _Abandoned(click.Abort, Interruption):
    """Passes through `safe_failures`."""


@contextmanager
def asking() -> Iterator[None]:
    """For a question put from within an event loop, which would otherwise put Ctrl-C off until it is answered."""
    of_the_loop = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    except click.Abort:
        raise _Abandoned from None
    finally:
        signal.signal(signal.SIGINT, of_the_loop)


async def commit_at_terminal(
    call: Call,
    connector: Connector,
    steps: Sequence[Step],
    wording: Callable[[PlanView], str] = lambda view: describe(view.plan, view.steps),
) -> bool:
    """Whether all was applied. Without a terminal the plan is left waiting, since an approval cannot be piped in."""
    desk = Desk(call.store)
    plan = await plan_for(call, await stage_steps(call, connector, steps))
    view = await desk.view(plan.id)
    if plan.state is PlanState.AWAITING_APPROVAL:
        if view.findings.bars(call.caller, ()) or not (sys.stdin.isatty() and sys.stdout.isatty()):
            click.echo(f"{plan.id} waits for a person: `permitwork approve {plan.id}`, or `permitwork ui`.")
            click.echo("A running server then commits it, or this command does if it is run again.")
            return False
        click.echo(f"{wording(view)}\n")
        with asking():
            decision = Decision(click.confirm("Commit this?"))
        await desk.decide(plan.id, plan.digest, decision, by=call.caller, how="terminal")
    await wait_while(call, plan, (PlanState.APPROVED, PlanState.RUNNING), math.inf)
    view = await desk.view(plan.id)
    click.echo(describe_outcome(view))
    return view.plan.state is PlanState.APPLIED
