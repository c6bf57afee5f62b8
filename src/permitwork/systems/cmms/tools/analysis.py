"""The tools that query any table, total it, search past work and work out KPIs."""

from pydantic import Field

from permitwork.core.aggregates.request import TotalsArguments
from permitwork.core.call import Call
from permitwork.core.kpis.jobs import History
from permitwork.core.kpis.request import KpiArguments
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments, FilterText
from permitwork.core.tools.definition import Effect
from permitwork.systems.cmms.tools.common import SnakeCaseArguments, cmms_of, cmms_tool


class Query(Arguments):
    table: str
    where: FilterText | None = None
    select: list[str] = Field(default_factory=list, max_length=100)
    order_by: list[str] = Field(default_factory=list, max_length=8)
    limit: int = Field(20, ge=1, le=1000)
    offset: int = Field(0, ge=0, lt=2**31)


@cmms_tool(Effect.READ)
async def cmms_query(call: Call, args: Query) -> Result:
    """Rows and field names of a table: assets, locations, users, work_orders, alarms, meters, readings, pm_schedules,
    labour, failure_codes. where is SQL-like: cost > 100 and asset.type = 'pump' and created_at >= today-30d.
    orderBy: -field descends."""
    from permitwork.systems.cmms.queries import rows

    return await rows(call, args.table, args.where, args.select, args.order_by, args.limit, args.offset)


class Aggregate(TotalsArguments):
    table: str
    where: FilterText | None = None


@cmms_tool(Effect.READ)
async def cmms_aggregate(call: Call, args: Aggregate) -> Result:
    """Exact totals of all matching rows. groupBy: fields, asset.type, or day/week/month/quarter/year(field). measures:
    count (default), sum/avg/min/max(field). sort: e.g. -count. table and where as in cmms_query."""
    from permitwork.systems.cmms.queries import totals

    return await totals(cmms_of(call), args.table, args.where, args)


class Similar(SnakeCaseArguments):
    text: str = Field(description="The problem, in any spelling")
    asset_id: str | None = Field(None, description="Only its work")
    limit: int = Field(5, ge=1, le=20, description="1 to 20")


@cmms_tool(Effect.READ)
async def find_similar_work(call: Call, args: Similar) -> Result:
    """Past work orders that read like a problem, and how they were resolved. Forgives typos and abbreviations."""
    from permitwork.systems.cmms.queries import similar_work

    return await similar_work(cmms_of(call), args.text, args.asset_id, args.limit)


@cmms_tool(Effect.READ)
async def cmms_kpis(call: Call, args: KpiArguments) -> Result:
    """MTBF, MTTR, downtime, availability, PM compliance, backlog by age, reactive share and worst assets, with
    formulas. where filters work_orders. since, until: dates, default all history."""
    from permitwork.core.kpis.result import kpi_result

    return await kpi_result(call, "cmms", args)


async def work_history(call: Call, args: KpiArguments) -> History:
    from permitwork.systems.cmms.jobs import history

    return await history(cmms_of(call), args)


ANALYSIS_TOOLS = (cmms_query, cmms_aggregate, find_similar_work, cmms_kpis)
