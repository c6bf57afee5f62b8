"""The plans that wait for someone, those under way, and the latest that ended."""

import hashlib

from starlette.responses import JSONResponse, Response

from permitwork.console.visit import Section, Visit, page
from permitwork.core.plans.asking import WAITING
from permitwork.store.rows import OPEN_STATES, Plan, PlanState

_PLANS_A_PAGE = 50
_RECENT = 15


@page("/")
async def inbox(visit: Visit) -> Response:
    open_plans, ended = await _plans(visit)
    waiting = [plan for plan in open_plans if plan.state in WAITING]
    return visit.render(
        "inbox.html",
        waiting=waiting,
        pager=visit.pager(len(waiting), _PLANS_A_PAGE),
        under_way=[plan for plan in open_plans if plan.state not in WAITING],
        ended=ended,
        version=_version(open_plans + ended),
    )


@page("/pulse")
async def inbox_pulse(visit: Visit) -> Response:
    open_plans, ended = await _plans(visit)
    return JSONResponse({"version": _version(open_plans + ended)})


async def _plans(visit: Visit) -> tuple[list[Plan], list[Plan]]:
    caller, final_states = visit.viewer.only_caller, set(PlanState) - set(OPEN_STATES)
    open_plans = await visit.desk.plans(OPEN_STATES, caller=caller)
    ended = await visit.desk.plans(final_states, _RECENT, caller)
    return [*filter(visit.viewer.sees, open_plans)], [*filter(visit.viewer.sees, ended)]


def _version(plans: list[Plan]) -> str:
    return hashlib.sha256(" ".join(plan.id + plan.state for plan in plans).encode()).hexdigest()[:16]


INBOX = Section([inbox, inbox_pulse], "Inbox", "/")
