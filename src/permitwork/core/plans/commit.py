"""A commit call: freeze the working set into a plan, get it decided, and wait a while for the outcome."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call, CannotAsk, Decision, Person
from permitwork.core.errors import Failure
from permitwork.core.plans import guards, lifecycle
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.report import report
from permitwork.core.plans.review import Review, summarised
from permitwork.core.plans.rules import covering_rule
from permitwork.core.plans.steps import Step
from permitwork.core.plans.wording import describe
from permitwork.core.results import Result, given
from permitwork.core.system import Connector
from permitwork.core.working_sets.access import owned
from permitwork.store.rows import Json, Plan, PlanState, WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.2
_WAIT_FOR_A_DIALOG = 5  # At least; MCP_APPROVAL_WAIT may be 0.
_WAIT_FOR_A_RUNNING_PLAN = 15  # With the usual wait for approval, still inside a host's 60-second limit.
_LONGEST_QUESTION = 3000
_OPERATOR_CHOICES = (
    "where nobody has a browser or terminal, the operator can add approval rules to the policy, "
    "or set MCP_APPROVAL=client to rely on the host's own prompt"
)


async def commit(call: Call, ws_id: str) -> Result:
    plan = await _plan_for(call, ws_id)
    deadline = time.monotonic() + call.settings.approval_wait
    advice: dict[str, Any] = {}
    if plan.state is PlanState.AWAITING_APPROVAL:
        asked = call.person and call.settings.approval == "ask" and await _ask_in_host(call, call.person, plan)
        advice = await _ways_to_decide(call, plan, open_browser=not asked)
        if not asked:
            await _wait_while(call, plan, (PlanState.AWAITING_APPROVAL,), deadline)
    running = (PlanState.APPROVED, PlanState.RUNNING)
    await _wait_while(call, plan, running, max(deadline, time.monotonic() + _WAIT_FOR_A_RUNNING_PLAN))
    return report(call, ws_id, await Desk(call.store).view(plan.id), advice)


async def status(call: Call, ws_id: str | None, plan_id: str | None, offset: int) -> Result:
    if ws_id and not plan_id:
        plan_id = (await call.store.read(lambda tx: owned(tx, call, ws_id))).plan_id
    if plan_id is None:
        raise Failure(
            "no_commit", "nothing has been committed since the last staging", "give planId, or call ws_commit"
        )
    desk = Desk(call.store)
    plan = await desk.plan(plan_id, call.caller)
    await _wait_while(call, plan, (PlanState.APPROVED, PlanState.RUNNING), time.monotonic() + _WAIT_FOR_A_DIALOG)
    view = await desk.view(plan.id)
    return report(call, ws_id or plan.ws_id, view, await _ways_to_decide(call, view.plan, open_browser=False), offset)


async def _plan_for(call: Call, ws_id: str) -> Plan:
    """The working set's plan, made now if it has none that still stands."""

    def look(tx: "Transaction") -> tuple[WorkingSet, Plan | None, list[Json]]:
        working_set = owned(tx, call, ws_id)
        plan = lifecycle.current(tx, working_set.plan_id) if working_set.plan_id else None
        credential = call.runtime.holds(working_set.connection)
        outdated = plan and credential and plan.credential != credential.fingerprint
        if plan and (plan.state is PlanState.EXPIRED or (outdated and plan.state is PlanState.AWAITING_APPROVAL)):
            lifecycle.release(tx, working_set)
            plan = None
        return working_set, plan, [] if plan else tx.working_sets.staged(working_set.id)

    while True:
        working_set, plan, staged = await call.store.write(look)
        if plan:
            return plan
        connector = call.runtime.connector_for(working_set.connection)
        review = await guards.review(connector, [Step.model_validate(step) for step in staged])
        _check(review)
        if plan := await _freeze(call, connector, ws_id, staged, review):
            return plan


def _check(review: Review) -> None:
    if review.violations:
        remedy = "nothing was sent: correct or discard those changes"
        raise Failure("guard_violations", "; ".join(summarised(review.violations)), remedy)
    if not review.steps:
        skipped = "; ".join(summarised(review.findings.skipped))
        problem = f"every staged record is skipped: {skipped}" if skipped else "no change is staged"
        raise Failure("nothing_staged", problem, "stage a change first")


async def _freeze(call: Call, connector: Connector, ws_id: str, staged: list[Json], review: Review) -> Plan | None:
    """None if the working set changed during the review."""
    rule = covering_rule(connector.policy, connector.connection.system, review)

    def freeze(tx: "Transaction") -> Plan | None:
        working_set = owned(tx, call, ws_id)
        if working_set.plan_id or tx.working_sets.staged(working_set.id) != staged:
            return None
        plan = lifecycle.request(tx, working_set, connector.connection, review)
        if rule:
            return lifecycle.decide(tx, plan.id, plan.digest, Decision(True), by=f"rule {rule.name}", how="policy")[0]
        if call.settings.approval == "client":
            return lifecycle.decide(tx, plan.id, plan.digest, Decision(True), by=call.caller, how="client")[0]
        return plan

    return await call.store.write(freeze)


async def _ask_in_host(call: Call, person: Person, plan: Plan) -> bool:
    """False if the host could not ask. The question stays open after the call ends, so a late answer still counts."""
    dialogs, desk = call.runtime.worker.dialogs, Desk(call.store)
    if plan.id not in dialogs:
        dialogs[plan.id] = asyncio.create_task(_dialog(call, person, plan))
        dialogs[plan.id].add_done_callback(lambda _: dialogs.pop(plan.id))
    dialog = dialogs[plan.id]
    deadline = time.monotonic() + max(call.settings.approval_wait, _WAIT_FOR_A_DIALOG)
    while time.monotonic() < deadline:
        if (await asyncio.wait([dialog], timeout=_POLL_SECONDS))[0]:
            try:
                dialog.result()
            except CannotAsk as cause:
                log.warning("the host could not ask about %s: %s", plan.id, cause)
                return False
            break
        if (await desk.plan(plan.id)).state is not PlanState.AWAITING_APPROVAL:
            break
    return True


async def _dialog(call: Call, person: Person, plan: Plan) -> None:
    desk = Desk(call.store)
    steps = (await desk.view(plan.id)).steps
    question = describe(plan, steps)
    if len(question) > _LONGEST_QUESTION:
        link = await call.runtime.pages.link(plan.id) if call.runtime.pages else None
        where = f"{link} or " if link else ""
        question = f"{describe(plan, steps, brief=True)}\n\nEvery change: {where}`permitwork plans {plan.id}`"
    decision = await person.decide(
        f"{plan.id} {plan.digest}", f"{question}\n\nAccept to commit this; decline to reject it."
    )
    if decision:
        with suppress(Failure):  # It was decided or withdrawn meanwhile.
            decided = await desk.decide(plan.id, plan.digest, decision, by=call.caller, how="elicitation")
            call.runtime.worker.start_if_due(decided)


async def _ways_to_decide(call: Call, plan: Plan, *, open_browser: bool) -> dict[str, Any]:
    if (await Desk(call.store).plan(plan.id)).state is not PlanState.AWAITING_APPROVAL:
        return {}
    pages = call.runtime.pages
    link = await pages.link(plan.id) if pages else None
    opened = bool(pages and link and open_browser and await pages.open(plan.id))
    places = (
        ["in the browser tab just opened"] if opened else ["at link (`permitwork ui` signs them in)"] if link else []
    )
    places.append(f"with `permitwork approve {plan.id}` at a terminal")
    advice = f"nothing is written yet. A person decides {' or '.join(places)}, which starts the commit"
    operator = open_browser and not opened and _OPERATOR_CHOICES
    return given(link=link, next=f"{advice}; ws_commit_status follows it", operator=operator)


async def _wait_while(call: Call, plan: Plan, states: tuple[PlanState, ...], deadline: float) -> None:
    desk, worker = Desk(call.store), call.runtime.worker
    reported = -1
    while (plan := await desk.plan(plan.id)).state in states and time.monotonic() < deadline:
        worker.start_if_due(plan)
        if call.report_progress and plan.state is PlanState.RUNNING:
            done, total = await desk.progress(plan.id)
            if done > reported:
                await call.report_progress(reported := done, total)
        if plan.id in worker.commits:
            await asyncio.wait([worker.commits[plan.id]], timeout=_POLL_SECONDS)
        else:
            await asyncio.sleep(_POLL_SECONDS)
