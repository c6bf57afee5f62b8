"""Tells the agent where a plan stands."""

from typing import Any

from permitwork.core.call import Call
from permitwork.core.plans.desk import PlanView
from permitwork.core.plans.review import some_of
from permitwork.core.records.text import shortened
from permitwork.core.results import Result, Table, given, paged
from permitwork.store.rows import PlanState, StepState


def report(call: Call, ws_id: str, view: PlanView, advice: dict[str, Any], offset: int = 0) -> Result:
    plan, counts = view.plan, view.counts
    facts: dict[str, Any] = {"wsId": ws_id, "planId": plan.id, "state": plan.state}
    facts |= {state.value: counts[state] for state in (StepState.APPLIED, StepState.FAILED, StepState.UNKNOWN)}
    words = call.runtime.next_steps(plan.system)
    if view.findings.only_reads and (reply := view.outcomes[0].journal.reply) and (read := reply.rows):
        facts = {name: facts[name] for name in ("wsId", "planId", "state")}
        facts |= {"cut": read.cut} if read.cut else {"total": len(read.values)}
        return paged(facts, Table(read.columns, read.values), offset, call.settings.max_result_chars, words.status_tool)
    for_steps = {StepState.FAILED: words.failed, StepState.STALE: words.stale, StepState.UNKNOWN: words.unknown}
    for_plan = {PlanState.REJECTED: words.rejected, PlanState.EXPIRED: words.expired}
    for_plan |= dict.fromkeys((PlanState.APPROVED, PlanState.RUNNING), f"{words.status_tool} follows it")
    facts |= given(
        stale=counts[StepState.STALE],
        accepted=counts[StepState.ACCEPTED],
        pending=plan.state.is_open and counts[StepState.PENDING] + counts[StepState.SENT],
        skipped=sum(map(len, view.findings.skipped.values())),
        reason=plan.reason,
        unlisted=view.unlisted and f"{view.unlisted:,} more went wrong: see the plan in the console",
        next=for_plan.get(plan.state, "; ".join(text for state, text in for_steps.items() if counts[state])),
    )
    if plan.state in (PlanState.AWAITING_APPROVAL, PlanState.NEEDS_INPUT):
        facts |= advice
    result = paged(facts, _noteworthy(view), offset, call.settings.max_result_chars, words.status_tool)
    result.is_error = not plan.state.is_open and plan.state is not PlanState.APPLIED
    return result


def _noteworthy(view: PlanView) -> Table:
    """New records' keys, and whatever did not simply succeed. Equal outcomes share a line."""
    groups: dict[tuple[str, str], list[str]] = {}
    for outcome in view.noteworthy:
        created = "created" if outcome.step.op == "create" and outcome.journal.stored else ""
        if detail := "; ".join(filter(None, (created, outcome.journal.detail))):
            groups.setdefault((outcome.state, detail), []).append(outcome.label)
    rows = [
        (some_of(labels[start : start + 100], 100), state, shortened(detail, 1500))
        for (state, detail), labels in groups.items()
        for start in range(0, len(labels), 100)
    ]
    return Table(("records", "state", "detail"), rows, "results")
