"""Stores steps. Whatever can refuse a step does so before its first write, so a refusal leaves nothing behind."""

import re
from collections.abc import Sequence
from datetime import datetime

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Reply, Step, Verdict
from permitwork.core.records.values import same
from permitwork.core.system import Dispatch
from permitwork.store.cmms.database import Plants
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.where import equal
from permitwork.systems.cmms.shapes import TRAITS
from permitwork.systems.cmms.values import derived, stored, timestamp
from permitwork.systems.cmms.vocabulary import ACTIVE
from permitwork.systems.cmms.writes import rules, schedules
from permitwork.systems.cmms.writes.requests import Requests, check_row

_NUMBERED_ID = re.compile(r"([A-Z]{2,3}-(?:\d{4}-)?)(\d{4,15})")
_HOURS = ("h", "hr", "hrs", "hour", "hours")


def store_batch(plants: Plants, batch: Sequence[Dispatch], now: datetime) -> list[Reply]:
    earlier = plants.receipts([dispatch.token for dispatch in batch])
    writers: dict[str, Writer] = {plant.name: Writer(plant, now) for plant in (plants.own, plants.sample)}
    writers[_plant_name(batch[0].step)].prefetch([dispatch.step for dispatch in batch])
    replies = {}
    for step, token in ((dispatch.step, dispatch.token) for dispatch in batch if dispatch.token not in earlier):
        try:
            if _plant_name(step) == "sample" and plants.own.exists:
                raise sample_retired()
            replies[token] = writers[_plant_name(step)].store(step)
        except Failure as failure:
            refusal = [failure.code, failure.problem, failure.remedy]
            replies[token] = Reply(verdict=Verdict.REFUSED, message=str(failure), output=refusal)
    plants.add_receipts({token: reply.as_json() for token, reply in replies.items()})
    return [replies.get(one.token) or Reply.model_validate(earlier[one.token]) for one in batch]


def recall(plants: Plants, tokens: Sequence[str]) -> dict[str, Reply]:
    """A step with no receipt gets one that says so, which stops a stalled process from storing it later."""
    found = plants.receipts(tokens)
    never = Reply(verdict=Verdict.REFUSED, message="the process stopped before this was stored").as_json()
    plants.add_receipts({token: never for token in tokens if token not in found})
    return {token: Reply.model_validate(found.get(token, never)) for token in tokens}


def sample_retired() -> Failure:
    return Failure("conflict", "this is for the sample plant, and your own is now served", "ask again")


def _plant_name(step: Step) -> str:
    return str(step.arguments.get("plant", "own"))


class Writer:
    def __init__(self, plant: Plant, now: datetime) -> None:
        self._plant = plant
        self._now = now
        self._time = timestamp(now)

    def prefetch(self, steps: Sequence[Step]) -> None:
        """One query for each table, in place of several for each step."""
        table = steps[0].subject
        self._plant.get_many(table, (step.ref for step in steps if step.op != "create"))
        for name, target in (TRAITS[table].references | {"id": table}).items():
            self._plant.get_many(target, (str(step.fields[name].after) for step in steps if name in step.fields))

    def store(self, step: Step) -> Reply:
        """A request names its actor, an import has its importer as `content`, and an undo has neither."""
        table, actor, importer = step.subject, step.arguments.get("actor"), step.content
        if actor:
            Requests(self._plant, actor, self._now).again(step)
        if importer and self._plant.exists:
            rules.require_role(rules.user_named(self._plant, importer), "supervisor", "import")
        before = {} if step.op == "create" else rules.existing(self._plant, table, step.ref)
        if before and not all(same(one.kind, one.before, before[name]) for name, one in step.fields.items()):
            return Reply(verdict=Verdict.CONFLICT, message="someone else changed it first")
        if step.op == "delete":
            return self._delete(table, before)
        changed = {name: stored(name, change.kind, change.after) for name, change in step.fields.items()}
        check_row(self._plant, table, before | changed, changed)
        row = (self._defaults(step, changed) if step.op == "create" else before) | changed
        row |= self._by_the_clock(step, before, row) if actor else {}
        self._check_alarm_link(table, before, row)
        row = self._replace(table, row) if before else self.add(table, row)
        if importer and not self._plant.get("users", importer):  # Only in a plant that this step has made.
            self.add("users", {"id": importer, "role": "supervisor"})
        self._follow_up(step, before, row)
        echo = {name: row[name] for name in changed} if actor else None
        return Reply(verdict=Verdict.ACCEPTED, ref=row["id"], stamp=str(row["revision"]), echo=echo)

    def add(self, table: str, row: Row) -> Row:
        """Checks nothing."""
        row = row | {"id": row.get("id") or self._next_id(table)}
        if numbered := _NUMBERED_ID.fullmatch(row["id"]):
            self._plant.raise_counter(f"{table} {numbered[1]}", int(numbered[2]))
        return self._plant.add(table, row | derived(table, row))

    def add_event(self, work_order_id: str, actor: str, action: str, **details: str | None) -> None:
        number = self._plant.raise_counter("events", self._plant.counter("events") + 1)
        event = {"id": f"{number:012}", "work_order_id": work_order_id, "at": self._time, "actor": actor}
        self._plant.add("events", event | {"action": action} | details)

    def _replace(self, table: str, row: Row) -> Row:
        touched = {"updated_at": self._time} if table == "work_orders" else {}
        return self._plant.replace(table, row | touched | derived(table, row))

    def _delete(self, table: str, row: Row) -> Reply:
        rules.require_unused(self._plant, table, row["id"])
        if table == "users":
            rules.require_other_supervisor(self._plant, row["id"])
        self._plant.remove(table, equal(id=row["id"]))
        if table == "work_orders":
            self._plant.remove("events", equal(work_order_id=row["id"]))
        if table == "labour":
            self._book_labour(row, -1)
        if table == "readings":
            self._show_running_hours(row)
        return Reply(verdict=Verdict.ACCEPTED)

    def _next_id(self, table: str) -> str:
        prefix = (TRAITS[table].id_prefix or "").format(year=self._now.year)
        return f"{prefix}{self._plant.counter(f'{table} {prefix}') + 1:04}"

    def _defaults(self, step: Step, given: Row) -> Row:
        """Imported history gets no value that its file does not imply."""
        actor = step.arguments.get("actor")
        match step.subject:
            case "work_orders" if actor:
                return {"status": "open", "created_by": actor, "created_at": self._time, "updated_at": self._time}
            case "work_orders":
                status = "closed" if given.get("completed_at") else "open"
                wo_type = {True: "preventive", False: "corrective", None: None}[given.get("preventive")]
                return {"status": status, "wo_type": wo_type, "updated_at": self._time}
            case "assets" if actor:
                return {"status": "running", "criticality": "C", "meter_hours": 0}
            case "alarms" if actor:
                return {"raised_at": self._time}
            case "readings":
                meter = self._plant.get("meters", given.get("meter_id") or "") or {}
                return {"asset_id": meter.get("asset_id"), "name": meter.get("name"), "read_at": actor and self._time}
            case "labour" if actor:
                worker = rules.user_named(self._plant, given.get("username") or actor)
                booked = {"username": worker["id"], "hourly_rate": worker["hourly_rate"], "adds_to_totals": True}
                return booked | {"worked_on": self._now.date().isoformat()}
            case "labour":  # A work order that came with its own hours has counted this entry already.
                has_total = rules.existing(self._plant, "work_orders", given["work_order_id"])["labour_hours"]
                summed = equal(work_order_id=given["work_order_id"], adds_to_totals=True)
                return {"adds_to_totals": not has_total or self._plant.count("labour", summed) > 0}
            case "pm_schedules":
                return {"active": True}
        return {}

    def _by_the_clock(self, step: Step, before: Row, row: Row) -> Row:
        """Times are those of the write, which may be hours after it was asked for."""
        if step.action == "acknowledge":
            return {"acknowledged_at": self._time}
        if step.subject == "alarms" and (row.get("state") == "cleared" or row.get("cleared_at")):
            return {"state": "cleared", "cleared_at": row.get("cleared_at") or self._time}
        if step.action == "transition" and row["status"] == "in_progress":
            return {"started_at": before["started_at"] or self._time, "completed_at": None}
        if step.action == "transition" and row["status"] == "completed":
            return {"completed_at": self._time, "resolution": before["resolution"] or step.arguments["note"]}
        return {}

    def _check_alarm_link(self, table: str, before: Row, row: Row) -> None:
        is_linked = table == "work_orders" and row.get("source_alarm_id")
        if is_linked and derived(table, {"id": ""} | row)["stage"] in ACTIVE:
            rules.require_no_other_work(self._plant, row["source_alarm_id"], before.get("id"))

    def _follow_up(self, step: Step, before: Row, row: Row) -> None:
        if step.subject == "work_orders":
            self._note_event(step, before, row)
        if "occurrence" in step.arguments:
            schedule = rules.existing(self._plant, "pm_schedules", row["pm_id"])
            self._replace("pm_schedules", schedules.advanced(self._plant, schedule, self._now.date()))
        if step.subject == "labour":
            for entry, sign in ((before, -1), (row, 1)) if before else ((row, 1),):
                self._book_labour(entry, sign)
        if step.subject == "readings":
            self._show_running_hours(row)
            if before and before["meter_id"] != row["meter_id"]:
                self._show_running_hours(before)

    def _note_event(self, step: Step, before: Row, row: Row) -> None:
        actor = step.arguments.get("actor") or step.content or "undo"
        moved = {"from_status": before.get("stage"), "to_status": row["stage"]}
        if not before:
            if "actor" in step.arguments:
                self.add_event(row["id"], actor, "created", **moved)
        elif step.action == "assign":
            self.add_event(row["id"], actor, "assigned", note=f"assigned to {row['assignee']}", **moved)
        elif before["stage"] != row["stage"]:
            action = "reopened" if before["stage"] not in ACTIVE and row["stage"] in ACTIVE else "transition"
            self.add_event(row["id"], actor, action, note=step.arguments.get("note"), **moved)

    def _book_labour(self, entry: Row, sign: int) -> None:
        if not entry["adds_to_totals"]:
            return
        work_order = rules.existing(self._plant, "work_orders", entry["work_order_id"])
        totals = {"labour_hours": round((work_order["labour_hours"] or 0) + sign * entry["hours"], 6)}
        if entry["hourly_rate"] is not None:
            totals["cost"] = round((work_order["cost"] or 0) + sign * entry["hours"] * entry["hourly_rate"], 6)
        self._replace("work_orders", work_order | totals)

    def _show_running_hours(self, reading: Row) -> None:
        if not reading["meter_id"]:
            return
        meter = rules.existing(self._plant, "meters", reading["meter_id"])
        counts_hours = meter["cumulative"] and (meter["unit"] or "").lower() in _HOURS
        if counts_hours and (latest := schedules.latest_reading(self._plant, meter["id"])):
            asset = rules.existing(self._plant, "assets", meter["asset_id"])
            self._replace("assets", asset | {"meter_hours": int(latest["value"])})
