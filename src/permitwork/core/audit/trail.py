"""Writes the audit trail, in the same transaction as the change of state that it records."""

import hashlib
import json
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from permitwork.core.plans.diff import lines_of
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.plans.review import Findings
from permitwork.core.results import compact_json, given
from permitwork.store.rows import AuditEntry, Plan, PlanState, StepState

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

Operation = Literal[
    "create", "update", "delete", "action", "request", "approve", "answer", "reject", "expire", "commit"
]

_ENDINGS = {PlanState.REJECTED: "reject", PlanState.EXPIRED: "expire"}
_CLIENT_NOTE = "MCP_APPROVAL=client: the operator relies on the host's own prompt, and no person was seen to approve"


def record_event(tx: "Transaction", plan: Plan, operation: str, detail: dict[str, Any] | None = None) -> None:
    _append(tx, plan, [_entry(plan, operation, detail or _about(plan))])


def record_steps(tx: "Transaction", plan: Plan, outcomes: Sequence[Outcome]) -> None:
    """One entry for each step, with its diff and its outcome."""
    _append(tx, plan, [_step_entry(plan, outcome) for outcome in outcomes])


def record_end(tx: "Transaction", plan: Plan, counts: Mapping[StepState, int]) -> None:
    detail = _about(plan) | ({} if plan.state in _ENDINGS else {state.value: count for state, count in counts.items()})
    _append(tx, plan, [_entry(plan, _ENDINGS.get(plan.state, "commit"), detail)])


def hash_of(entry: AuditEntry, previous: str) -> str:
    content = [previous, entry.seq, entry.at_ms, entry.operation, entry.caller, entry.system, entry.subject]
    content += [entry.ws_id, entry.plan_id, entry.record, entry.state, entry.detail]
    return hashlib.sha256(json.dumps(content, default=repr).encode()).hexdigest()


def _decision(plan: Plan) -> dict[str, Any]:
    return given(by=plan.decided_by, how=plan.decided_how)


def _about(plan: Plan) -> dict[str, Any]:
    note = plan.decided_how == "client" and _CLIENT_NOTE
    remarks = given(note=note, reason=plan.reason, undoes=plan.review.get("undoes"))
    return _decision(plan) | remarks | given(address=plan.address, digest=plan.digest)


def _step_entry(plan: Plan, outcome: Outcome) -> AuditEntry:
    step = outcome.step
    changes = [[line.field, line.before, line.after] for line in lines_of(step)]
    detail = given(action=step.action, changes=changes, outcome=outcome.journal.detail) | _decision(plan)
    entry = _entry(plan, step.op, detail)
    entry.subject, entry.record = step.subject, outcome.label
    entry.state = plan.state if outcome.state is StepState.PENDING else outcome.state
    return entry


def _entry(plan: Plan, operation: str, detail: dict[str, Any]) -> AuditEntry:
    return AuditEntry(
        at_ms=int(time.time() * 1000),
        operation=operation,
        caller=plan.caller,
        system=plan.system,
        subject="/".join(plan.review["subjects"]),
        ws_id=plan.ws_id,
        plan_id=plan.id,
        record="",
        state=plan.state,
        detail=compact_json(detail),
    )


def _append(tx: "Transaction", plan: Plan, entries: Sequence[AuditEntry]) -> None:
    # The plan carries the setting, so that an approver's own environment cannot leave a gap.
    if not Findings.model_validate(plan.review).audited:
        return
    seq, previous = tx.audit.head()
    for entry in entries:
        entry.seq = seq = seq + 1
        entry.hash = previous = hash_of(entry, previous)
    tx.audit.append(entries)
