from typing import Literal

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.files.settings import FileSettings
from permitwork.core.results import Result, Table, paged
from permitwork.core.tools.arguments import Arguments, FilterText
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.systems.maximo.metadata.names import structure_name
from permitwork.systems.maximo.tools.common import maximo_of

REPORTS = Toolset("reports", "full")
INTEGRATION = Toolset("integration", "full")


class ReportList(Arguments):
    os_name: str
    offset: int = Field(0, ge=0)


@REPORTS.tool(Effect.READ)
async def maximo_list_reports(call: Call, args: ReportList) -> Result:
    """The reports that can be run on an object structure."""
    from permitwork.systems.maximo.actions import reports

    known = await reports.reports_of(maximo_of(call), structure_name(args.os_name))
    table = Table(("reportName", "description"), list(known.items()), "reports")
    return paged({"total": len(known)}, table, args.offset, call.settings.max_result_chars, "maximo_list_reports")


class ReportRun(Arguments):
    os_name: str
    report_name: str
    where: FilterText
    format: Literal["pdf", "xlsx", "xls", "html"] = "pdf"


@REPORTS.tool(Effect.STAGE)  # A report runs on the server, so a read-only server does not offer it.
async def maximo_run_report(call: Call, args: ReportRun) -> Result:
    """Run a report on the records that match `where`. It comes back as a file."""
    from permitwork.systems.maximo.actions import reports

    structure, limit = structure_name(args.os_name), call.runtime.load(FileSettings).max_attachment_bytes
    file, count = await reports.run(maximo_of(call), structure, args.report_name, args.where, args.format, limit)
    return Result({"fileName": file.name, "records": count, "bytes": len(file.content)}, files=[file])


class Messages(Arguments):
    view: Literal["errors", "tracking"] = "errors"
    where: FilterText | None = None


@INTEGRATION.tool(Effect.READ)
async def maximo_integration_errors(call: Call, args: Messages) -> Result:
    """The latest failed (or tracked) integration messages, with counts by interface and status."""
    from permitwork.systems.maximo.actions import integration

    return await integration.messages(call, maximo_of(call), args.view, args.where)


REPORT_TOOLS = (maximo_list_reports, maximo_run_report, maximo_integration_errors)
