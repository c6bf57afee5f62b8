import time
from typing import Any

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.records.values import Kind
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect
from permitwork.core.working_sets import reading, staging
from permitwork.core.working_sets.tools import STAGING
from permitwork.systems.maximo.metadata.names import structure_name
from permitwork.systems.maximo.query.request import Query
from permitwork.systems.maximo.tools.common import MAXIMO, maximo_of


@MAXIMO.tool(Effect.READ)
async def os_query_builder(call: Call, args: Query) -> Result:
    """Query Maximo. Answers with a working set (wsId), the true total and the first page as CSV; columns under
    "same" hold for every row. Other tools take a row's # as restId. Wrong names are refused with the nearest ones."""
    query = {"request": args.model_dump(by_alias=True, exclude_defaults=True), "asked_at": time.time()}
    return await reading.open_query(call, maximo_of(call), structure_name(args.os_name), query, lean=args.use_lean)


class NewRecord(Arguments):
    os_name: str
    fields: dict[str, Any] = Field(default_factory=dict)
    ws_id: str | None = None


@STAGING.tool(Effect.STAGE)
async def ws_init_new_record(call: Call, args: NewRecord) -> Result:
    """Stage a new Maximo record, child rows as lists. Maximo fills in numbers and defaults. Give wsId to add it to
    a working set."""
    maximo, structure = maximo_of(call), structure_name(args.os_name)
    result = await staging.create(call, maximo, structure, args.fields, args.ws_id)
    if not args.fields:
        shape = await maximo.shape(structure)
        result.facts["usual_fields"] = [
            field.name
            for field in shape.fields.values()
            if field.required or field.name in shape.summary_fields or field.name == shape.site_field
            if not (field.read_only or field.default is not None or field.kind is Kind.BOOLEAN)
            if field.name != shape.status_field
        ]
    return result
