from permitwork.core.aggregates.request import TotalsArguments
from permitwork.core.aggregates.result import totals_result
from permitwork.core.call import Call
from permitwork.core.results import Result
from permitwork.core.tools.arguments import FilterText
from permitwork.core.tools.definition import Effect
from permitwork.systems.maximo.metadata.names import structure_name
from permitwork.systems.maximo.tools.common import MAXIMO, maximo_of


class Aggregate(TotalsArguments):
    os_name: str
    where: FilterText | None = None


@MAXIMO.tool(Effect.READ)
async def maximo_aggregate(call: Call, args: Aggregate) -> Result:
    """Exact totals of all matching records. groupBy: fields, asset.priority, or day/week/month/quarter/year(field).
    measures: count (default), sum/avg/min/max(field). sort: e.g. -count. where as in os_query_builder."""
    from permitwork.systems.maximo.totals.totalling import total

    tally = await total(maximo_of(call), structure_name(args.os_name), args.where, args)
    return totals_result(tally, call.settings.max_result_chars)
