"""A commit call: freeze the working set into a plan, get it decided, and wait a while for the outcome."""

import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import TYPE_CHECKING

from permitwork.core.call import Call, Decision
from permitwork.core.errors import Failure
from permitwork.core.plans import guards, lifecycle
from permitwork.core.plans.asking import WAITING, Advice, seek_decision, wait_while, ways_to_decide
from permitwork.core.plans.desk import Desk, PlanView
from permitwork.core.plans.parts import ReviewedSteps
from permitwork.core.plans.report import report
from permitwork.core.plans.review import Review, summarised
from permitwork.core.plans.rules import Approvers
from permitwork.core.plans.surveying import Progress, StagedSurvey
from permitwork.core.plans.wording import title_without_records
from permitwork.core.results import Result
from permitwork.core.working_sets.access import owned
from permitwork.store.rows import Plan, PlanState, WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

_RUNNING = (PlanState.APPROVED, PlanState.RUNNING)
_WAIT_IN_A_POLL = 5
_WAIT_FOR_A_RUNNING_PLAN = 15  # With the usual wait for approval, still inside a host's 60-second limit.


async def commit(call: Call, ws_id: str) -> Result:
    return report(call, ws_id, *await follow(call, ws_id))


async def stage_and_follow(call: Call, stage: Callable[[], Awaitable[str]]) -> tuple[str, PlanView, Advice]:
    """For a tool that makes its own working set. When the host repeats the call with an answer, that set is reused."""
    topic = call.person.answered_topic if call.person else None
    ws_id = topic.split()[0] if topic else await stage()
    return ws_id, *await follow(call, ws_id)


async def follow(call: Call, ws_id: str) -> tuple[PlanView, Advice]:
    """Takes the working set's plan as far as it goes within the wait."""
    return await _follow(call, ws_id, await plan_for(call, ws_id))


async def propose(call: Call, ws_id: str) -> Plan:
    """Makes the working set's plan without committing it: until `follow_proposed`, only a person can approve it."""
    return await plan_for(call, ws_id, is_proposal=True)


async def follow_proposed(call: Call, plan_id: str) -> tuple[PlanView, Advice]:
    """As `follow`, for that very plan: one that has ended or expired is not made again."""
    view = await Desk(call.store).view(plan_id, call.caller)
    plan = view.plan
    if plan.state is PlanState.AWAITING_APPROVAL and view.parts == 1:
        connector = call.connector_for(plan.connection)
        review = await guards.review(connector, view.steps)
        _check(review)
        approvers = Approvers(connector)
        approvers.see(review)
        approve = _approval_without_asking(call, approvers, review)
        plan = await call.store.write(lambda tx: approve(tx, view.plan))
    return await _follow(call, plan.ws_id, plan)


async def _follow(call: Call, ws_id: str, plan: Plan) -> tuple[PlanView, Advice]:
    desk, deadline = Desk(call.store), time.monotonic() + call.settings.approval_wait
    while True:
        advice: Advice = {}
        if plan.state in WAITING:
            advice = await seek_decision(call, ws_id, plan, deadline)
        await wait_while(call, plan, _RUNNING, max(deadline, time.monotonic() + _WAIT_FOR_A_RUNNING_PLAN))
        view = await desk.view(plan.id)
        has_new_question = view.plan.state is PlanState.NEEDS_INPUT and view.plan.expires_at != plan.expires_at
        if not has_new_question:
            return view, advice
        plan = view.plan


async def status(call: Call, ws_id: str | None, plan_id: str | None, offset: int) -> Result:
    if ws_id and not plan_id:
        plan_id = (await call.store.read(lambda tx: owned(tx, call, ws_id))).plan_id
    if plan_id is None:
        raise Failure("no_commit", "nothing has been committed since the last staging", "give planId, or commit first")
    desk = Desk(call.store)
    plan = await desk.plan(plan_id, call.caller)
    await wait_while(call, plan, _RUNNING, time.monotonic() + _WAIT_IN_A_POLL)
    view = await desk.view(plan.id)
    return report(call, ws_id or plan.ws_id, view, await ways_to_decide(call, view.plan, open_browser=False), offset)


async def plan_for(call: Call, ws_id: str, progress: Progress | None = None, *, is_proposal: bool = False) -> Plan:
    """The working set's plan, made now if it has none that still stands."""

    def look(tx: "Transaction") -> tuple[WorkingSet, Plan | None]:
        working_set = owned(tx, call, ws_id)
        plan = lifecycle.current(tx, working_set.plan_id) if working_set.plan_id else None
        outdated = plan and plan.credential != call.connector_for(working_set.connection).connection.fingerprint
        if plan and (plan.state is PlanState.EXPIRED or (outdated and plan.state is PlanState.AWAITING_APPROVAL)):
            lifecycle.release(tx, working_set)
            plan = None
        return working_set, plan

    while True:
        working_set, plan = await call.store.write(look)
        if plan := plan or await _freeze(call, working_set, progress, is_proposal):
            return plan


async def _freeze(call: Call, working_set: WorkingSet, progress: Progress | None, is_proposal: bool) -> Plan | None:
    """None if the working set changed during the review."""
    connector = call.connector_for(working_set.connection)
    survey, approvers = StagedSurvey(call.store, connector, working_set), Approvers(connector)

    def take(part: Review) -> None:
        approvers.see(part)
        steps.add(part.steps)

    def freeze(tx: "Transaction") -> Plan | None:
        now = owned(tx, call, working_set.id)
        if now.plan_id or not survey.still_holds(tx):
            return None
        _check(review)
        plan = lifecycle.request(tx, now, connector, review.findings, steps)
        return plan if is_proposal else approve(tx, plan)

    with closing(ReviewedSteps(working_set.connection)) as steps:
        review = await survey.review(progress, take)
        review.findings.title = title_without_records(review.steps)
        approve = _approval_without_asking(call, approvers, review)
        return await call.store.write(freeze)


def _approval_without_asking(call: Call, approvers: Approvers, review: Review) -> Callable[["Transaction", Plan], Plan]:
    """By a rule or by the host's own prompt, where either is enough. Also names in the review who must approve."""
    approvers.write_into(review.findings, call.caller, call.grants)
    rule = approvers.covering_rule(review)

    def approve(tx: "Transaction", plan: Plan) -> Plan:
        if rule:
            return lifecycle.decide(tx, plan.id, plan.digest, Decision(True), by=f"rule {rule}", how="policy")[0]
        if call.approval == "client" and not approvers.needs_person:
            host = f"the host of {call.caller}"
            return lifecycle.decide(tx, plan.id, plan.digest, Decision(True), by=host, how="client")[0]
        return plan

    return approve


def _check(review: Review) -> None:
    if review.violations:
        remedy = "nothing was sent: correct or discard those changes"
        raise Failure("guard_violations", "; ".join(summarised(review.violations)), remedy)
    if not review.findings.records:
        skipped = "; ".join(summarised(review.findings.skipped))
        problem = f"every staged record is skipped: {skipped}" if skipped else "no change is staged"
        raise Failure("nothing_staged", problem, "stage a change first")
