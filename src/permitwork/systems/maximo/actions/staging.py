"""From a tool's arguments to its records, and from its steps to a preview or a commit."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.plans.commit import stage_and_follow
from permitwork.core.plans.desk import PlanView
from permitwork.core.plans.preview import preview
from permitwork.core.plans.report import report
from permitwork.core.plans.review import Remarks, summarised
from permitwork.core.plans.steps import DRAFT_PREFIX, Step
from permitwork.core.records.record import Record
from permitwork.core.records.text import shortened
from permitwork.core.results import Result
from permitwork.core.system import Wanted
from permitwork.core.working_sets.access import Opened
from permitwork.core.working_sets.staging import stage_steps
from permitwork.store.rows import WorkingSet
from permitwork.systems.maximo.actions.finding import one_record
from permitwork.systems.maximo.metadata.names import structure_name

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo


class Target(NamedTuple):
    structure: str
    record: Record
    working_set: WorkingSet | None


async def opened_in(call: Call, maximo: "Maximo", ws_id: str, os_name: str | None = None) -> Opened:
    opened = await Opened.by_id(call, ws_id)
    subject = opened.working_set.subject
    if opened.connector is not maximo or (os_name and structure_name(os_name) != subject):
        raise Failure("wrong_working_set", f"that working set holds {subject} records", "give another wsId")
    return opened


async def target_of(
    call: Call,
    maximo: "Maximo",
    ws_id: str | None,
    os_name: str | None,
    rest_id: str | None,
    wanted: Wanted | None = None,
) -> Target:
    """The record as it is now, if policy lets it be read."""
    if ws_id and rest_id:
        opened = await opened_in(call, maximo, ws_id, os_name)
        structure, ref = opened.working_set.subject, opened.ref_of(rest_id)
        if ref.startswith(DRAFT_PREFIX):
            raise Failure("record_not_found", "that record is only a draft", "commit it first")
        return Target(structure, await one_record(maximo, structure, ref, wanted), opened.working_set)
    if not (os_name and rest_id) or is_row_number(rest_id):
        remedy = "give wsId and restId (a row number such as #1), or osName and restId (such as 1001/BEDFORD)"
        raise Failure("bad_arguments", "the record is not fully named", remedy)
    structure = structure_name(os_name)
    # A unique id that the agent has just been shown needs no second guess.
    latest = await latest_query(call, maximo, structure) if rest_id.isdecimal() else None
    ref = (await Opened.by_id(call, latest)).ref_of(rest_id) if latest else maximo.ref_of(rest_id)
    return Target(structure, await one_record(maximo, structure, ref, wanted), None)


async def latest_query(call: Call, maximo: "Maximo", structure: str) -> str | None:
    return await call.store.read(lambda tx: tx.working_sets.latest_query(call.caller, maximo.connection.key, structure))


def is_row_number(rest_id: str) -> bool:
    return rest_id.strip().startswith("#")


def why_skipped(steps: Sequence[Step]) -> list[str]:
    reasons: Remarks = {}
    for step in steps:
        if step.skipped:
            reasons.setdefault(step.skipped, []).append(step.label)
    return summarised(reasons)


def check_some_remain(steps: Sequence[Step], code: str) -> None:
    if all(step.skipped for step in steps):
        raise Failure(code, "; ".join(why_skipped(steps)) or "no record matches", "nothing was staged or sent")


async def staged_in(call: Call, ws_id: str) -> list[Step]:
    return [Step.model_validate(step) for step in await call.store.read(lambda tx: tx.working_sets.staged(ws_id))]


async def stage(call: Call, maximo: "Maximo", steps: Sequence[Step], into: WorkingSet | None) -> Result:
    """Previews them together with whatever else the working set holds."""
    check_some_remain(steps, "action_not_allowed")
    ws_id = await stage_steps(call, maximo, steps, into)
    return await preview(call, maximo, ws_id, await staged_in(call, ws_id), {})


async def commit_alone(
    call: Call, maximo: "Maximo", plan: Callable[[], Awaitable[Sequence[Step]]]
) -> tuple[Result, PlanView]:
    """Stages the steps in a working set of their own, and takes that as far as it goes."""

    async def stage_them() -> str:
        steps = await plan()
        check_some_remain(steps, "action_not_allowed")
        return await stage_steps(call, maximo, steps)

    ws_id, view, advice = await stage_and_follow(call, stage_them)
    return report(call, ws_id, view, advice), view


def with_output(call: Call, result: Result, view: PlanView) -> Result:
    """Adds what Maximo answered to a plan's one step, where the report holds only the start of it."""
    reply = view.outcomes[0].journal.reply
    if reply and reply.output and reply.output not in reply.message:
        result.facts["output"] = shortened(reply.output, call.settings.max_result_chars // 4)
    return result
