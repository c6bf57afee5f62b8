"""Stages what the shared `ws_*` tools cannot say: new objects, links and workflow actions."""

from typing import TYPE_CHECKING

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.plans.preview import preview
from permitwork.core.plans.steps import Step
from permitwork.core.results import Result
from permitwork.core.working_sets import staging
from permitwork.core.working_sets.access import Opened
from permitwork.systems.openpages.objects.view import locate, opened_in
from permitwork.systems.openpages.schema.types import PRIMARY_PARENT
from permitwork.systems.openpages.tools.arguments import Staging
from permitwork.systems.openpages.writes.actions import Advancing, Linking, Starting, Unlinking, check_parent

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages


async def stage(call: Call, openpages: "OpenPages", args: Staging) -> Result:
    opened = await opened_in(call, openpages, args.ws_id)
    if args.action == "create":
        return await _create(call, openpages, opened, args)
    step = await _action(openpages, opened, args)
    ws_id = await staging.stage_steps(call, openpages, [step], opened.working_set if opened else None)
    staged = await call.store.read(lambda tx: tx.working_sets.staged(ws_id))
    return await preview(call, openpages, ws_id, [Step.model_validate(one) for one in staged], {})


async def _create(call: Call, openpages: "OpenPages", opened: Opened | None, args: Staging) -> Result:
    kind = await openpages.catalogue.named(str(args.type))
    fields = dict(args.fields)
    if args.parent:
        parent = await locate(openpages, opened, args.parent)
        await check_parent(openpages, kind.object, parent)
        fields[PRIMARY_PARENT] = parent.title
    # A working set of another type only served to name the parent.
    ws_id = args.ws_id if opened and opened.working_set.subject == kind.object else None
    return await staging.create(call, openpages, kind.object, fields, ws_id)


async def _action(openpages: "OpenPages", opened: Opened | None, args: Staging) -> Step:
    target = await locate(openpages, opened, str(args.rest_id))
    if args.action == "start_workflow":
        return await Starting(openpages).plan(target, args.name)
    if args.action == "workflow_action":
        return await Advancing(openpages).plan(target, args.name, args.comment)
    parent = await locate(openpages, opened, str(args.parent))
    if parent.record.ref == target.record.ref:
        raise Failure("bad_link", "an object cannot be its own parent", "name another")
    return await (Linking if args.action == "link" else Unlinking)(openpages).plan(target, parent)
