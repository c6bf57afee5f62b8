"""The tools of copilot mode."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Literal, cast

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.plans.review import some_of
from permitwork.core.plans.steps import Step
from permitwork.core.results import Result, Table, given, paged
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.systems.maximo.copilot.settings import CopilotSettings
from permitwork.systems.maximo.tools.common import maximo_of

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo
    from permitwork.systems.maximo.copilot.database import OnPending

COPILOT = Toolset("copilot", offered=lambda runtime: runtime.load(CopilotSettings).enabled)
COMPARING = Toolset(
    "compare", offered=lambda runtime: COPILOT.offered(runtime) and len(runtime.connections.of("maximo")) > 1
)


class Paged(Arguments):
    offset: int = Field(0, ge=0)


class Confirmed(Arguments):
    confirm: bool = Field(False, description="True to go ahead. A person still approves")


def _require_confirm(args: Confirmed, what: str) -> None:
    if not args.confirm:
        raise Failure("confirmation_required", what, "call again with confirm=true, and a person will be asked")


async def _commit(call: Call, plan: Callable[[], Awaitable[Sequence[Step]]]) -> Result:
    from permitwork.systems.maximo.actions.staging import commit_alone

    return (await commit_alone(call, maximo_of(call), plan))[0]


@COPILOT.tool(Effect.READ)
async def maximo_dbconfig_status(call: Call, args: Paged) -> Result:
    """Pending database configuration: level (NONE, NONSTRUCT, STRUCT), the changes, Admin Mode, permissions. To
    configure Maximo, query and stage DMMAXDOMAIN, DMMAXOBJECTCFG (children maxattributecfg, maxsysindexes),
    DMMAXRELATIONSHIP or DMSCRIPT like any records, and ws_commit. Objects then need maximo_dbconfig_apply."""
    from permitwork.systems.maximo.copilot.database import read_status

    status = await read_status(maximo_of(call))
    facts = {"level": status.level, "adminMode": status.admin_mode, "running": status.running}
    facts |= {"permissions": status.permissions, "total": len(status.pending)}
    return paged(facts, status.table, args.offset, call.settings.max_result_chars, "maximo_dbconfig_status")


@COPILOT.tool(Effect.READ)
async def maximo_dbconfig_apply_status(call: Call, args: Arguments) -> Result:
    """Configure Database's phase (CLEAN, PENDING, RUNNING) and Maximo's messages."""
    from permitwork.systems.maximo.copilot.database import read_status

    status = await read_status(maximo_of(call))
    return Result({"phase": status.phase, "adminMode": status.admin_mode, "configmessages": status.messages})


class Apply(Confirmed):
    confirm_token: str = Field("", description="APPLY")


@COPILOT.tool(Effect.COMMIT)
async def maximo_dbconfig_apply(call: Call, args: Apply) -> Result:
    """Apply every pending configuration change to the database. STRUCT changes need Admin Mode on first."""
    from permitwork.systems.maximo.copilot.database import ApplyConfiguration

    also_needs = "" if args.confirm_token == "APPLY" else ' and confirmToken="APPLY"'
    return await _on_pending(call, ApplyConfiguration(maximo_of(call)), args.confirm and not also_needs, also_needs)


@COPILOT.tool(Effect.COMMIT)
async def maximo_dbconfig_discard(call: Call, args: Confirmed) -> Result:
    """Discard every pending configuration change, anyone's. Nothing applied is touched."""
    from permitwork.systems.maximo.copilot.database import DiscardConfiguration

    return await _on_pending(call, DiscardConfiguration(maximo_of(call)), args.confirm)


async def _on_pending(call: Call, action: "OnPending", is_confirmed: bool, also_needs: str = "") -> Result:
    async def plan() -> list[Step]:
        step = await action.plan()
        if not is_confirmed:
            changes = [name for name in step.arguments if name != "level"]
            problem = f"this would {action.request} {len(changes)} changes ({some_of(changes, 10)})"
            raise Failure("confirmation_required", problem, f"call again with confirm=true{also_needs}")
        return [step]

    return await _commit(call, plan)


class AdminMode(Confirmed):
    action: Literal["on", "off", "cancel"]


@COPILOT.tool(Effect.COMMIT)
async def maximo_admin_mode(call: Call, args: AdminMode) -> Result:
    """Turn Admin Mode on (signs users out) or off, or cancel a pending start."""
    from permitwork.systems.maximo.copilot.admin_mode import SwitchAdminMode

    async def plan() -> list[Step]:
        step = await SwitchAdminMode(maximo_of(call)).plan(args.action)
        _require_confirm(args, f"this would turn Admin Mode {step.fields['state'].after}")
        return [step]

    return await _commit(call, plan)


class SystemProperty(Confirmed, Paged):
    action: Literal["get", "list", "set"] = "get"
    name: str = Field("", max_length=200, description="For list, part of a name")
    value: str | None = Field(None, max_length=4000)
    clear: bool = False


@COPILOT.tool(Effect.COMMIT)
async def maximo_system_property(call: Call, args: SystemProperty) -> Result:
    """Get, list or set system properties. Secret ones are never shown or set."""
    from permitwork.systems.maximo.copilot import properties

    maximo, name = maximo_of(call), args.name.strip()
    if args.action == "list":
        listed = await properties.list_properties(maximo, name or "*")
        table = Table(("name", "value", "secret", "liveRefresh", "description"), listed, "properties")
        return paged({"total": len(listed)}, table, args.offset, call.settings.max_result_chars, "action=list")
    if not name or (args.action == "set" and (args.value is None) != args.clear):
        raise Failure("bad_arguments", "an argument is missing", "give name, and for set either value or clear=true")
    known = await properties.open_property(maximo, name)
    if args.action == "get":
        value = await properties.shown_value(maximo, known)
        differing = {"stored": known.value} if known.value not in (None, value) else {}
        return Result({"name": known.name, "value": value, "liveRefresh": known.live_refresh} | differing)

    async def plan() -> list[Step]:
        _require_confirm(args, f"this would set {known.name}")
        return [await properties.SetProperty(maximo).plan(known, args.value or "")]

    result = await _commit(call, plan)
    result.facts["restartRequired"] = not known.live_refresh
    return result


class Reload(Arguments):
    type: Literal["maxprop", "domain", "script", "presentation", "all"]


@COPILOT.tool(Effect.COMMIT)
async def maximo_reload_cache(call: Call, args: Reload) -> Result:
    """Reload one of Maximo's caches on every server."""
    from permitwork.systems.maximo.copilot.caches import ReloadCache

    async def plan() -> list[Step]:
        return [await ReloadCache(maximo_of(call)).plan(args.type)]

    return await _commit(call, plan)


class Setup(Arguments):
    mode: Literal["status", "provision", "uninstall"] = "status"
    dry_run: bool = True


@COPILOT.tool(Effect.COMMIT)
async def maximo_copilot_setup(call: Call, args: Setup) -> Result:
    """Check readiness; install or remove the MCPUTILS scripts and their signature options. Never grants them."""
    from permitwork.systems.maximo.copilot import installing
    from permitwork.systems.maximo.copilot.readiness import readiness

    maximo = maximo_of(call)
    try:
        utilities = await installing.inspect(maximo)
    except Failure as failure:
        if advice := (await readiness(maximo)).get("notReady"):
            raise Failure(failure.code, failure.problem, advice) from None
        raise
    steps = await installing.steps_for(maximo, args.mode, utilities)
    grants = given(grantsNeeded=args.mode != "uninstall" and installing.grants_needed(utilities))
    if steps and not args.dry_run:

        async def plan() -> list[Step]:
            return steps

        result = await _commit(call, plan)
        result.facts |= grants
        return result
    would = given(would=installing.jobs_of(steps), next=steps and "dryRun=false asks a person")
    return Result(await readiness(maximo) | grants | would, [installing.table_of(utilities)])


class ControlEdit(Arguments):
    op: Literal["insert", "replace", "remove"]
    control_id: str
    position: Literal["after", "before", "inside"] = "after"
    xml: str = Field("", max_length=200_000)


class AppEdit(Paged):
    app: str
    find: str | None = Field(None, description="A control's id for its XML, or text to search controls by")
    ops: list[ControlEdit] = Field([], max_length=100)
    ws_id: str | None = None


@COPILOT.tool(Effect.STAGE)
async def maximo_appdesigner_edit(call: Call, args: AppEdit) -> Result:
    """Without ops, list an application's controls. With ops, stage edits by control id and preview the XML diff,
    for ws_commit. Give wsId to add to earlier edits."""
    from permitwork.systems.maximo.copilot.designer import design

    return await design(call, maximo_of(call), args)


class Compare(Paged):
    source: str = Field(description="The connection to copy from. `connection` is the one to change")
    kind: Literal["domains", "attributes", "scripts"]
    names: list[str] = Field([], max_length=200, description="Domains, objects or scripts. Default: all")
    stage: bool = False


@COMPARING.tool(Effect.STAGE)
async def maximo_compare_config(call: Call, args: Compare) -> Result:
    """List how two Maximos' configuration differs. With stage, stage the additions and changes for ws_commit."""
    from permitwork.systems.maximo.actions.staging import stage
    from permitwork.systems.maximo.copilot.comparing import Difference, compare

    source = cast("Maximo", call.connector_for(call.runtime.connections.named("maximo", args.source).key))
    target = maximo_of(call)
    found = await compare(source, target, args.kind, args.names)
    if args.stage and found.steps:
        return await stage(call, target, found.steps, None)
    table = Table(Difference._fields, found.differences, "differences")
    facts = {"total": len(found.differences), "toStage": len(found.steps)}
    return paged(facts, table, args.offset, call.settings.max_result_chars, "maximo_compare_config")


COPILOT_TOOLS = (
    maximo_copilot_setup,
    maximo_dbconfig_status,
    maximo_dbconfig_apply_status,
    maximo_dbconfig_apply,
    maximo_dbconfig_discard,
    maximo_admin_mode,
    maximo_system_property,
    maximo_reload_cache,
    maximo_appdesigner_edit,
    maximo_compare_config,
)
