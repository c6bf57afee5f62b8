from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.steps import Step
from permitwork.core.records.values import EXPECTED, Kind, moment
from permitwork.core.results import Result, given, paged
from permitwork.core.tools.arguments import Arguments, Scalar
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.systems.maximo.tools.common import maximo_of
from permitwork.systems.maximo.tools.status import OnRecord

ACTIONS = Toolset("actions")
ALLOWED_ACTIONS = Toolset("allowed_actions", "full")
SCRIPTS = Toolset("call_scripts", "full")


class Listing(OnRecord):
    offset: int = Field(0, ge=0)


@ALLOWED_ACTIONS.tool(Effect.READ)
async def maximo_get_allowed_actions(call: Call, args: Listing) -> Result:
    """The actions that Maximo allows on a record (restId, with wsId or osName), and their parameters."""
    return await _allowed(call, args, args.offset)


async def _allowed(call: Call, args: OnRecord, offset: int) -> Result:
    from permitwork.systems.maximo.actions import invoking, staging

    maximo = maximo_of(call)
    structure, record, _ = await staging.target_of(call, maximo, args.ws_id, args.os_name, args.rest_id)
    table = invoking.table_of(await invoking.allowed_actions(maximo, structure, record.ref))
    facts = {"record": record.label, "total": len(table.rows)}
    return paged(facts, table, offset, call.settings.max_result_chars, "maximo_get_allowed_actions")


class Invocation(OnRecord):
    action_name: str | None = None
    params: dict[str, Any] = Field(default_factory=dict)


@ACTIONS.tool(Effect.COMMIT)
async def maximo_invoke_action(call: Call, args: Invocation) -> Result:
    """Run another action on a record, once approved. Without actionName, lists that record's."""
    from permitwork.systems.maximo.actions import invoking, staging

    maximo, name = maximo_of(call), args.action_name
    if name is None:
        return await _allowed(call, args, 0)

    async def plan() -> list[Step]:
        structure, record, _ = await staging.target_of(call, maximo, args.ws_id, args.os_name, args.rest_id)
        return [await invoking.InvokeAction(maximo).plan(structure, record, name.strip(), args.params)]

    return staging.with_output(call, *await staging.commit_alone(call, maximo, plan))


class Reading(Arguments):
    assetnum: str | None = None
    location: str | None = None
    siteid: str | None = None
    meter: str
    reading: str = Field(min_length=1)
    date: str | None = None
    ws_id: str | None = None


@ACTIONS.tool(Effect.STAGE)
async def maximo_add_meter_reading(call: Call, args: Reading) -> Result:
    """Stage a meter reading of an asset or location: the value shown or, on a DELTA meter, the increase."""
    from permitwork.systems.maximo.actions import meters, staging

    if bool(args.assetnum) == bool(args.location):
        raise Failure("bad_arguments", "a meter belongs to an asset or a location", "give assetnum or location")
    maximo = maximo_of(call)
    zone = await maximo.zone()
    try:
        taken = moment(args.date or datetime.now(zone).isoformat(), zone).isoformat()
    except ValueError:
        raise Failure(
            "bad_arguments", f"date cannot be {quoted(args.date, 40)}", f"give {EXPECTED[Kind.DATETIME]}"
        ) from None
    into = (await staging.opened_in(call, maximo, args.ws_id)).working_set if args.ws_id else None
    named = given(assetnum=args.assetnum, location=args.location, siteid=args.siteid)
    keys = {name: text.strip().upper() for name, text in named.items()}
    owner = "ASSET" if args.assetnum else "LOCATIONS"
    step = await meters.AddReading(maximo).plan(owner, keys, args.meter.strip().upper(), args.reading.strip(), taken)
    return await staging.stage(call, maximo, [step], into)


class ScriptCall(Arguments):
    script_name: str
    http_method: Literal["POST", "GET"] = "POST"
    params: dict[str, Scalar] = Field(default_factory=dict)
    body: dict[str, Any] | None = None


@SCRIPTS.tool(Effect.COMMIT)
async def maximo_invoke_automation_script(call: Call, args: ScriptCall) -> Result:
    """Call an automation script that the policy names, once approved. params go in the query string."""
    from permitwork.systems.maximo.actions import scripts, staging

    maximo = maximo_of(call)
    if args.http_method == "GET" and args.body is not None:
        raise Failure("bad_arguments", "a GET has no body", "use POST, or params")

    async def plan() -> list[Step]:
        return [await scripts.CallScript(maximo).plan(args.script_name, args.http_method, args.params, args.body)]

    return staging.with_output(call, *await staging.commit_alone(call, maximo, plan))


ACTION_TOOLS = (
    maximo_invoke_action,
    maximo_add_meter_reading,
    maximo_get_allowed_actions,
    maximo_invoke_automation_script,
)
