from permitwork.core.call import Call
from permitwork.core.results import Result
from permitwork.core.sheets.table import Extract, Sheets, Table, Wish
from permitwork.core.sheets.tools import ImportArguments, export_file, import_file
from permitwork.core.tools.definition import Effect
from permitwork.systems.cmms.tools.common import SnakeCaseArguments, cmms_of, cmms_tool
from permitwork.systems.cmms.vocabulary import TableName


async def _table(call: Call, name: str) -> Table:
    from permitwork.systems.cmms.sheets.table import PlantTable

    return await PlantTable.named(call, cmms_of(call), name)


async def _extract(call: Call, name: str, wish: Wish) -> Extract:
    from permitwork.systems.cmms.sheets.table import extract

    return await extract(cmms_of(call), name, wish)


class Import(ImportArguments, SnakeCaseArguments):
    table: TableName


@cmms_tool(Effect.STAGE, idempotent=True)
async def cmms_import(call: Call, args: Import) -> Result:
    """Stage a CSV or xlsx file's rows as creates and updates, for ws_commit. Headers match field names. History
    creates the assets that it names. A first import replaces the sample plant with your own."""
    return await import_file(call, await _table(call, args.table), args)


class Export(Wish, SnakeCaseArguments):
    table: TableName
    path: str


@cmms_tool(Effect.READ)
async def cmms_export(call: Call, args: Export) -> Result:
    """Save all matching rows as .xlsx or .csv. Importing it writes only edited cells."""
    return await export_file(call, await _extract(call, args.table, args), args.path)


CMMS_SHEETS = Sheets(_table, _extract)
SHEET_TOOLS = (cmms_import, cmms_export)
