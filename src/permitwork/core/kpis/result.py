"""KPIs as an agent reads them."""

from collections.abc import Mapping

from permitwork.core.call import Call
from permitwork.core.kpis.counting import Counts
from permitwork.core.kpis.figures import AssetLine, Kpi, figures_for
from permitwork.core.kpis.request import KpiArguments
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given


async def kpi_result(call: Call, system: str, args: KpiArguments) -> Result:
    figures = await figures_for(call, system, args)
    counts = figures.counts
    period = counts.period and " to ".join(map(str, counts.period))
    facts: dict[str, object] = {"period": period, "jobs": counts.kinds.total()}
    facts |= {kpi.name: kpi.value for kpi in figures.kpis}
    facts |= given(mttr_from=_repairs_counted(counts))
    facts |= given(left_out=dict(counts.left_out["all"]), sample=figures.history.is_sample)
    explained = Table(("kpi", "value", "unit", "formula", "inputs", "left_out"), [*map(_row, figures.kpis)], "kpis")
    ranked = [(by, *line) for by, lines in figures.worst.items() for line in lines]
    return Result(facts, [explained, Table(("worst_by", *AssetLine._fields), ranked, "worst_assets")])


def _repairs_counted(counts: Counts) -> str:
    """A mean of a few repairs would pass for that of all."""
    untimed = counts.left_out["mttr"]["no repair time"]
    return f"{counts.repairs} timed; {untimed} more record no repair time" if untimed > counts.repairs else ""


def _row(kpi: Kpi) -> list[Value]:
    value = f"undefined: {kpi.why_undefined}" if kpi.value is None else kpi.value
    return [kpi.name, value, kpi.unit, kpi.formula, _listed(kpi.inputs), _listed(kpi.left_out)]


def _listed(numbers: Mapping[str, float]) -> str:
    return "; ".join(f"{name}={number:.15g}" for name, number in numbers.items())
