"""Takes a user's request down the common write path, and turns its outcome back into the CMMS's terms."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from permitwork.core.call import Call
from permitwork.core.errors import Failure, printable
from permitwork.core.plans.commit import stage_and_follow
from permitwork.core.plans.report import report
from permitwork.core.plans.steps import Step
from permitwork.core.results import Result
from permitwork.core.working_sets import staging
from permitwork.store.cmms.plant import Plant
from permitwork.store.rows import PlanState
from permitwork.systems.cmms.connector import Cmms
from permitwork.systems.cmms.tools.common import cmms_of
from permitwork.systems.cmms.writes.requests import Requests

Request = Callable[[Requests], Iterable[Step | None]]


@dataclass
class Submitted:
    ids: list[str] = field(default_factory=list)  # Of the rows written. None at all if nothing had to change.
    plan_id: str | None = None
    unfinished: Result | None = None  # Where the plan stands, if it has not been applied.


class _NothingToDo(Exception):
    pass


async def submit(call: Call, table: str, claimed_actor: str | None, request: Request) -> Submitted:
    cmms = cmms_of(call)
    cmms.policy.check_structure(table)

    def steps_in(plant: Plant) -> list[Step]:
        return [step for step in request(Requests(plant, _actor(cmms, call, plant, claimed_actor), cmms.now)) if step]

    async def stage() -> str:
        steps = await cmms.in_plant(steps_in)
        if not steps:
            raise _NothingToDo
        if cmms.policy.built_in_rules and not cmms.policy.second_person and len(steps) == 1:
            steps[0].slot = secrets.token_hex(4)  # Nobody is asked, so equal requests are not one plan asked twice.
        return await staging.stage_steps(call, cmms, steps)

    try:
        ws_id, view, advice = await stage_and_follow(call, stage)
    except _NothingToDo:
        return Submitted()
    if view.plan.state is PlanState.APPLIED:
        return Submitted([outcome.journal.ref or "" for outcome in view.outcomes], view.plan.id)
    if view.plan.state not in (PlanState.FAILED, PlanState.STALE):
        return Submitted(unfinished=report(call, ws_id, view, advice))

    await staging.remove(call, ws_id)
    journal = view.outcomes[0].journal
    if journal.reply and journal.reply.output:
        raise Failure(*journal.reply.output)
    if not await cmms.in_plant(steps_in):  # Someone else got there first: the rules say what that means.
        return Submitted()
    raise Failure("conflict", f"nothing was written ({journal.detail})", "read it again, and ask again if need be")


def _actor(cmms: Cmms, call: Call, plant: Plant, claimed: str | None) -> str:
    identity = cmms.identity(call)
    if plant.is_sample and claimed:
        return claimed
    if plant.is_sample and not plant.get("users", identity):
        raise Failure("invalid", "the sample plant needs an actor", "give tech.a, tech.b, tech.e, sup.c or view.d")
    if claimed not in (None, identity):
        source = "your token" if call.grants.is_remote else "--actor"
        problem = f"you act as {printable(identity)}, by {source}, and cannot act as anyone else"
        raise Failure("forbidden", problem, "leave actor out")
    return identity
