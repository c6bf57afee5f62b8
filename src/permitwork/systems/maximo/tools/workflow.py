from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.plans.steps import Step
from permitwork.core.results import Result, given
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.systems.maximo.tools.common import maximo_of
from permitwork.systems.maximo.tools.status import OnRecord

WORKFLOW = Toolset("workflow")


class AssignmentFilter(Arguments):
    person_id: str | None = None
    role_id: str | None = None
    process_name: str | None = None
    owner_table: str | None = None
    page_size: int = Field(50, ge=1)
    offset: int = Field(0, ge=0)
    include_allowed_actions: bool = False  # They always come, at no cost.


@WORKFLOW.tool(Effect.READ)
async def maximo_get_workflow_assignments(call: Call, args: AssignmentFilter) -> Result:
    """The user's active workflow assignments, with their records and choices."""
    from permitwork.systems.maximo.actions import inbox

    return await inbox.show(call, maximo_of(call), args)


class ResponseParams(Arguments):
    memo: str | None = Field(None, max_length=50)


class Response(Arguments):
    assignment_ids: list[int] = Field(default_factory=list)
    os_name: str | None = None
    rest_id: str | None = None
    action_name: str | None = None
    params: ResponseParams = Field(default_factory=ResponseParams)


@WORKFLOW.tool(Effect.COMMIT)
async def maximo_send_workflow_response(call: Call, args: Response) -> Result:
    """Answer assignments (by ids, or osName and restId=ownerid) with actionName accept or reject, once approved."""
    from permitwork.systems.maximo.actions import inbox

    return await inbox.respond(call, maximo_of(call), args)


class Start(OnRecord):
    process_name: str


@WORKFLOW.tool(Effect.COMMIT)
async def maximo_start_workflow(call: Call, args: Start) -> Result:
    """Start a workflow on a record, once approved."""
    from permitwork.systems.maximo.actions import staging
    from permitwork.systems.maximo.actions.workflow import StartWorkflow, has_stalled

    maximo = maximo_of(call)

    async def plan() -> list[Step]:
        structure, record, _ = await staging.target_of(call, maximo, args.ws_id, args.os_name, args.rest_id)
        return [await StartWorkflow(maximo).plan(structure, record, args.process_name.strip())]

    result, view = await staging.commit_alone(call, maximo, plan)
    result.facts |= given(stalled=int(has_stalled(view.outcomes[0].journal)))
    return result


WORKFLOW_TOOLS = (maximo_get_workflow_assignments, maximo_send_workflow_response, maximo_start_workflow)
