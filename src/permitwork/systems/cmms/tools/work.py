"""The tools that write."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.results import Result, given
from permitwork.core.tools.arguments import Scalar
from permitwork.core.tools.definition import Effect
from permitwork.systems.cmms import vocabulary
from permitwork.systems.cmms.tools import outputs
from permitwork.systems.cmms.tools.common import SnakeCaseArguments, cmms_of, cmms_tool
from permitwork.systems.cmms.tools.plant import OnWorkOrder, shown

if TYPE_CHECKING:
    from permitwork.systems.cmms.views import View
    from permitwork.systems.cmms.writes.submitting import Request, Submitted


class Acting(SnakeCaseArguments):
    actor: str | None = Field(None, description="Who acts. The sample plant needs it; leave it out otherwise")

    async def submit(self, call: Call, table: str, request: "Request") -> "Submitted":
        from permitwork.systems.cmms.writes.submitting import submit

        return await submit(call, table, self.actor, request)


async def _typed(call: Call, submitted: "Submitted", show: Callable[["View"], Result]) -> Result:
    """A plan that still waits cannot have the promised shape, so it comes as an error that says how to go on."""
    if submitted.unfinished:
        return replace(submitted.unfinished, is_error=True)
    return await shown(call, show)


class Acknowledge(Acting):
    alarm_id: str = Field(description="e.g. ALM-0001")


@cmms_tool(Effect.COMMIT, outputs.Acknowledgement, idempotent=True)
async def acknowledge_alarm(call: Call, args: Acknowledge) -> Result:
    """Take ownership of an alarm. Repeating it changes nothing."""
    done = await args.submit(call, "alarms", lambda user: [user.acknowledge(args.alarm_id)])
    return await _typed(call, done, lambda view: view.acknowledgement(args.alarm_id, already=not done.ids))


class CreateWorkOrder(Acting):
    asset_id: str = Field(description="e.g. AST-0001")
    title: str = Field(description="5 to 120 characters")
    description: str = Field("", description="Up to 2000 characters")
    priority: vocabulary.Priority = Field("medium", description="How soon")
    wo_type: vocabulary.WorkType = Field("corrective", description="Kind of work")
    due_date: str | None = Field(None, description="YYYY-MM-DD, today or later")
    source_alarm_id: str | None = Field(None, description="An uncleared alarm of that asset")


@cmms_tool(Effect.COMMIT, outputs.WorkOrderDetail)
async def create_work_order(call: Call, args: CreateWorkOrder) -> Result:
    """Open a work order. An alarm can have one active work order."""
    values = args.model_dump(exclude={"actor"})
    done = await args.submit(call, "work_orders", lambda user: [user.create_work_order(values)])
    return await _typed(call, done, lambda view: view.work_order(done.ids[0]))


class Assign(Acting, OnWorkOrder):
    assignee: str = Field(description="A technician's or supervisor's username")


@cmms_tool(Effect.COMMIT, outputs.WorkOrderDetail, idempotent=True)
async def assign_work_order(call: Call, args: Assign) -> Result:
    """Assign an open or assigned work order. Supervisors only."""
    done = await args.submit(call, "work_orders", lambda user: [user.assign(args.work_order_id, args.assignee)])
    return await _typed(call, done, lambda view: view.work_order(args.work_order_id))


class Transition(Acting, OnWorkOrder):
    to_status: vocabulary.Status = Field(description="The next status")
    note: str | None = Field(
        None, description="5 to 500 characters. Needed to hold, complete, cancel, unassign, reopen"
    )


@cmms_tool(Effect.COMMIT, outputs.WorkOrderDetail)
async def transition_work_order(call: Call, args: Transition) -> Result:
    """Move a work order: assigned > in_progress <> on_hold, in_progress > completed > closed. Its assignee starts,
    holds and completes; a supervisor also unassigns (open), closes, cancels and reopens. Alarms stay as they are."""
    move = (args.work_order_id, args.to_status, args.note)
    done = await args.submit(call, "work_orders", lambda user: [user.transition(*move)])
    return await _typed(call, done, lambda view: view.work_order(args.work_order_id))


class Save(Acting):
    table: vocabulary.TableName = Field(description="cmms_query lists its fields")
    id: str | None = Field(None, description="The row to edit. Leave out to create; fields may then hold an id")
    fields: dict[str, Scalar] = Field(description="Values by name; null clears")


@cmms_tool(Effect.COMMIT)
async def cmms_save(call: Call, args: Save) -> Result:
    """Create or edit one row, with no separate commit. Raise an alarm: asset_id, severity, code, message; clear it:
    state=cleared. Reading: meter_id, value. Labour: work_order_id, hours. Work order: text, priority, due_date, cost,
    downtime_hours, failure_code. PM schedule: asset_id, title, and interval_days + next_due or meter_id +
    meter_interval + next_reading."""
    from permitwork.systems.cmms.queries import one_row

    cmms = cmms_of(call)
    shape = await cmms.shape(args.table)
    values = {shape.field_named(name).name: value for name, value in args.fields.items()}
    done = await args.submit(call, args.table, lambda user: [user.save(args.table, args.id, values)])
    facts = given(planId=done.plan_id, unchanged=not done.ids)
    return done.unfinished or await one_row(cmms, shape, args.id or done.ids[0], facts)


class Generate(Acting):
    schedule_id: str | None = Field(None, description="Default: every PM schedule")


@cmms_tool(Effect.COMMIT, idempotent=True)
async def generate_pm_work(call: Call, args: Generate) -> Result:
    """Create the work orders that PM schedules call for now, each only once. Several at once need approval."""
    cmms_of(call).policy.check_structure("pm_schedules")
    done = await args.submit(call, "work_orders", lambda user: user.preventive_work(args.schedule_id))
    facts = {"created": len(done.ids)} | given(work_orders=done.ids[:1000], planId=done.plan_id)
    return done.unfinished or await shown(call, lambda view: Result(facts | view.marks))


WORK_TOOLS = (
    acknowledge_alarm,
    create_work_order,
    assign_work_order,
    transition_work_order,
    cmms_save,
    generate_pm_work,
)
