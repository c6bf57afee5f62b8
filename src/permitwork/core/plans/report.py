"""Tells the agent where a plan stands."""

from typing import Any

from permitwork.core.call import Call
from permitwork.core.plans.desk import PlanView
from permitwork.core.plans.outcomes import count_records
from permitwork.core.plans.review import some_of
from permitwork.core.records.text import shortened
from permitwork.core.results import Result, Table, given, paged
from permitwork.store.rows import PlanState, StepState

_NEXT = {
    StepState.FAILED: "failed rows stay staged: stage a correction (or the same again), then ws_commit",
    StepState.STALE: "stale rows were not written: stage them again to overwrite, or ws_discard",
    StepState.UNKNOWN: "unknown rows may have been written and have left the working set: query before staging again",
}
_NEXT_FOR_PLAN = {
    PlanState.APPROVED: "ws_commit_status follows it",
    PlanState.RUNNING: "ws_commit_status follows it",
    PlanState.REJECTED: "nothing was written; the changes stay staged: ask the person what to change, or ws_discard",
    PlanState.EXPIRED: "nothing was written; ws_commit asks again",
}


def report(call: Call, ws_id: str, view: PlanView, advice: dict[str, Any], offset: int = 0) -> Result:
    plan, counts = view.plan, count_records(view.outcomes)
    facts: dict[str, Any] = {"wsId": ws_id, "planId": plan.id, "state": plan.state}
    facts |= {state.value: counts[state] for state in (StepState.APPLIED, StepState.FAILED, StepState.UNKNOWN)}
    next_steps = "; ".join(text for state, text in _NEXT.items() if counts[state])
    facts |= given(
        stale=counts[StepState.STALE],
        accepted=counts[StepState.ACCEPTED],
        pending=plan.state.is_open and counts[StepState.PENDING] + counts[StepState.SENT],
        skipped=sum(map(len, view.findings.skipped.values())),
        reason=plan.reason,
        next=_NEXT_FOR_PLAN.get(plan.state, next_steps),
    )
    if plan.state in (PlanState.AWAITING_APPROVAL, PlanState.NEEDS_INPUT):
        facts |= advice
    result = paged(facts, _noteworthy(view), offset, call.settings.max_result_chars, "ws_commit_status")
    result.is_error = not plan.state.is_open and plan.state is not PlanState.APPLIED
    return result


def _noteworthy(view: PlanView) -> Table:
    """New records' keys, and whatever did not simply succeed. Equal outcomes share a line."""
    groups: dict[tuple[str, str], list[str]] = {}
    for outcome in view.outcomes:
        created = "created" if outcome.step.op == "create" and outcome.journal.stored else ""
        if detail := "; ".join(filter(None, (created, outcome.journal.detail))):
            groups.setdefault((outcome.state, detail), []).append(outcome.label)
    rows = [
        (some_of(labels[start : start + 100], 100), state, shortened(detail, 1500))
        for (state, detail), labels in groups.items()
        for start in range(0, len(labels), 100)
    ]
    return Table(("records", "state", "detail"), rows, "results")
