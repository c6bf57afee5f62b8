from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.systems.maximo.tools.common import maximo_of

STATUS = Toolset("status")


class OnRecord(Arguments):
    """Either wsId or osName goes with restId."""

    ws_id: str | None = None
    os_name: str | None = None
    rest_id: str | None = None


class StatusChange(OnRecord):
    new_status: str = Field(min_length=1)
    memo: str | None = Field(None, max_length=50)


@STATUS.tool(Effect.STAGE)
async def maximo_plan_status_change(call: Call, args: StatusChange) -> Result:
    """Stage and preview a status change of restId (with wsId, or with osName: 1001/BEDFORD), or else of every row of
    wsId, shown or not. It runs after the other changes staged there, a create too."""
    from permitwork.systems.maximo.actions.status_request import StatusRequest

    return await StatusRequest(call, maximo_of(call), args).plan()


@STATUS.tool(Effect.COMMIT)
async def maximo_change_status(call: Call, args: StatusChange) -> Result:
    """As maximo_plan_status_change, then ws_commit."""
    from permitwork.systems.maximo.actions.status_request import StatusRequest

    return await StatusRequest(call, maximo_of(call), args).change()


STATUS_TOOLS = (maximo_plan_status_change, maximo_change_status)
