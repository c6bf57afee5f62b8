"""What a user can ask of the CMMS. Each request works out, from the plant as it is, the fields to write."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from permitwork.core.errors import Failure, printable, quoted
from permitwork.core.plans.steps import DRAFT_PREFIX, FieldChange, Step
from permitwork.core.records.values import Kind
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.tables import KINDS
from permitwork.store.cmms.where import AnyOf, Test, Where, equal
from permitwork.systems.cmms.shapes import LONGEST_CODE, TRAITS
from permitwork.systems.cmms.values import stored, timestamp
from permitwork.systems.cmms.writes import rules, schedules

_BY_TECHNICIANS = ("work_orders", "alarms", "readings", "labour")
_LIFE_CYCLE_FIELDS = {
    "work_orders": {"status", "assignee", "created_by", "created_at", "started_at", "completed_at"}
    | {"asset_id", "source_alarm_id", "pm_id"},
    "alarms": {"acknowledged_by", "acknowledged_at"},
}
_KEPT = "work orders and alarms are cancelled or cleared, not deleted"


@dataclass
class Requests:
    """Each gives the step that it comes to, or raises the rule's refusal."""

    plant: Plant
    actor: str
    now: datetime

    def __post_init__(self) -> None:
        self.user = rules.user_named(self.plant, self.actor)
        self.today = self.now.date().isoformat()

    def again(self, step: Step) -> None:
        """Checks a staged step against the plant as it is now."""
        values, note = {name: change.after for name, change in step.fields.items()}, step.arguments.get("note")
        match step.action:
            case "acknowledge":
                self.acknowledge(step.ref)
            case "assign":
                self.assign(step.ref, str(values["assignee"]))
            case "transition":
                self.transition(step.ref, str(values["status"]), note)
            case _ if "occurrence" in step.arguments:
                due = [one.arguments["occurrence"] for one in self.preventive_work(str(values["pm_id"]))]
                if step.arguments["occurrence"] not in due:
                    raise Failure("conflict", "that PM work order has been generated already", "nothing more is due")
            case _ if (step.subject, step.op) == ("work_orders", "create"):
                self.create_work_order(values)
            case _:
                self.save(step.subject, step.ref if step.op == "update" else None, values)

    def acknowledge(self, alarm_id: str) -> Step | None:
        rules.require_role(self.user, "technician", "acknowledge alarms")
        alarm = rules.existing(self.plant, "alarms", alarm_id)
        rules.require_uncleared(alarm)
        if alarm["state"] == "acknowledged":
            return None
        return self._action("acknowledge", "alarms", alarm, {"state": "acknowledged", "acknowledged_by": self.actor})

    def create_work_order(self, values: Row) -> Step:
        rules.require_role(self.user, "technician", "create work orders")
        rules.existing(self.plant, "assets", values["asset_id"])
        values = values | {
            "title": rules.trimmed("title", values.get("title"), 5, 120),
            "description": rules.trimmed("description", values.get("description"), 0, 2000),
        }
        values = self._as_stored("work_orders", values)
        if (values.get("due_date") or self.today) < self.today:
            raise Failure("invalid", f"due_date {values['due_date']} is in the past", f"give {self.today} or later")
        if values.get("source_alarm_id"):
            rules.check_source_alarm(self.plant, values["source_alarm_id"], values["asset_id"])
        return self._create("work_orders", values)

    def assign(self, work_order_id: str, assignee: str) -> Step | None:
        rules.require_role(self.user, "supervisor", "assign work orders")
        if rules.user_named(self.plant, assignee)["role"] == "viewer":
            raise Failure("invalid", f"{printable(assignee)} is a viewer", "assign a technician or a supervisor")
        work_order = rules.existing(self.plant, "work_orders", work_order_id)
        if work_order["stage"] not in ("open", "assigned"):
            problem = f"cannot assign a work order that is '{work_order['stage']}'"
            raise Failure("invalid", problem, "only open and assigned ones can be")
        if (work_order["stage"], work_order["assignee"]) == ("assigned", assignee):
            return None
        return self._action("assign", "work_orders", work_order, {"status": "assigned", "assignee": assignee})

    def transition(self, work_order_id: str, target: str, note: str | None) -> Step:
        work_order = rules.existing(self.plant, "work_orders", work_order_id)
        rules.check_move(self.user, work_order, target, note)
        if work_order["stage"] == "completed" and target != "closed" and work_order["source_alarm_id"]:
            rules.require_no_other_work(self.plant, work_order["source_alarm_id"], work_order_id)
        values = {"status": target} | ({"assignee": None} if target == "open" else {})
        step = self._action("transition", "work_orders", work_order, values)
        if note := (note or "").strip():
            step.arguments["note"] = stored("note", Kind.TEXT, note)
        return step

    def preventive_work(self, schedule_id: str | None) -> Iterator[Step]:
        rules.require_role(self.user, "technician", "generate preventive work")
        if schedule_id:
            considered = [rules.existing(self.plant, "pm_schedules", schedule_id)]
        else:
            considered = self.plant.rows("pm_schedules", [], ["id"])
        for schedule in considered:
            if due_date := schedules.due_date(self.plant, schedule, self.now.date()):
                step = self._create("work_orders", schedules.work_order(schedule, due_date), schedule["id"])
                step.arguments["occurrence"] = schedules.occurrence(schedule)
                yield step

    def save(self, table: str, row_id: str | None, values: Row) -> Step | None:
        """Edits the row with that id, or makes one. A new row may name its id among the values."""
        traits = TRAITS[table]
        rules.require_role(self.user, "technician" if table in _BY_TECHNICIANS else "supervisor", f"change {table}")
        if (table, row_id) == ("work_orders", None):
            raise Failure("invalid", "cmms_save only edits work orders", "give id, or use create_work_order")
        before = self._row_to_edit(table, row_id) if row_id else {}
        values = {name: value for name, value in self._as_stored(table, values).items() if value != before.get(name)}
        for name, value in values.items():
            if name in (*traits.derived, *_LIFE_CYCLE_FIELDS.get(table, ()), "fingerprint") or (
                before and name == "id"
            ):
                raise Failure("invalid", f"{table}.{name} cannot be set this way", "leave it out; see cmms://glossary")
            _require_choice(table, name, value)
        if table in _FURTHER_RULES:
            _FURTHER_RULES[table](self, before, values)
        check_row(self.plant, table, before | values, values)
        if not before:
            return self._create(table, values)
        return self._step("update", table, before, values) if values else None

    def _as_stored(self, table: str, values: Row) -> Row:
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in values.items()}
        zone = self.now.tzinfo or UTC
        return {name: stored(name, kind_of(table, name), value, zone) for name, value in trimmed.items()}

    def _row_to_edit(self, table: str, row_id: str) -> Row:
        try:
            return rules.existing(self.plant, table, row_id)
        except Failure as failure:
            raise Failure(failure.code, failure.problem, "check the id; to create it, give id inside fields") from None

    def _check_work_order(self, before: Row, values: Row) -> None:
        if before["created_by"] != self.actor or before["assignee"]:
            rules.require_own_work(self.user, before, "edit it")
        if before["stage"] in ("closed", "cancelled"):
            rules.require_role(self.user, "supervisor", "correct a work order that is final")
        if "title" in values:
            rules.trimmed("title", values["title"], 5, 120)
        rules.trimmed("description", values.get("description"), 0, 2000)
        if values.get("failure_code") and self.plant.count("failure_codes", []):
            rules.existing(self.plant, "failure_codes", values["failure_code"])

    def _check_alarm(self, before: Row, values: Row) -> None:
        if not before:
            _require(values, "asset_id", "severity", "code")
        elif values:
            rules.require_uncleared(before)
        if values.get("state", "cleared") != "cleared" and (before or values["state"] != "active"):
            raise Failure("invalid", "an alarm's state can only be set to cleared", "use acknowledge_alarm")
        if before and "asset_id" in values:
            raise Failure("invalid", "an alarm cannot move to another asset", "clear it and raise a new one")

    def _check_reading(self, before: Row, values: Row) -> None:
        reading = before | values
        _require(reading, "meter_id", "value")
        meter, when = rules.existing(self.plant, "meters", reading["meter_id"]), reading.get("read_at")
        if when and when > timestamp(self.now):
            raise Failure("invalid", f"read_at {when} is in the future", "give the time of the reading")
        others = [*equal(meter_id=meter["id"]), Test("id", "not in", [reading.get("id") or ""])]
        at, value = [when or timestamp(self.now)], [reading["value"]]
        higher_before: Where = [Test("read_at", "<=", at), Test("value", ">", value)]
        lower_after: Where = [Test("read_at", ">", at), Test("value", "<", value)]
        at_odds = [*others, AnyOf([higher_before, lower_after])]
        if meter["cumulative"] and (found := self.plant.rows("readings", at_odds, ["-value"], limit=1)):
            problem = f"the meter only counts up, and read {found[0]['value']:.15g} at {found[0]['read_at']}"
            raise Failure("invalid", problem, "check the value, or correct that reading")

    def _check_labour(self, before: Row, values: Row) -> None:
        entry = before | values
        if any(one.get("username") not in (None, self.actor) for one in (before, entry)):
            rules.require_role(self.user, "supervisor", "book someone else's labour")
        rules.user_named(self.plant, entry.get("username") or self.actor)
        _require(entry, "work_order_id", "hours")
        work_order = rules.existing(self.plant, "work_orders", entry["work_order_id"])
        if work_order["stage"] in ("closed", "cancelled"):
            rules.require_role(self.user, "supervisor", "book labour to a work order that is final")

    def _create(self, table: str, values: Row, draft: str = "1") -> Step:
        filled = {name: value for name, value in values.items() if value is not None}
        step = self._step("create", table, {"id": DRAFT_PREFIX + draft}, filled)
        step.label = str(values.get("id") or f"new {TRAITS[table].noun}")
        step.irreversible = _KEPT if table in _LIFE_CYCLE_FIELDS else None
        return step

    def _action(self, action: str, table: str, before: Row, values: Row) -> Step:
        step = self._step("action", table, before, values)
        step.action, step.irreversible = action, "the history keeps it: move on through the life cycle instead"
        return step

    def _step(self, op: Any, table: str, before: Row, values: Row) -> Step:
        fields = {
            name: FieldChange(kind=kind_of(table, name), before=before.get(name) if op != "create" else None, after=new)
            for name, new in values.items()
        }
        arguments = {"actor": self.actor} | ({"plant": "sample"} if self.plant.is_sample else {})
        return Step(subject=table, op=op, ref=before["id"], label=before["id"], fields=fields, arguments=arguments)


_FURTHER_RULES = {
    "work_orders": Requests._check_work_order,
    "alarms": Requests._check_alarm,
    "readings": Requests._check_reading,
    "labour": Requests._check_labour,
}


def kind_of(table: str, name: str) -> Kind:
    kind = KINDS[table].get(name, "code")
    return Kind.TEXT if kind == "code" else Kind(kind)


def _require(row: Row, *names: str) -> None:
    if missing := [name for name in names if row.get(name) is None]:
        raise Failure("invalid", f"{' and '.join(missing)} cannot be empty", "give a value")


def _require_choice(table: str, name: str, value: Any) -> None:
    choices = TRAITS[table].choices.get(name)
    if choices and value not in choices:
        raise Failure("invalid", f"{name} cannot be {quoted(value, 40)}", f"use {', '.join(choices)}")


def check_row(plant: Plant, table: str, row: Row, changed: Row) -> None:
    """What holds for every row, however it comes in."""
    traits = TRAITS[table]
    _require(row, *traits.required)
    for name, value in changed.items():
        if value is None:
            continue
        if name == "id" or KINDS[table][name] == "code":
            rules.trimmed(name, value, 1, LONGEST_CODE)
            _require_choice(table, name, value)
        if name in traits.references:
            rules.existing(plant, traits.references[name], value)
        if value and (name.endswith("hours") or name in ("hourly_rate", "lead_days")) and value < 0:
            raise Failure("invalid", f"{name} cannot be negative", "give 0 or more")
    if "id" in changed and plant.get(table, changed["id"]):
        raise Failure(
            "conflict", f"{traits.noun} {printable(changed['id'])} exists already", "edit it, or choose another id"
        )
    if table == "pm_schedules":
        schedules.check(plant, row)
    if table == "users" and "role" in changed and "revision" in row and changed["role"] != "supervisor":
        rules.require_other_supervisor(plant, row["id"])
