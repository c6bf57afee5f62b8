"""The plant as the typed tools show it: within the policy, as short text and as structured content."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from permitwork.core.policy import Policy
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.where import Test, Where, equal
from permitwork.systems.cmms.reading import require_visible
from permitwork.systems.cmms.shapes import TRAITS, shape_of
from permitwork.systems.cmms.tools import outputs
from permitwork.systems.cmms.values import timestamp
from permitwork.systems.cmms.vocabulary import ACTIVE, SEVERITIES, STATUSES
from permitwork.systems.cmms.writes.rules import existing

_MODELS: dict[str, type[outputs.Output]] = {
    "assets": outputs.Asset,
    "alarms": outputs.Alarm,
    "work_orders": outputs.WorkOrder,
}
_MOST_RELATED = 50
_TITLE_SOURCES = (("description",), ("component", "failure_code", "cause"), ("resolution",), ("wo_type",))
_LONGEST_STAND_IN = 60


def ranked(rank: int) -> list[Where]:
    """The rows of one priority, severity or criticality: a range of the sort key's index."""
    return [Test("sort_key", ">=", [str(rank)]), Test("sort_key", "<", [str(rank + 1)])]


def during(name: str, start: Value = "", end: str = "A") -> Where:
    """Always with both ends, for which SQLite prefers this column's index to that of the order."""
    return [Test(name, ">=", [start]), Test(name, "<", [end])]


def overdue(now: datetime) -> Where:
    return during("active_due_date", end=now.date().isoformat())


def table_of(name: str, rows: Sequence[Row]) -> Table:
    """Without the columns that are empty throughout."""
    columns = [column for column in (rows[0] if rows else ()) if any(row[column] not in (None, "") for row in rows)]
    return Table(columns, [[row[column] for column in columns] for row in rows], name)


class View:
    def __init__(self, plant: Plant, policy: Policy, now: datetime) -> None:
        self._plant = plant
        self._policy = policy
        self._now = now
        self.marks = given(sample=plant.is_sample)

    def item(self, table: str, row: Row) -> Row:
        self._policy.check_structure(table)
        if table == "work_orders":
            is_overdue = (row["active_due_date"] or "9") < self._now.date().isoformat()
            row = row | {"status": row["stage"], "description": row["description"] or ""}
            row["title"] = row["title"] or self._stand_in_title(row)
            row["overdue"] = None if self._policy.hides(table, "due_date") else is_overdue
        shown = _MODELS[table].model_fields
        return {name: None if name != "id" and self._policy.hides(table, name) else row[name] for name in shown}

    def _stand_in_title(self, work_order: Row) -> str:
        """Imported history may have none. The stored row stays as its file had it."""
        for names in _TITLE_SOURCES:
            texts = (work_order[name] or "" for name in names if not self._policy.hides("work_orders", name))
            if words := " ".join(texts).split():
                title = " ".join(words)
                return title if len(title) <= _LONGEST_STAND_IN else f"{title[:_LONGEST_STAND_IN]}…"
        return "untitled"

    def overview(self) -> Result:
        plant, active = self._plant, equal(state="active")
        require_visible(shape_of("assets", self._policy), "status", "criticality")
        require_visible(shape_of("alarms", self._policy), "state", "severity", "asset_id")
        require_visible(shape_of("work_orders", self._policy), "status", "due_date")
        class_a = [*active, Test("asset.criticality", "in", ["A", "a"])]
        facts = {
            "as_of": timestamp(self._now),
            "sample": plant.is_sample,
            "assets_by_status": self._counts("assets", [], "status", TRAITS["assets"].choices["status"]),
            "active_alarms_by_severity": self._counts("alarms", active, "severity", SEVERITIES),
            "work_orders_by_status": self._counts("work_orders", [], "stage", STATUSES),
            "overdue_work_orders": plant.count("work_orders", overdue(self._now)),
            "critical_assets_with_active_alarms": sorted(
                row[0] for row in plant.totals("alarms", class_a, ["asset_id"], [])
            ),
        }
        return Result(facts)

    def asset(self, asset_id: str) -> Result:
        self._policy.check_structure("assets")
        asset = self.item("assets", existing(self._plant, "assets", asset_id))
        here = equal(asset_id=asset_id)
        alarms = self._related("alarms", [*here, Test("state", "in", ["active", "acknowledged"])], "sort_key")
        work = self._related("work_orders", [*here, Test("stage", "in", ACTIVE)], "sort_key")
        done = self._related("work_orders", [*here, during("completed_at")], "-completed_at", 1)
        related = {"active_alarms": alarms[:_MOST_RELATED], "open_work_orders": work[:_MOST_RELATED]}
        last = {"last_completed_work_order": next(iter(done), None)}
        is_cut = max(len(alarms), len(work)) > _MOST_RELATED
        more = given(more=is_cut and f"only the first {_MOST_RELATED}: use list_alarms or list_work_orders")
        facts = {"asset": _filled(asset), "last_completed_work_order": (done and _filled(done[0])) or None}
        counts = {name: len(rows) for name, rows in related.items()}
        tables = [table_of(name, rows) for name, rows in related.items()]
        return Result(facts | counts | more | self.marks, tables, structured={"asset": asset} | related | last | more)

    def work_order(self, work_order_id: str) -> Result:
        self._policy.check_structure("work_orders")
        work_order = self.item("work_orders", existing(self._plant, "work_orders", work_order_id))
        events = self._plant.rows(
            "events", equal(work_order_id=work_order_id), ["id"], names=outputs.Event.model_fields
        )
        # The history repeats some of the work order's fields.
        repeats = {"actor": ("assignee", "created_by"), "note": ("assignee", "resolution")}
        repeats |= dict.fromkeys(("from_status", "to_status"), ("status", "stage"))
        hidden = {
            name: None for name, of in repeats.items() if any(self._policy.hides("work_orders", one) for one in of)
        }
        events = [event | hidden for event in events]
        facts = {"work_order": _filled(work_order)} | self.marks
        return Result(facts, [table_of("events", events)], structured={"work_order": work_order, "events": events})

    def acknowledgement(self, alarm_id: str, *, already: bool) -> Result:
        alarm = self.item("alarms", existing(self._plant, "alarms", alarm_id))
        answer = {"alarm": alarm, "already_acknowledged": already}
        return Result(answer | {"alarm": _filled(alarm)} | self.marks, structured=answer)

    def _related(self, table: str, where: Where, order: str, limit: int = _MOST_RELATED + 1) -> list[Row]:
        if not self._policy.allows_structure(table) or self._policy.hides(table, "asset_id"):
            return []
        return [self.item(table, row) for row in self._plant.rows(table, where, [order], limit)]

    def _counts(self, table: str, where: Where, name: str, known: Iterable[str]) -> dict[str, int]:
        counts = Counter(dict.fromkeys(known, 0))
        for value, count in self._plant.totals(table, where, [name], [("count", "")]):
            counts[(value or "unknown").lower()] += count
        return dict(counts)


def _filled(item: Row) -> dict[str, Any]:
    return {name: value for name, value in item.items() if value not in (None, "")}
