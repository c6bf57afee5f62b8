"""One plan: its changes, its records with their results, and what the approver should know."""

import asyncio
from typing import Any, NamedTuple

from starlette.responses import JSONResponse, Response

from permitwork.console.changes import groups_of, kind_of, title_of_overview, totals_of
from permitwork.console.visit import Section, Visit, page
from permitwork.core.errors import Failure
from permitwork.core.plans.desk import PlanView
from permitwork.core.plans.review import Remarks
from permitwork.core.plans.wording import title_of
from permitwork.store.rows import Plan, PlanState, StepState

_GROUPS_AT_A_GLANCE = 6
_GROUPS_A_PAGE = 25
_ROWS_A_PAGE = 100
_REDRAWS_A_COMMIT = 20  # Drawing a large plan takes time from the process that is committing it.
_REMARK_TITLES = {"cannot_undo": "Cannot be undone", "warnings": "Warnings", "skipped": "Skipped"}


class Pulse(NamedTuple):
    """Cheap to ask for. The page is drawn again when `version` changes."""

    version: str
    done: int
    total: int
    has_worker: bool
    takes_secrets: bool
    holder: str | None


def round_of(plan: Plan) -> str:
    """Tells one wait for a person from the next, so that an old form cannot answer a new question."""
    return f"{plan.state} {plan.expires_at}"


async def plan_page(visit: Visit) -> Response:
    view = await view_of(visit)
    tab = visit.asked("tab") or ("results" if view.plan.lease_owner else "changes")
    if tab not in _TABS:
        raise Failure("bad_link", "a plan has no such tab", "open it from the inbox")
    pulse = await _pulse(visit, view.plan)

    def draw() -> Response:
        return visit.render(
            f"plan/{tab}.html",
            tab=tab,
            plan=view.plan,
            title=title_of(view.steps) if view.parts == 1 else title_of_overview(view.findings.overview),
            part=view.part,
            parts=view.parts,
            findings=view.findings,
            remarks=_remarks(view),
            remark_titles=_REMARK_TITLES,
            questions=view.questions,
            asked_of=_records_by_question(view),
            counts=view.counts,
            pulse=pulse,
            round=round_of(view.plan),
            **_TABS[tab](visit, view),
        )

    return await asyncio.to_thread(draw)  # This process may have a commit's lease to renew meanwhile.


@page("/plans/{plan_id}/pulse")
async def plan_pulse(visit: Visit) -> Response:
    plan = await visit.desk.plan(visit.request.path_params["plan_id"])
    visit.viewer.check_sees(plan)
    return JSONResponse((await _pulse(visit, plan))._asdict())


async def view_of(visit: Visit) -> PlanView:
    plan = await visit.desk.plan(visit.request.path_params["plan_id"])
    visit.viewer.check_sees(plan)
    return await visit.desk.view(plan.id, part=visit.request.path_params.get("part", 1))


async def _pulse(visit: Visit, plan: Plan) -> Pulse:
    worker, find_holder = visit.console.worker, visit.console.find_holder
    done, total = await visit.desk.progress(plan.id)
    runs_here = bool(worker and worker.can_run(plan))
    has_worker = runs_here or not plan.state.is_open or await visit.desk.has_worker(plan)
    seek_holder = plan.state is PlanState.NEEDS_INPUT and not runs_here
    holder = await find_holder(plan) if find_holder and seek_holder else None
    version = f"{round_of(plan)} {done * _REDRAWS_A_COMMIT // total} {has_worker} {runs_here} {holder}"
    return Pulse(version, done, total, has_worker, runs_here, holder)


def _remarks(view: PlanView) -> dict[str, Remarks]:
    findings = view.findings
    return {kind: remarks for kind in _REMARK_TITLES if (remarks := getattr(findings, kind))}


def _records_by_question(view: PlanView) -> dict[str, list[str]]:
    records: dict[str, list[str]] = {}
    for outcome in view.outcomes:
        for question in outcome.journal.questions:
            records.setdefault(question.id, []).append(outcome.label)
    return records


def _changes_tab(visit: Visit, view: PlanView) -> dict[str, Any]:
    groups = everything = groups_of(view.steps)
    if text := visit.asked("q"):
        groups = [group for group in groups if group.mentions(text, view.findings.titles)]
    if op := visit.asked("op"):
        kind = (op, visit.asked("field"))
        groups = [group for group in groups if any((line.op, kind_of(group, line)) == kind for line in group.lines)]
    totals = totals_of(everything) if len(everything) > _GROUPS_AT_A_GLANCE else []
    return {"groups": groups, "totals": totals, "pager": visit.pager(len(groups), _GROUPS_A_PAGE)}


def _results_tab(visit: Visit, view: PlanView) -> dict[str, Any]:
    """What went wrong comes first."""
    shown = {one.position: one for one in (*view.noteworthy, *view.outcomes)}.values()
    outcomes = sorted(shown, key=lambda one: (one.succeeded, one.state in (StepState.PENDING, StepState.SENT)))
    if text := visit.asked("q").casefold():
        outcomes = [one for one in outcomes if text in f"{one.label} {one.state} {one.journal.detail}".casefold()]
    return {"outcomes": outcomes, "pager": visit.pager(len(outcomes), _ROWS_A_PAGE)}


def _remarks_tab(visit: Visit, view: PlanView) -> dict[str, Any]:
    kind = visit.asked("kind")
    listed = list(enumerate(_remarks(view).get(kind, {}).items()))
    return {"kind": kind, "listed": listed, "pager": visit.pager(len(listed), _ROWS_A_PAGE)}


def _records_tab(visit: Visit, view: PlanView) -> dict[str, Any]:
    """Every record of one group of changes, one remark or one question."""
    kind, number = visit.asked("kind"), visit.asked("number")
    lists: list[tuple[object, list[str]]]
    if kind == "group":
        lists = [(group, group.records) for group in groups_of(view.steps)]
    elif kind == "question":
        records_by_question = _records_by_question(view)
        lists = [(question.text, records_by_question[question.id]) for question in view.questions]
    else:
        lists = list(_remarks(view).get(kind, {}).items())
    if not number.isdecimal() or int(number[:12]) >= len(lists):
        raise Failure("bad_link", "the plan has no such list of records", "open it from the inbox")
    about, records = lists[int(number[:12])]
    return {"kind": kind, "about": about, "records": records, "pager": visit.pager(len(records), 3 * _ROWS_A_PAGE)}


_TABS = {"changes": _changes_tab, "results": _results_tab, "remarks": _remarks_tab, "records": _records_tab}

PLAN = Section([page("/plans/{plan_id}")(plan_page), page("/plans/{plan_id}/parts/{part:int}")(plan_page), plan_pulse])
