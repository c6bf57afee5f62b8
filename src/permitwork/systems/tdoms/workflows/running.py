"""Hands steps to the core, and adds to its report what is particular to TD/OMS."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.plans import commit
from permitwork.core.plans.asking import Advice
from permitwork.core.plans.desk import Desk, PlanView
from permitwork.core.plans.preview import preview
from permitwork.core.plans.report import report
from permitwork.core.records.text import shortened
from permitwork.core.results import Result, compact_json, given
from permitwork.core.working_sets.staging import stage_steps
from permitwork.store.rows import PlanState, StepState
from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.actions.action import output_in
from permitwork.systems.tdoms.actions.jobs import Job
from permitwork.systems.tdoms.reads.reading import as_result
from permitwork.systems.tdoms.workflows.planning import Asked, answer, steps_for

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms


async def plan(call: Call, tdoms: "Tdoms", asked: Asked) -> Result:
    if not asked.workflow.writes:
        return as_result(tdoms, await answer(tdoms, asked), 0)
    ws_id = await stage_steps(call, tdoms, await steps_for(tdoms, asked))
    return await _preview(call, tdoms, await Desk(call.store).view((await commit.propose(call, ws_id)).id), 0)


async def _preview(call: Call, tdoms: "Tdoms", view: PlanView, offset: int) -> Result:
    facts = {"planId": view.plan.id, "state": view.plan.state, "next": "tdoms_execute_workflow asks the person"}
    return await preview(call, tdoms, view.plan.ws_id, view.steps, facts, offset)


async def execute(call: Call, tdoms: "Tdoms", plan_id: str) -> Result:
    return await _report(call, tdoms, *await commit.follow_proposed(call, plan_id))


async def run(call: Call, tdoms: "Tdoms", asked: Asked, offset: int = 0) -> Result:
    """Reads, or plans and executes in one call."""
    if not asked.workflow.writes:
        return as_result(tdoms, await answer(tdoms, asked), offset)

    async def stage() -> str:
        return await stage_steps(call, tdoms, await steps_for(tdoms, asked))

    _, view, advice = await commit.stage_and_follow(call, stage)
    return await _report(call, tdoms, view, advice)


async def status(call: Call, tdoms: "Tdoms", plan_id: str, offset: int) -> Result:
    desk = Desk(call.store)
    if offset and (view := await desk.view(plan_id, call.caller)).plan.state is PlanState.AWAITING_APPROVAL:
        return await _preview(call, tdoms, view, offset)
    result = await commit.status(call, None, plan_id, offset)
    result.facts |= await _particulars(call, tdoms, await desk.view(plan_id, call.caller))
    return result


async def _report(call: Call, tdoms: "Tdoms", view: PlanView, advice: Advice) -> Result:
    result = report(call, view.plan.ws_id, view, advice)
    result.facts |= await _particulars(call, tdoms, view)
    return result


async def _particulars(call: Call, tdoms: "Tdoms", view: PlanView) -> Mapping[str, Any]:
    """A new record's number or a program's output, and a fresh poll of any job whose end the plan has not seen."""
    if view.plan.connection != tdoms.connection.key:
        return {}
    jobs = []
    for outcome in view.outcomes:
        action = tdoms.action_for(outcome.step)
        if outcome.state in (StepState.SENT, StepState.UNKNOWN) and isinstance(action, Job):
            progress = await action.progress(outcome.journal)
            jobs.append(f"{outcome.label} is now {progress.state}: {progress.detail}")
    only = view.outcomes[0] if len(view.outcomes) == 1 and view.outcomes[0].succeeded else None
    output = limits.visible(tdoms.policy, output_in(only.journal)) if only else None
    if len(text := compact_json(output)) > (limit := call.settings.max_result_chars // 4):
        output = shortened(text, limit)
    return given(job="; ".join(jobs), output=output)
