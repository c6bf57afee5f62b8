from datetime import UTC, datetime

from permitwork.core.call import Call
from permitwork.core.results import Result
from permitwork.core.tools.definition import Effect
from permitwork.core.working_sets.tools import STAGING
from permitwork.systems.openpages.tools.arguments import Discovery, Echo, OneObject, Staging, Statement
from permitwork.systems.openpages.tools.common import OPENPAGES, openpages_of


@OPENPAGES.tool(Effect.READ)
async def wxo_op_echo(call: Call, args: Echo) -> Result:
    """Check that this server is running."""
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return Result({"original_message": args.message, "echoed_at": now, "server": "Permitwork", "status": "success"})


@OPENPAGES.tool(Effect.READ)
async def wxo_op_discover_schema(call: Call, args: Discovery) -> Result:
    """OpenPages types with their fields, values, parents and children, by name, label or words."""
    from permitwork.systems.openpages.schema.discovery import discover

    return await discover(openpages_of(call).catalogue.in_language(args.language), args, call.settings.max_result_chars)


@OPENPAGES.tool(Effect.READ)
async def wxo_op_execute_query(call: Call, args: Statement) -> Result:
    """Query OpenPages in SQL, by on-screen labels or system names: SELECT [Issue Owner], COUNT(*) FROM [Issue] WHERE
    [Status] = 'Open' AND [Due Date] < CURRENT_DATE GROUP BY 1. Join down with FROM [Risk] JOIN [Control] ON
    PARENT([Risk]), up with ON CHILD([Control]), to any depth with ON ANCESTOR([Risk]). For "has none": NOT EXISTS
    (SELECT 1 FROM [Control] WHERE PARENT([Risk]) AND ...). Wrong names are refused with the nearest. The ws_ tools
    change the rows, given wsId and a row's # as restId."""
    from permitwork.systems.openpages.query.presenting import execute

    return await execute(call, openpages_of(call), args)


@OPENPAGES.tool(Effect.READ)
async def wxo_op_get_object(call: Call, args: OneObject) -> Result:
    """One OpenPages object with its parents, children and workflow actions. With field: one long text, whole."""
    from permitwork.systems.openpages.objects.view import view

    return await view(call, openpages_of(call), args)


@STAGING.tool(Effect.STAGE)
async def wxo_op_stage(call: Call, args: Staging) -> Result:
    """Stage in OpenPages, for ws_commit: create (type, fields by label, parent), link or unlink (restId is the child,
    parent), start_workflow or workflow_action (restId, name, comment). Objects are named as in wxo_op_get_object."""
    from permitwork.systems.openpages.writes.staging import stage

    return await stage(call, openpages_of(call), args)
