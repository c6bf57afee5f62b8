"""The core profile. It reaches every read and every change."""

from typing import TYPE_CHECKING, Any, Literal, cast

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.results import Result, Table, given
from permitwork.core.tools.arguments import Arguments, Scalar
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.systems.tdoms.reads.choices import read_options
from permitwork.systems.tdoms.reads.lookups import outline
from permitwork.systems.tdoms.reads.reading import Found, Query, as_result, searched
from permitwork.systems.tdoms.workflows import running
from permitwork.systems.tdoms.workflows.planning import answer, understood
from permitwork.systems.tdoms.workflows.registry import workflows

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

TDOMS = Toolset("tdoms")


def tdoms_of(call: Call, connection_id: str | None = None) -> "Tdoms":
    """`connectionId` is another way to give the `connection` that every system's tools take."""
    if connection_id is None:
        return cast("Tdoms", call.connector("tdoms"))
    return cast("Tdoms", call.connector_for(call.runtime.connections.named("tdoms", connection_id).key))


class OnConnection(Arguments):
    connection_id: str | None = None


@TDOMS.tool(Effect.READ)
async def tdoms_list_connections(call: Call, args: Arguments) -> Result:
    """The TD/OMS connections. A single one is used without being named."""
    rows = [(one.name, one.address, one.is_production) for one in call.runtime.connections.of("tdoms")]
    return Result({"total": len(rows)}, [Table(("connectionId", "address", "production"), rows)])


@TDOMS.tool(Effect.READ)
async def tdoms_get_current_context(call: Call, args: OnConnection) -> Result:
    """Call first. The TD/OMS (IBM i change management) user, with their applications and environments."""
    tdoms = tdoms_of(call, args.connection_id)
    facts = {"connectionId": tdoms.connection.name, "programmer": tdoms.user} | given(readOnly=call.settings.read_only)
    return as_result(tdoms, Found(list(map(outline, (await tdoms.applications()).values())), facts), 0)


class Capabilities(Arguments):
    search: str | None = Field(None, max_length=200)
    workflow: str | None = None
    mode: Literal["read-only", "mutation"] | None = None
    support: Literal["supported", "unsupported"] | None = None


@TDOMS.tool(Effect.READ)
async def tdoms_list_capabilities(call: Call, args: Capabilities) -> Result:
    """List workflows and option sets. search also finds every API operation; workflow gives the inputs of one workflow
    or option set."""
    from permitwork.systems.tdoms.workflows import capabilities

    if args.workflow:
        return capabilities.described(args.workflow)
    return capabilities.listed(tdoms_of(call), args.search, args.mode, args.support)


class Paging(Arguments):
    search: str | None = Field(None, max_length=200)
    page_number: int = Field(1, ge=1, le=1_000_000)
    records_per_page: int = Field(50, ge=1, le=50)
    offset: int = Field(0, ge=0)


class Discover(Paging, OnConnection):
    option_set: str
    context: dict[str, Any] = Field(default_factory=dict)
    workflow: str | None = None  # Hosts may send it. No option set depends on it.


@TDOMS.tool(Effect.READ)
async def tdoms_discover_options(call: Call, args: Discover) -> Result:
    """Read TD/OMS, or list valid choices. optionSet: tasks (own, unless context.allUsers; context.open skips
    completed ones), requests, taskObjects, components, source, compileResults, dependencies, conflicts,
    transferTargets, logs, readiness (verdict for context.tasks[] or requestNumber), any other, or a read-only workflow.
    context: applicationCode (most need it), taskNumber, objectCode..."""
    tdoms, workflow = tdoms_of(call, args.connection_id), workflows().get(args.option_set)
    if workflow is None or workflow.writes:
        return await discover(tdoms, args.option_set, args.context, args)
    paging = given(pageNumber=args.page_number > 1 and args.page_number)
    if "records_per_page" in args.model_fields_set:
        paging |= {name: args.records_per_page for name in ("recordsPerPage", "pageSize") if name in workflow.inputs}
    found = await answer(tdoms, understood(args.option_set, paging, args.context))
    if args.search:
        found = Found(searched(tdoms, found.rows, args.search), found.facts | {"searched": "this reply only"})
    return as_result(tdoms, found, args.offset)


async def discover(tdoms: "Tdoms", name: str, context: dict[str, Any], paging: Paging) -> Result:
    query = Query(context, paging.search, paging.page_number, paging.records_per_page)
    return as_result(tdoms, await read_options(tdoms, name, query), paging.offset)


class Plan(OnConnection):
    workflow: str
    context: dict[str, Any] = Field(default_factory=dict, description="applicationCode, taskNumber")
    selections: dict[str, Any] = Field(default_factory=dict, description="The workflow's other inputs")
    option_selections: dict[str, Scalar] = Field(default_factory=dict, description="Option set to chosen value")


@TDOMS.tool(Effect.STAGE)
async def tdoms_plan_workflow(call: Call, args: Plan) -> Result:
    """Plan and preview a change; nothing is written. Common workflows and their selections: create-task
    {shortFixDescription}; checkout {objects:[name]}; save-source {objectCode, edits:[{old,new}]}; compile {objects or
    wholeTask:true}; task-ratification {ratificationGroup, ratificationCode: 1 approves, 0 rejects}; promote {tasks[],
    toEnvironment}; complete-task. For others see tdoms_list_capabilities."""
    asked = understood(args.workflow, args.selections, args.context, args.option_selections)
    return await running.plan(call, tdoms_of(call, args.connection_id), asked)


class Execute(Arguments):
    plan_id: str
    confirm: bool


@TDOMS.tool(Effect.COMMIT)
async def tdoms_execute_workflow(call: Call, args: Execute) -> Result:
    """With confirm true, ask the person to approve the plan, then run it once and report the outcome. Safe to repeat.
    On awaiting_approval or needs_input, tell the person how to decide."""
    if not args.confirm:
        raise Failure("not_confirmed", "nothing was done", "set confirm to true to put the plan to the person")
    return await running.execute(call, tdoms_of(call), args.plan_id)


class Status(Arguments):
    plan_id: str
    offset: int = Field(0, ge=0)


@TDOMS.tool(Effect.READ)
async def tdoms_get_workflow_status(call: Call, args: Status) -> Result:
    """A plan's state, with the progress or outcome of its transfer or compile job."""
    return await running.status(call, tdoms_of(call), args.plan_id, args.offset)


CORE_TOOLS = (
    tdoms_list_connections,
    tdoms_get_current_context,
    tdoms_list_capabilities,
    tdoms_discover_options,
    tdoms_plan_workflow,
    tdoms_execute_workflow,
    tdoms_get_workflow_status,
)
