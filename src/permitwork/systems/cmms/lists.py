"""The typed lists of assets, alarms and work orders."""

from collections.abc import Mapping

from permitwork.core.call import Call
from permitwork.core.filters.patterns import containing
from permitwork.core.records.values import Kind, Value
from permitwork.core.results import Result
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.where import AnyOf, Test, Where, equal
from permitwork.systems.cmms.connector import Cmms
from permitwork.systems.cmms.paging import Listing
from permitwork.systems.cmms.reading import require_visible
from permitwork.systems.cmms.shapes import shape_of
from permitwork.systems.cmms.tools.common import cmms_of
from permitwork.systems.cmms.values import stored
from permitwork.systems.cmms.views import View, during, overdue, ranked, table_of
from permitwork.systems.cmms.vocabulary import ACTIVE, CRITICALITIES, PRIORITIES, SEVERITIES, rank_of

_SEARCHED = ("id", "name", "type", "location", "manufacturer", "model", "serial")
_RANKS = {"criticality": CRITICALITIES, "severity": SEVERITIES, "priority": PRIORITIES}
_FIELD_OF = {"since": "raised_at", "overdue_only": "due_date", "query": "id"}


async def page(call: Call, table: str, filters: Mapping[str, Value], limit: int, offset: int) -> Result:
    cmms = cmms_of(call)
    cmms.policy.check_structure(table)
    where = [_condition(cmms, table, name, value) for name, value in filters.items() if value]
    if filters.get("overdue_only") and (filters["status"] or filters["priority"]):
        # Alone, either would lead the database through all of finished history.
        stages = [stage for stage in ACTIVE if filters["status"] in (None, stage)]
        where.append(Test("stage", "in", stages) if stages else AnyOf([]))

    def show(plant: Plant, rows: list[Row], total: int, next_offset: int | None) -> Result:
        view, facts = View(plant, cmms.policy, cmms.now), {"total": total, "next_offset": next_offset}
        items = [view.item(table, row) for row in rows]
        return Result(facts | view.marks, [table_of("items", items)], structured={"items": items} | facts)

    return await Listing(table, where, ["sort_key"], filters).page(call, limit, offset, show)


def _condition(cmms: Cmms, table: str, name: str, value: Value) -> Where:
    shape = shape_of(table, cmms.policy)
    require_visible(shape, _FIELD_OF.get(name, name))
    text = str(stored(name, Kind.TEXT, value))
    match name:
        case "since":
            return during("raised_at", stored(name, Kind.DATETIME, value, cmms.time_zone))
        case "overdue_only":
            return overdue(cmms.now)
        case "query":
            pattern = containing(text.strip().lower())
            return AnyOf([Test(one, "like", [pattern], ignores_case=True) for one in _SEARCHED if one in shape.fields])
        case "status" if table == "work_orders":
            return equal(stage=text)
        case "status":
            return Test(name, "in", [text, text.upper(), text.title()])  # As imported files spell it.
    return ranked(rank_of(text, _RANKS[name])) if name in _RANKS else equal(**{name: text})
