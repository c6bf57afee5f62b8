from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.results import Result
from permitwork.core.sheets.table import Extract, Sheets, Table, Wish
from permitwork.core.sheets.tools import ImportArguments, export_file, import_file
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.core.working_sets.access import Opened
from permitwork.systems.openpages.tools.common import asking, openpages_of

OPENPAGES_SHEETS = Toolset("openpages_sheets", "full")


async def _table(call: Call, name: str) -> Table:
    from permitwork.systems.openpages.sheets import TypeTable

    openpages = openpages_of(call)
    return TypeTable(openpages, await openpages.catalogue.named(name))


async def _extract(call: Call, name: str, wish: Wish) -> Extract:
    from permitwork.systems.openpages.sheets import extract_of

    openpages = openpages_of(call)
    kind = await openpages.catalogue.named(name)
    columns = [f"[{kind.field_named(one).name}]" for one in wish.select]
    order = [f"[{kind.field_named(one.lstrip('+-')).name}]{' DESC' * one.startswith('-')}" for one in wish.order_by]
    lines = [f"SELECT {', '.join(columns) or '*'} FROM [{kind.object}]"]
    lines += [f"WHERE {wish.where}"] if wish.where else []
    lines += [f"ORDER BY {', '.join(order)}"] if order else []
    return await extract_of(openpages, await openpages.answer(asking("\n".join(lines))))


class Import(ImportArguments):
    type: str


@OPENPAGES_SHEETS.tool(Effect.STAGE)
async def wxo_op_import(call: Call, args: Import) -> Result:
    """Stage a CSV or xlsx file's rows as OpenPages creates and updates, for ws_commit. Headers match labels or names.
    Rows match by Resource ID or Name; a Parent column takes an id or Type/Name."""
    return await import_file(call, await _table(call, args.type), args)


class Export(Arguments):
    path: str
    ws_id: str | None = None
    sql: str | None = Field(None, description="Or this query")


@OPENPAGES_SHEETS.tool(Effect.READ)
async def wxo_op_export(call: Call, args: Export) -> Result:
    """Save all rows of an OpenPages query as .xlsx or .csv. Importing it writes only edited cells."""
    from permitwork.systems.openpages.sheets import extract_of

    if bool(args.ws_id) == bool(args.sql):
        raise Failure("bad_arguments", "an export takes one query", "give either wsId or sql")
    openpages, asked = openpages_of(call), asking(args.sql or "")
    if args.ws_id:
        opened = await Opened.by_id(call, args.ws_id)
        if opened.working_set.query is None or opened.connector is not openpages:
            raise Failure("no_query", "this working set was not made by an OpenPages query", "give sql instead")
        asked = opened.working_set.query
    return await export_file(call, await extract_of(openpages, await openpages.answer(asked)), args.path)


SHEETS = Sheets(_table, _extract)
