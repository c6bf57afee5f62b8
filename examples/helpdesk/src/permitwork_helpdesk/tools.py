from typing import TYPE_CHECKING, Literal, cast

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.plans.commit import stage_and_follow
from permitwork.core.plans.report import report
from permitwork.core.plans.tools import PLAN_TOOLS
from permitwork.core.results import Result, Table, paged
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.core.working_sets.staging import stage_update
from permitwork.core.working_sets.tools import ws_discard

if TYPE_CHECKING:
    from permitwork_helpdesk.connector import Helpdesk

HELPDESK = Toolset("helpdesk")
TICKET = "ticket"


class ListTickets(Arguments):
    status: Literal["open", "closed"] = "open"
    offset: int = Field(0, ge=0)


@HELPDESK.tool(Effect.READ)
async def helpdesk_list_tickets(call: Call, args: ListTickets) -> Result:
    """List help desk tickets."""
    helpdesk = cast("Helpdesk", call.connector("helpdesk"))
    columns = list((await helpdesk.shape(TICKET)).fields)
    rows = [[ticket[name] for name in columns] for ticket in await helpdesk.tickets(args.status)]
    table = Table(columns, rows)
    return paged({"total": len(rows)}, table, args.offset, call.settings.max_result_chars, "helpdesk_list_tickets")


class AssignTicket(Arguments):
    ticket_id: str = Field(pattern=r"^T-\d{1,12}$", description="Such as T-1")
    team: str


@HELPDESK.tool(Effect.COMMIT)
async def helpdesk_assign_ticket(call: Call, args: AssignTicket) -> Result:
    """Assign a ticket to a team, once the person approves."""

    async def stage() -> str:
        return await stage_update(call, call.connector("helpdesk"), TICKET, args.ticket_id, {"team": args.team})

    return report(call, *await stage_and_follow(call, stage))


TOOLS = (helpdesk_list_tickets, helpdesk_assign_ticket, *PLAN_TOOLS, ws_discard)
