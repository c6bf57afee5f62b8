from permitwork.core.call import Call
from permitwork.core.kpis.jobs import History
from permitwork.core.kpis.request import KpiArguments
from permitwork.core.results import Result
from permitwork.core.tools.definition import Effect
from permitwork.systems.maximo.tools.common import MAXIMO, maximo_of

HANDOVER_STEPS = (
    "In Maximo, use os_query_builder on MXAPIWODETAIL, always with istask = false, for: work reported in the last "
    "shift (reportdate >= now-12h); work under way or waiting (status_maxvalue in ('INPRG','WMATL')); overdue work "
    "(targcompdate < now and status_maxvalue not in ('COMP','CLOSE','CAN')), by wopriority; and work finished in the "
    "last shift (actfinish >= now-12h). On MXAPIASSET, find isrunning = false. An area is a siteid or a location."
)


async def work_history(call: Call, args: KpiArguments) -> History:
    from permitwork.systems.maximo.kpis.history import history

    return await history(maximo_of(call), args)


@MAXIMO.tool(Effect.READ)
async def maximo_kpis(call: Call, args: KpiArguments) -> Result:
    """MTBF, MTTR, downtime, availability, PM compliance, backlog age, reactive share, worst assets. where filters work
    orders. since, until: dates."""
    from permitwork.core.kpis.result import kpi_result

    return await kpi_result(call, "maximo", args)
