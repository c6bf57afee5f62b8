"""Takes a person's decision on a plan, or their answers to the system's questions."""

from dataclasses import replace

from starlette.responses import Response

from permitwork.console.pages.plan import round_of, view_of
from permitwork.console.visit import Section, Visit, page
from permitwork.core.call import Decision
from permitwork.core.errors import Failure
from permitwork.core.plans.desk import not_waiting
from permitwork.store.rows import Plan

_HOW = "console"


@page("/plans/{plan_id}/decision", "POST")
async def decide(visit: Visit) -> Response:
    view, form = await view_of(visit), visit.form
    if barred := visit.viewer.barred_from(view.plan):
        raise Failure("forbidden", barred, "ask someone who may decide it")
    if form.get("decision") not in ("approve", "reject"):
        raise Failure("bad_form", "the form says neither approve nor reject", "open the plan again")
    if form.get("round") != round_of(view.plan):
        raise not_waiting(view.plan)
    shown = replace(view.plan, digest=form.get("digest", ""))
    answers = {question.id: form.get(f"answer{number}", "") for number, question in enumerate(view.questions)}
    reason = form.get("reason", "").strip() or None
    decision = Decision(form["decision"] == "approve", reason, answers, visit.viewer.roles)
    if decision.approved and any(question.secret for question in view.questions):
        await _resume_here(visit, shown, decision)
    else:
        decided = await visit.desk.decide(shown.id, shown.digest, decision, by=visit.viewer.name, how=_HOW)
        if visit.console.worker:
            visit.console.worker.start_if_due(decided)
    return visit.go_to(f"/plans/{shown.id}")


async def _resume_here(visit: Visit, plan: Plan, decision: Decision) -> None:
    """A secret answer cannot travel through the store, so only the process that will send it may take it."""
    worker = visit.console.worker
    if worker is None or not worker.can_run(plan):
        problem = "this console's process cannot run the plan, so the password was dropped"
        raise Failure("wrong_console", problem, "open the plan again, and follow its link")
    if not await worker.resume(plan, decision, by=visit.viewer.name, how=_HOW):
        raise not_waiting(await visit.desk.plan(plan.id))


DECIDING = Section([decide])
