import time

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.results import Result
from permitwork.core.sheets.table import Extract, Sheets, Table, Wish
from permitwork.core.sheets.tools import SHEETS, ImportArguments, export_file, import_file
from permitwork.core.tools.definition import Effect
from permitwork.core.working_sets.access import Opened, new_working_set
from permitwork.systems.maximo.metadata.names import structure_name
from permitwork.systems.maximo.tools.common import maximo_of


async def _table(call: Call, name: str) -> Table:
    from permitwork.systems.maximo.sheets.table import Structure

    maximo, structure = maximo_of(call), structure_name(name)
    return Structure(maximo, structure, await maximo.shape(structure))


async def _extract(call: Call, name: str, wish: Wish) -> Extract:
    from permitwork.systems.maximo.sheets.extract import extract

    maximo = maximo_of(call)
    working_set = new_working_set(call, maximo, structure_name(name))
    request = {"osName": name, "where": wish.where, "select": wish.select, "orderBy": wish.order_by}
    working_set.query = {"request": request, "asked_at": time.time()}
    return await extract(maximo, working_set)


class Import(ImportArguments):
    os_name: str


@SHEETS.tool(Effect.STAGE)
async def maximo_import(call: Call, args: Import) -> Result:
    """Stage a CSV or xlsx file's rows as creates and updates, for ws_commit. Headers match field names or titles."""
    return await import_file(call, await _table(call, args.os_name), args)


class Export(Wish):
    path: str
    os_name: str | None = None
    ws_id: str | None = Field(None, description="Or this query")


@SHEETS.tool(Effect.READ)
async def maximo_export(call: Call, args: Export) -> Result:
    """Save all rows of a query as .xlsx or .csv. Importing it writes only edited cells."""
    from permitwork.systems.maximo.sheets.extract import extract

    if args.os_name and not args.ws_id:
        return await export_file(call, await _extract(call, args.os_name, args), args.path)
    if not args.ws_id or args.where or args.select or args.order_by:
        raise Failure("bad_arguments", "an export takes one query", "give osName with where and select, or only wsId")
    opened = await Opened.by_id(call, args.ws_id)
    if opened.working_set.query is None or opened.connector is not maximo_of(call):
        raise Failure("no_query", "this working set was not made by a Maximo query", "give osName instead")
    return await export_file(call, await extract(maximo_of(call), opened.working_set), args.path)


MAXIMO_SHEETS = Sheets(_table, _extract)
SHEET_TOOLS = (maximo_import, maximo_export)
