"""Every change of a plan's state. Each is a conditional update, so of two racing processes only one succeeds."""

import secrets
import time
from typing import TYPE_CHECKING

from permitwork.core.audit import trail
from permitwork.core.call import Decision
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.outcomes import (
    counts_of,
    final_state,
    outcomes_of,
    parts_of,
    questions_of,
    update_working_sets,
)
from permitwork.core.plans.parts import ReviewedSteps, plan_spans
from permitwork.core.plans.review import Findings
from permitwork.store.rows import Plan, PlanState, StepState, WorkingSet

if TYPE_CHECKING:
    from permitwork.core.system import Connector
    from permitwork.store.database import Transaction

APPROVAL_LASTS_SECONDS = 10 * 60
_QUESTION_WAITS_SECONDS = 24 * 3600


def request(
    tx: "Transaction", working_set: WorkingSet, connector: "Connector", findings: Findings, steps: ReviewedSteps
) -> Plan:
    """Freezes the reviewed steps into a plan, or rejoins the open plan that asks for the same."""
    connection = connector.connection
    digest = str(steps.digest)
    open_key = f"{digest} {connection.fingerprint} {working_set.caller}"
    plan = tx.plans.with_open_key(open_key)
    if plan is None or not current(tx, plan.id).state.is_open:
        now = time.time()
        plan = Plan(
            id=f"plan_{secrets.token_hex(5)}",
            caller=working_set.caller,
            system=connection.system,
            connection=connection.key,
            connection_name=connection.title,
            address=connection.address,
            credential=connection.fingerprint,
            ws_id=working_set.id,
            digest=digest,
            review=findings.as_json(),
            state=PlanState.AWAITING_APPROVAL,
            created_at=now,
            expires_at=now + connector.plan_lifetime,
            open_key=open_key,
        )
        tx.plans.add(plan, steps.parts())
        trail.record_event(tx, plan, "request")
    tx.working_sets.update(working_set.id, plan_id=plan.id)
    return plan


def find(tx: "Transaction", plan_id: str, caller: str | None = None) -> Plan:
    plan = tx.plans.get(plan_id.strip())
    if plan is None or caller not in (None, plan.caller):
        raise plan_not_found(plan_id)
    return plan


def plan_not_found(plan_id: str) -> Failure:
    """Also for another caller's plan, whose existence is not given away."""
    remedy = "check the id and the data folder; a plan older than MCP_PLAN_DAYS is only in the audit trail"
    return Failure("plan_not_found", f"there is no plan {quoted(plan_id, 40)}", remedy)


def is_overdue(plan: Plan) -> bool:
    return plan.state.is_open and plan.state is not PlanState.RUNNING and plan.expires_at < time.time()


def current(tx: "Transaction", plan_id: str) -> Plan:
    """The plan, expired first if its time is up. Needs a write transaction."""
    plan = find(tx, plan_id)
    if is_overdue(plan):
        approved = plan.state is PlanState.APPROVED
        reason = "no server ran it within ten minutes of its approval" if approved else "nobody decided in time"
        if plan.lease_owner:
            _abandon(tx, plan, reason)
        else:
            close(tx, plan, PlanState.EXPIRED, reason)
    return plan


def decide(tx: "Transaction", plan_id: str, digest: str, decision: Decision, *, by: str, how: str) -> tuple[Plan, bool]:
    """The plan, and whether this decision was taken. `digest` is that of the diff which the person saw."""
    plan = current(tx, plan_id)
    if decision.approved and plan.state is PlanState.AWAITING_APPROVAL:
        findings = Findings.model_validate(plan.review)
        if findings.second_person and how in ("policy", "client"):
            return plan, False  # An equal plan was made under a stricter policy, and still stands.
        if bar := findings.bars(by, decision.roles):
            raise Failure("not_your_decision", bar, "someone else must approve it; you can still reject it")
    if plan.state is PlanState.NEEDS_INPUT and plan.digest == digest and (decision.answers or not decision.approved):
        return plan, _answer(tx, plan, decision, by, how)
    if plan.state is not PlanState.AWAITING_APPROVAL or plan.digest != digest:
        return plan, False
    now = time.time()
    decided = {"decided_by": by, "decided_how": how, "decided_at": now, "reason": decision.reason}
    if decision.approved:
        taken = tx.plans.change(plan, state=PlanState.APPROVED, expires_at=now + APPROVAL_LASTS_SECONDS, **decided)
        if taken:
            trail.record_event(tx, plan, "approve")
        return plan, taken
    return plan, tx.plans.change(plan, **decided) and close(tx, plan, PlanState.REJECTED, decision.reason)


def pause(tx: "Transaction", plan: Plan) -> None:
    tx.plans.change(plan, state=PlanState.NEEDS_INPUT, expires_at=time.time() + _QUESTION_WAITS_SECONDS)


def _answer(tx: "Transaction", plan: Plan, decision: Decision, by: str, how: str) -> bool:
    """Lets a paused plan go on. Secret answers are not kept: whoever holds them claims the plan in this transaction."""
    if not decision.approved:
        return _abandon(tx, plan, f"{by} stopped it" + (f": {decision.reason}" if decision.reason else ""))
    questions = questions_of(tx, plan)
    for question in questions:
        answer = decision.answers.get(question.id)
        if not answer or (question.choices and answer not in question.choices):
            remedy = f"answer {' or '.join(question.choices)}" if question.choices else "answer it"
            raise Failure("unanswered", f"{quoted(question.text, 200)} has no valid answer", remedy)
    kept = {question.id: decision.answers[question.id] for question in questions if not question.secret}
    if not tx.plans.change(plan, state=PlanState.APPROVED, expires_at=time.time() + APPROVAL_LASTS_SECONDS):
        return False
    for part in parts_of(tx, plan, [StepState.PENDING]):
        asking = [outcome for outcome in part if outcome.journal.questions]
        for journal in (outcome.journal for outcome in asking):
            journal.answers |= {asked.id: kept[asked.id] for asked in journal.questions if asked.id in kept}
            journal.questions = []
        tx.plans.journal(plan.id, [outcome.as_row() for outcome in asking])
    told = {question.text: kept.get(question.id, "(secret)") for question in questions}
    trail.record_event(tx, plan, "answer", {"by": by, "how": how, "answers": told})
    return True


def _abandon(tx: "Transaction", plan: Plan, reason: str) -> bool:
    """Ends a plan that has run in part. What it stored must leave the working set, or it would be written again."""
    if not tx.plans.change(plan, reason=reason):
        return False
    _fail_unsent(tx, plan, reason)
    finish(tx, plan)
    return True


def _fail_unsent(tx: "Transaction", plan: Plan, reason: str) -> None:
    for part in parts_of(tx, plan, [StepState.PENDING]):
        for outcome in part:
            outcome.conclude(StepState.FAILED, f"not applied: {reason}")
        tx.plans.journal(plan.id, [outcome.as_row() for outcome in part])


def release(tx: "Transaction", working_set: WorkingSet) -> None:
    """Frees a working set from its plan, so that what is staged can change."""
    if working_set.plan_id is None:
        return
    plan = current(tx, working_set.plan_id)
    if plan.state is PlanState.AWAITING_APPROVAL:
        close(tx, plan, PlanState.EXPIRED, "withdrawn, because the working set changed")
    if plan.state.is_open:
        raise Failure("locked", f"{plan.id} is {plan.state}", "wait until it has ended, then try again")
    tx.working_sets.update(working_set.id, plan_id=None)


def claim(tx: "Transaction", plan_id: str, owner: str, lease_seconds: float) -> Plan | None:
    """Consumes the approval, or takes over from a process whose lease has lapsed."""
    plan, now = current(tx, plan_id), time.time()
    lapsed = plan.state is PlanState.RUNNING and (plan.lease_until or 0) < now
    if plan.state is not PlanState.APPROVED and not lapsed:
        return None
    stood_still = lapsed and (plan.lease_until or 0) + APPROVAL_LASTS_SECONDS < now
    if not tx.plans.change(plan, state=PlanState.RUNNING, lease_owner=owner, lease_until=now + lease_seconds):
        return None
    if stood_still:  # The person may have done the rest by hand since.
        _fail_unsent(tx, plan, "the commit stood still for more than ten minutes")
    return plan


def renew(tx: "Transaction", plan: Plan, lease_seconds: float) -> bool:
    return plan.state is PlanState.RUNNING and tx.plans.change(plan, lease_until=time.time() + lease_seconds)


def finish(tx: "Transaction", plan: Plan) -> None:
    if close(tx, plan, final_state(tx, plan), plan.reason):
        update_working_sets(tx, plan)


def close(tx: "Transaction", plan: Plan, state: PlanState, reason: str | None) -> bool:
    if not tx.plans.change(plan, state=state, reason=reason, open_key=None, finished_at=time.time()):
        return False
    for span in plan_spans(plan):
        if not (span and outcomes_of(tx, plan.id, span[:1])[0].journal.part_is_audited):
            trail.record_steps(tx, plan, outcomes_of(tx, plan.id, span))
    trail.record_end(tx, plan, counts_of(tx, plan))
    return True
