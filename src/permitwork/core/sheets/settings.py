"""Limits on spreadsheets."""

from typing import Annotated

from permitwork.core.errors import Failure
from permitwork.core.settings import Positive, SettingsGroup, setting


class SheetSettings(SettingsGroup):
    max_mb: Annotated[Positive, setting("MCP_MAX_SHEET_MB", "Megabytes in a spreadsheet to import, unpacked")] = 100
    max_rows: Annotated[Positive, setting("MCP_MAX_SHEET_ROWS", "Rows in one import or export")] = 1_000_000


def too_many_rows(limit: int) -> Failure:
    remedy = "take it in parts, or ask the operator to raise MCP_MAX_SHEET_ROWS"
    return Failure("too_many_rows", f"a spreadsheet holds at most {limit:,} rows", remedy)
