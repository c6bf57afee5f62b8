"""Puts a plan, or a system's question about it, to the person: in the agent's host if it can ask, else the console."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

from permitwork.core.call import Call, CannotAsk, Person
from permitwork.core.callers.grants import Scope
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.desk import Desk, PlanView
from permitwork.core.plans.review import Findings
from permitwork.core.plans.wording import describe, describe_pause
from permitwork.core.results import given
from permitwork.store.rows import Plan, PlanState

log = logging.getLogger(__name__)

Advice = dict[str, Any]  # Facts that tell the agent how the person can decide.

WAITING = (PlanState.AWAITING_APPROVAL, PlanState.NEEDS_INPUT)
_POLL_SECONDS = 0.2
_WAIT_FOR_A_DIALOG = 5  # At least; MCP_APPROVAL_WAIT may be 0.
_STEPS_COUNTED_A_SECOND = 20_000  # Counting reads every step, so a large plan is counted less often.
_LONGEST_MESSAGE = 3000
_OPERATOR_CHOICES = (
    "where nobody has a browser or terminal, the operator can add approval rules to the policy, "
    "or set MCP_APPROVAL=client to rely on the host's own prompt"
)


async def seek_decision(call: Call, ws_id: str, plan: Plan, deadline: float) -> Advice:
    view = await Desk(call.store).view(plan.id)
    asked = call.person and _host_may_ask(call, view) and await _ask_in_host(call, call.person, ws_id, view, deadline)
    advice = await ways_to_decide(call, plan, open_browser=not asked)
    if not asked:
        await wait_while(call, plan, (plan.state,), deadline)
    return advice


def _host_may_ask(call: Call, view: PlanView) -> bool:
    grants = call.grants
    if call.approval == "console" or grants.is_machine or Scope.APPROVE not in grants.scopes:
        return False
    if view.questions:
        return not any(question.secret for question in view.questions)
    return view.findings.bars(call.caller, grants.roles) is None


async def _ask_in_host(call: Call, person: Person, ws_id: str, view: PlanView, deadline: float) -> bool:
    """False if the host could not ask. The question stays open after the call ends, so a late answer still counts."""
    plan, dialogs, desk = view.plan, call.runtime.worker.dialogs, Desk(call.store)
    round_of_asking = f"{plan.id} {plan.digest} {plan.expires_at}"
    if round_of_asking not in dialogs:
        dialogs[round_of_asking] = asyncio.create_task(_dialog(call, person, f"{ws_id} {round_of_asking}", view))
        dialogs[round_of_asking].add_done_callback(lambda _: dialogs.pop(round_of_asking))
    dialog = dialogs[round_of_asking]
    deadline = max(deadline, time.monotonic() + _WAIT_FOR_A_DIALOG)
    while time.monotonic() < deadline:
        if (await asyncio.wait([dialog], timeout=_POLL_SECONDS))[0]:
            try:
                dialog.result()
            except CannotAsk as cause:
                log.warning("the host could not ask about %s: %s", plan.id, cause)
                return False
            break
        if (await desk.plan(plan.id)).state is not plan.state:
            break
    return True


async def _dialog(call: Call, person: Person, topic: str, view: PlanView) -> None:
    plan, desk = view.plan, Desk(call.store)
    message = describe_pause(plan, view.outcomes) if view.questions else await _approval_message(call, view)
    decision = await person.decide(topic, message, view.questions)
    # A dialog that was overtaken in the console must not decide a later question.
    if decision and (await desk.plan(plan.id)).expires_at == plan.expires_at:
        with suppress(Failure):
            decided = await desk.decide(
                plan.id, plan.digest, decision._replace(roles=call.grants.roles), by=call.caller, how="elicitation"
            )
            call.runtime.worker.start_if_due(decided)


async def _approval_message(call: Call, view: PlanView) -> str:
    plan = view.plan
    message = describe(plan, view.steps)
    if len(message) > _LONGEST_MESSAGE or view.parts > 1:
        link = await call.runtime.pages.link(plan.id) if call.runtime.pages else None
        where = f"{link} or " if link else ""
        message = f"{describe(plan, view.steps, brief=True)}\n\nEvery change: {where}`permitwork plans {plan.id}`"
    return f"{message}\n\nAccept to commit this; decline to reject it."


async def ways_to_decide(call: Call, plan: Plan, *, open_browser: bool) -> Advice:
    desk, pages = Desk(call.store), call.runtime.pages
    plan = await desk.plan(plan.id)
    if plan.state not in WAITING:
        return {}
    questions = (await desk.view(plan.id)).questions if plan.state is PlanState.NEEDS_INPUT else []
    link = await pages.link(plan.id) if pages else None
    opened = bool(pages and link and open_browser and await pages.open(plan.id))
    places = ["in the browser tab just opened"] if opened else ["at link"] if link else []
    if not call.grants.is_remote and not any(question.secret for question in questions):
        places.append(f"with `permitwork approve {plan.id}` or `permitwork ui` at a terminal")
    findings = Findings.model_validate(plan.review)
    may_lack_a_way = open_browser and not opened and not questions and not call.grants.is_remote
    what = "the commit is paused. A person answers" if questions else "nothing is written yet. A person decides"
    status_tool = call.runtime.next_steps(plan.system).status_tool
    return given(
        questions=[quoted(question.text, 300) for question in questions[:5]],
        link=link,
        approver=findings.second_person and not questions and findings.bars(call.caller, ()),
        next=f"{what} {' or '.join(places) or 'in the console'}; then {status_tool} gives the outcome",
        operator=may_lack_a_way and _OPERATOR_CHOICES,
    )


async def wait_while(call: Call, plan: Plan, states: tuple[PlanState, ...], deadline: float) -> None:
    """Meanwhile runs the plan here if it is due, and reports its progress."""
    desk, worker = Desk(call.store), call.runtime.worker
    reported, next_count = -1, 0.0
    while (plan := await desk.plan(plan.id)).state in states and time.monotonic() < deadline:
        worker.start_if_due(plan)
        if call.report_progress and plan.state is PlanState.RUNNING and time.monotonic() >= next_count:
            done, total = await desk.progress(plan.id)
            next_count = time.monotonic() + total / _STEPS_COUNTED_A_SECOND
            if done > reported:
                await call.report_progress(reported := done, total)
        if plan.id in worker.commits:
            await asyncio.wait([worker.commits[plan.id]], timeout=_POLL_SECONDS)
        else:
            await asyncio.sleep(_POLL_SECONDS)
