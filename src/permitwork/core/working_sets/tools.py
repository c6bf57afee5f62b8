"""The `ws_*` tools that read and stage. They serve any system."""

from typing import Any

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments, FilterText, Scalar
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.core.working_sets import reading, staging

ROWS = Toolset("rows")
STAGING = Toolset("staging")
ACTIVE_RECORD = Toolset("active_record", "full")


class InWorkingSet(Arguments):
    ws_id: str


class OnRecord(InWorkingSet):
    rest_id: str


class Load(InWorkingSet):
    next: bool = False
    use_lean: bool = True


@ROWS.tool(Effect.READ)
async def ws_load(call: Call, args: Load) -> Result:
    """Read the query again from the start, or with next=true the rows after the last one shown."""
    return await reading.load(call, args.ws_id, go_on=args.next, lean=args.use_lean)


class GetRecords(InWorkingSet):
    rest_id: str | None = None
    field: str | None = None
    offset: int = Field(0, ge=0)
    use_lean: bool = True


@ROWS.tool(Effect.READ)
async def ws_get_records(call: Call, args: GetRecords) -> Result:
    """Show rows already loaded. With restId and field: one shortened text, whole."""
    if args.rest_id and args.field:
        return await reading.show_text(call, args.ws_id, args.rest_id, args.field, args.offset)
    if args.rest_id:
        return await reading.show_one(call, args.ws_id, args.rest_id, lean=args.use_lean)
    if args.field:
        raise Failure("bad_arguments", "field needs restId", "add a row number such as #1")
    return await reading.show(call, args.ws_id, offset=args.offset, lean=args.use_lean)


@ROWS.tool(Effect.READ)
async def ws_remove(call: Call, args: InWorkingSet) -> Result:
    """Drop a working set and anything staged in it. Optional: idle ones expire."""
    return await staging.remove(call, args.ws_id)


class UpdateField(InWorkingSet):
    rest_id: str = Field(description='Row "#3", rows "#1-10,#14", or a label as shown, rest id, href or unique id')
    field: str
    value: Scalar = Field(description="Empty clears it")


@STAGING.tool(Effect.STAGE)
async def ws_update_field(call: Call, args: UpdateField) -> Result:
    """Stage one field on one record (not status or keys). Staging tools answer with a preview and write nothing
    until ws_commit."""
    return await staging.update(call, args.ws_id, [(args.rest_id, {args.field: args.value})])


class RecordUpdate(Arguments):
    rest_id: str
    fields: dict[str, Any] = Field(min_length=1)


class MultiUpdate(InWorkingSet):
    updates: list[RecordUpdate] = Field(min_length=1)


@STAGING.tool(Effect.STAGE)
async def ws_multi_update(call: Call, args: MultiUpdate) -> Result:
    """Stage different values on several records. fields maps name to value (null clears) or child to rows to merge."""
    return await staging.update(call, args.ws_id, [(update.rest_id, update.fields) for update in args.updates])


class BatchUpdate(InWorkingSet):
    fields: dict[str, Any] = Field(min_length=1)
    where: FilterText | None = None


@STAGING.tool(Effect.STAGE)
async def ws_batch_update(call: Call, args: BatchUpdate) -> Result:
    """Stage the same fields on every row of the query, shown or not. where narrows it, in SQL."""
    return await staging.update_all(call, args.ws_id, args.fields, args.where)


class AddChild(OnRecord):
    child: str
    fields: dict[str, Any] = Field(min_length=1)


@STAGING.tool(Effect.STAGE)
async def ws_add_child_record(call: Call, args: AddChild) -> Result:
    """Stage a child row (e.g. worklog). If fields hold an existing row's key, that row is updated. Other rows are
    kept. Grandchildren nest as lists."""
    return await staging.update(call, args.ws_id, [(args.rest_id, {args.child: [args.fields]})])


class RemoveChild(OnRecord):
    child: str
    key_values: dict[str, Any] = Field(min_length=1)


@STAGING.tool(Effect.STAGE)
async def ws_remove_child_record(call: Call, args: RemoveChild) -> Result:
    """Stage removing the one child row that has keyValues. child may be a path: poline.pocost."""
    return await staging.remove_child(call, args.ws_id, args.rest_id, args.child, args.key_values)


class UpdateDraft(InWorkingSet):
    fields: dict[str, Any] = Field(min_length=1)
    rest_id: str | None = None


@STAGING.tool(Effect.STAGE)
async def ws_update_draft(call: Call, args: UpdateDraft) -> Result:
    """Set more fields on a new record's draft."""
    return await staging.update_draft(call, args.ws_id, args.fields, args.rest_id)


@STAGING.tool(Effect.STAGE)
async def ws_delete_record(call: Call, args: OnRecord) -> Result:
    """Stage deleting a record. Cannot be undone."""
    return await staging.delete(call, args.ws_id, args.rest_id)


class Discard(InWorkingSet):
    rest_id: str | None = None


@STAGING.tool(Effect.STAGE)
async def ws_discard(call: Call, args: Discard) -> Result:
    """Drop staged changes: all, or one record's."""
    return await staging.discard(call, args.ws_id, args.rest_id)


@ACTIVE_RECORD.tool(Effect.READ)
async def ws_set_active(call: Call, args: OnRecord) -> Result:
    """Make a loaded row the active record, which restId "active" then means. A bare number counts rows from 0."""
    return await reading.set_active(call, args.ws_id, args.rest_id)


@ACTIVE_RECORD.tool(Effect.READ)
async def ws_get_active(call: Call, args: InWorkingSet) -> Result:
    """Show the active record."""
    return await reading.show_one(call, args.ws_id, "active", lean=True)


WORKING_SET_TOOLS = (
    ws_load,
    ws_get_records,
    ws_update_field,
    ws_multi_update,
    ws_batch_update,
    ws_add_child_record,
    ws_remove_child_record,
    ws_update_draft,
    ws_delete_record,
    ws_discard,
    ws_remove,
    ws_set_active,
    ws_get_active,
)
