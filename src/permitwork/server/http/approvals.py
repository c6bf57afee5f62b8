"""Plans as JSON, for a company's own approval tool. It holds a token with the scope `approve`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from permitwork.console.access import Viewer
from permitwork.console.visit import read_body
from permitwork.core.call import Decision
from permitwork.core.callers.grants import Scope
from permitwork.core.errors import Failure, list_problems
from permitwork.core.plans.asking import WAITING
from permitwork.core.plans.desk import Desk, PlanView, not_waiting
from permitwork.core.plans.diff import diff_of
from permitwork.core.plans.wording import describe
from permitwork.core.runtime import Runtime
from permitwork.server.http.bearer import Bearer
from permitwork.server.http.rights import viewer_for
from permitwork.store.rows import Plan, PlanState


class _Verdict(BaseModel):
    model_config = ConfigDict(extra="forbid")

    decision: Literal["approve", "reject"]
    digest: str
    reason: str | None = Field(None, max_length=1000)


class Approvals:
    def __init__(self, runtime: Runtime, bearer: Bearer) -> None:
        self._runtime = runtime
        self._bearer = bearer
        self._desk = Desk(runtime.store)
        self.routes = [
            Route("/api/plans", self._waiting),
            Route("/api/plans/{plan_id}", self._one),
            Route("/api/plans/{plan_id}/decision", self._decide, methods=["POST"]),
        ]

    async def _waiting(self, request: Request) -> Response:
        viewer = await self._viewer(request)
        return JSONResponse(
            {"plans": [_summary(plan) for plan in await self._desk.plans(WAITING) if viewer.sees(plan)]}
        )

    async def _one(self, request: Request) -> Response:
        view = await self._view(request, await self._viewer(request))
        changes = [line._asdict() | {"records": records} for line, records in diff_of(view.steps).items()]
        text = describe(view.plan, view.steps, part=view.part)
        detail = {
            "text": text,
            "changes": changes,
            "findings": view.plan.review,
            "part": view.part,
            "parts": view.parts,
        }
        return JSONResponse(_summary(view.plan) | detail)

    async def _decide(self, request: Request) -> Response:
        viewer = await self._viewer(request)
        plan = (await self._view(request, viewer)).plan
        try:
            verdict = _Verdict.model_validate_json(await read_body(request))
        except ValidationError as error:
            raise Failure("bad_request", list_problems(error), "send decision and digest as JSON") from None
        if barred := viewer.barred_from(plan):
            raise Failure("not_your_decision", barred, "someone else must decide it")
        if plan.state is PlanState.NEEDS_INPUT and verdict.decision == "approve":
            raise Failure("needs_console", "the plan is paused on a question", "answer it in the console")
        if plan.state not in WAITING:
            raise not_waiting(plan)
        decision = Decision(verdict.decision == "approve", verdict.reason, roles=viewer.roles)
        decided = await self._desk.decide(plan.id, verdict.digest, decision, by=viewer.name, how="api")
        self._runtime.worker.start_if_due(decided)
        return JSONResponse(_summary(decided))

    async def _viewer(self, request: Request) -> Viewer:
        return viewer_for(await self._bearer.identity(request, Scope.APPROVE))

    async def _view(self, request: Request, viewer: Viewer) -> PlanView:
        plan = await self._desk.plan(request.path_params["plan_id"])
        viewer.check_sees(plan)
        part = request.query_params.get("part", "1")
        return await self._desk.view(plan.id, part=int(part[:9]) if part.isdecimal() else 0)


def _summary(plan: Plan) -> dict[str, Any]:
    facts = {"planId": plan.id, "state": plan.state, "digest": plan.digest, "caller": plan.caller}
    return facts | {"system": plan.system, "address": plan.address, "records": plan.review.get("records", 0)}
