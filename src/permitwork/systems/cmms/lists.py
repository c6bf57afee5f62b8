"""Pages of assets, alarms and work orders that do not shift when rows come and go between them."""

import hashlib
from collections.abc import Mapping

from permitwork.core.call import Call
from permitwork.core.filters.patterns import containing
from permitwork.core.records.values import Kind, Value
from permitwork.core.results import Result, largest_that_fits
from permitwork.store.cmms.database import Plants
from permitwork.store.cmms.where import AnyOf, Test, Where, equal
from permitwork.systems.cmms.connector import Cmms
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
    """An offset that this caller was given goes on after the row where that page ended."""
    cmms = cmms_of(call)
    cmms.policy.check_structure(table)
    where = [_condition(cmms, table, name, value) for name, value in filters.items() if value]
    if filters.get("overdue_only") and (filters["status"] or filters["priority"]):
        # Alone, either would lead the database through all of finished history.
        stages = [stage for stage in ACTIVE if filters["status"] in (None, stage)]
        where.append(Test("stage", "in", stages) if stages else AnyOf([]))

    def bookmark(plant_name: str, position: int) -> str:
        return hashlib.sha256(repr((call.caller, plant_name, table, where, position)).encode()).hexdigest()

    def read(plants: Plants) -> tuple[Result, tuple[str, str] | None]:
        plant = plants.served
        view, total = View(plant, cmms.policy, cmms.now), plant.count(table, where)
        last_seen = plants.bookmark(bookmark(plant.name, offset)) if offset else None
        rest = [*where, Test("sort_key", ">", [last_seen])] if last_seen else where
        rows = plant.rows(table, rest, ["sort_key"], limit + 1, 0 if last_seen else offset) if total else []
        items = [view.item(table, row) for row in rows[:limit]]

        def build(shown: int) -> Result:
            facts = {"total": total, "next_offset": offset + shown if shown < len(rows) else None}
            tables = [table_of("items", items[:shown])]
            return Result(facts | view.marks, tables, structured={"items": items[:shown]} | facts)

        shown = largest_that_fits(len(items), build, call.settings.max_result_chars)
        end = (bookmark(plant.name, offset + shown), rows[shown - 1]["sort_key"]) if shown < len(rows) else None
        return build(shown), end

    result, end = await cmms.in_plants(read)
    if end:
        await cmms.database.note(lambda plants: plants.set_bookmark(*end))
    return result


def _condition(cmms: Cmms, table: str, name: str, value: Value) -> Where:
    shape = shape_of(table, cmms.policy)
    require_visible(shape, _FIELD_OF.get(name, name))
    text = str(stored(name, Kind.TEXT, value))
    match name:
        case "since":
            return during("raised_at", stored(name, Kind.DATETIME, value))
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
