"""KPIs as one HTML page that needs nothing else: no script, font or image."""

from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from permitwork.core.kpis.counting import Work
from permitwork.core.kpis.figures import Figures

_MOST_COLUMNS = 60
_RANKINGS = {"failures": "Most failures", "cost": "Highest cost", "downtime_hours": "Most downtime, in hours"}


class Bar(NamedTuple):
    label: str
    value: float


def report_page(figures: Figures, where: str | None) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = _number
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    unit, columns = _columns(figures.counts.months)
    rankings = {
        title: [Bar(line.asset, getattr(line, by)) for line in figures.worst[by]] for by, title in _RANKINGS.items()
    }
    return template.render(
        figures=figures,
        where=where,
        backlog=[Bar(*age) for age in figures.backlog.items() if figures.counts.backlog],
        rankings=rankings,
        kinds=list(Work),
        unit=unit,
        columns=columns,
        tallest=max((column.total() for column in columns.values()), default=0),
    )


def _columns(months: dict[str, Counter[Work]]) -> tuple[str, dict[str, Counter[Work]]]:
    """Jobs in each month, or in each year of a long history. An empty one keeps its place."""
    if not months:
        return "month", {}
    first, last = (int(month[:4]) * 12 + int(month[5:]) - 1 for month in (min(months), max(months)))
    by_year = last - first >= _MOST_COLUMNS
    columns: dict[str, Counter[Work]] = {}
    for month in (f"{number // 12:04}-{number % 12 + 1:02}" for number in range(first, last + 1)):
        columns.setdefault(month[:4] if by_year else month, Counter()).update(months.get(month, ()))
    if len(columns) > _MOST_COLUMNS:  # A stray date must not squeeze the rest.
        return "year with any", {year: jobs for year, jobs in columns.items() if jobs}
    return "year" if by_year else "month", columns


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 or value == int(value) else f"{value:,.2f}".rstrip("0")


def is_report(path: Path) -> bool:
    with path.open("rb") as page:
        return b"<title>Maintenance report:" in page.read(1000)
