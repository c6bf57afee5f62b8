from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import StringConstraints

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.systems.maximo.copilot.settings import CopilotSettings
from permitwork.systems.maximo.sql.offering import UTILITY, limits_data
from permitwork.systems.maximo.tools.common import maximo_of

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime

Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
ONLY_READS = {"readOnlyHint": True}  # Yet it makes a plan, which a read-only server does not run.


def _is_offered(runtime: "Runtime") -> bool:
    settings = runtime.settings
    is_wanted = runtime.load(CopilotSettings).enabled or settings.profile == "full" or "sql" in settings.toolsets
    return is_wanted and not limits_data(runtime.policy)


SQL = Toolset("sql", offered=_is_offered)


class Statement(Arguments):
    sql: str
    reason: Reason
    confirm: bool | None = None


@SQL.tool(Effect.STAGE)
async def maximo_sql_query(call: Call, args: Statement) -> Result:
    """Run one read-only SELECT (200 rows at most) for what os_query_builder and maximo_aggregate cannot answer.
    A person approves every call, and reads the reason."""
    from permitwork.systems.maximo.sql.running import run_sql

    if args.confirm is False:
        raise Failure("confirmation_required", "confirm is false, so nothing was asked or run", "leave it out")
    return await run_sql(call, maximo_of(call), UTILITY, args.sql, args.reason)


SQL_TOOLS = (replace(maximo_sql_query, hints=ONLY_READS),)
