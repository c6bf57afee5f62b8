"""Records a meter reading of an asset or a location."""

import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.filters.tree import Condition, Op, all_of
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Evidence, Journal, Reply, Step, Verdict
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind, Value, same
from permitwork.core.system import Dispatch, Stale
from permitwork.systems.maximo.actions.action import Action
from permitwork.systems.maximo.actions.finding import (
    add_known,
    optional_structure_for,
    records_with,
    selecting,
    structure_for,
)
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import Selection
from permitwork.systems.maximo.writes import sender

_METERS_OF = {"ASSET": "assetmeter", "LOCATIONS": "locationmeter"}
_METER_FIELDS = ("metername", "active", "lastreading", "lastreadingdate", "readingtype")
_OWNER_FIELDS = ("assetnum", "location", "siteid")


class AddReading(Action):
    name = "meter reading"
    irreversible = "a meter reading can be corrected only in Maximo"

    async def plan(self, object_name: str, keys: dict[str, str], meter_name: str, reading: str, taken: str) -> Step:
        """`keys` name the asset or location, with or without its site."""
        await structure_for(self.maximo, "METERDATA")
        structure = await structure_for(self.maximo, object_name)
        selection, child = await self._with_meters(structure)
        self.maximo.policy.check_site(keys.get("siteid"))
        owners = await records_with(self.maximo, selection, {name: [value] for name, value in keys.items()})
        if len(owners) != 1:
            problem = f"{len(owners)} {object_name} records match {', '.join(map(quoted, keys.values()))}"
            raise Failure("record_not_found", problem, "give siteid too" if owners else "query for it first")
        owner = owners[0]
        meters = {str(row.values.get("metername")): row.values for row in owner.children[child]}
        if meter_name not in meters:
            remedy = f"use one of: {', '.join(meters)}" if meters else "add the meter to it first"
            raise UnknownName("unknown_meter", f"{quoted(owner.label)} has no meter", meter_name, meters, remedy)
        arguments = {name: owner.values[name] for name in (*keys, "siteid")}
        arguments |= {"metername": meter_name, "newreading": reading, "newreadingdate": taken}
        arguments["inspector"] = (await self.maximo.dictionary.user()).get("personid")
        step = await self.step(structure, owner, arguments, f"{meter_name} {taken}")
        meter = meters[meter_name]
        if meter.get("active") is False:
            step.skipped = f"the meter {quoted(meter_name)} is not active"
        step.notes.extend(_doubts(meter, reading, taken))
        return step

    async def check(self, step: Step, review: Review) -> None:
        policy, meter = self.maximo.policy, _METERS_OF[review.shapes[step.subject].object]
        if not any(map(policy.allows_structure, ("MXMETERDATA", "MXAPIMETERDATA"))):
            review.block("policy does not allow the structure MXMETERDATA", step)
        for name in ("newreading", "lastreading"):
            if policy.freezes(meter, name) or policy.hides(meter, name):
                review.block(f"policy does not allow writing {meter.upper()}.{name}", step)

    async def survey(self, step: Step, current: Record | None) -> None:
        if await self._is_stored(step):
            raise Stale("that reading is already recorded")

    async def send(self, dispatch: Dispatch) -> Reply:
        """The structure's object is not persistent, so Maximo refuses a plain create."""
        path = f"os/{(await structure_for(self.maximo, 'METERDATA')).lower()}"
        headers = sender.headers_for(dispatch) | {"x-method-override": "SYNC"}
        await self.maximo.client.post(path, dispatch.step.arguments, headers, sender.PARAMS)
        return Reply(verdict=Verdict.ACCEPTED)

    async def confirm(self, step: Step, journal: Journal) -> Evidence | None:
        is_stored = await self._is_stored(step)
        return None if is_stored is None else Evidence(seen=is_stored, detail="" if is_stored else "it is not recorded")

    async def _with_meters(self, structure: str) -> tuple[Selection, str]:
        selection = await selecting(self.maximo, structure, ())
        child, meters = await selection.branch(_METERS_OF[selection.shape.object])
        add_known(meters, _METER_FIELDS)
        if "readingtype" in meters.fields and meters.fields["readingtype"].has_list:
            meters.add("readingtype_maxvalue")
        return selection, child

    async def _is_stored(self, step: Step) -> bool | None:
        """None if that cannot be seen: only the history shows a reading that is not the meter's last."""
        sent = step.arguments
        selection, child = await self._with_meters(step.subject)
        owner = (await self.maximo.reader.by_refs(selection, [step.ref])).get(step.ref)
        rows = owner.children[child] if owner else []
        meter = next((row.values for row in rows if row.values.get("metername") == sent["metername"]), {})
        last = meter.get("lastreadingdate")
        if "lastreadingdate" in meter and (last is None or _seconds(last) < _seconds(sent["newreadingdate"])):
            return False
        if same(Kind.DATETIME, last, sent["newreadingdate"]) and _is_reading(meter.get("lastreading"), sent):
            return True
        continuous = "METERREADING" if "assetnum" in sent else "LOCMETERREADING"
        found = [
            await self._is_in_history(sent, continuous, "readingdate", ("reading", "delta")),
            await self._is_in_history(sent, "MEASUREMENT", "measuredate", ("measurementvalue", "observation")),
        ]
        return True if any(found) else None if None in found else False

    async def _is_in_history(self, sent: dict[str, Any], table: str, date: str, values: tuple[str, ...]) -> bool | None:
        structure = await optional_structure_for(self.maximo, table)
        if structure is None:
            return None
        selection = await selecting(self.maximo, structure, values)
        criteria = Criteria(selection, self.maximo.policy, takes_offsets=self.maximo.reader.takes_offsets)
        own = [Condition(name, Op.IN, (sent[name],)) for name in (*_OWNER_FIELDS, "metername") if name in sent]
        own.append(Condition(date, Op.IN, (sent["newreadingdate"],)))
        if any(condition.name not in criteria.selection.shape.fields for condition in own):
            return None
        await criteria.filter_by(all_of(*own), time.time())
        rows = await self.maximo.reader.scan(criteria, criteria.remote(), {})
        return any(_is_reading(row.values.get(name), sent) for row in rows for name in values)


def _doubts(meter: Mapping[str, Value], reading: str, taken: str) -> Iterator[str]:
    """Only a meter that counts a running total must rise. A gauge has no reading type."""
    last, last_date = meter.get("lastreading"), meter.get("lastreadingdate")
    reading_type = meter.get("readingtype_maxvalue") or meter.get("readingtype")
    new, old = _number(reading), _number(last)
    if last_date and _seconds(taken) < _seconds(last_date):
        yield f"the reading is dated before the last one ({quoted(last)} at {last_date})"
    elif reading_type == "ACTUAL" and new is not None and old is not None and new < old:
        yield f"the reading is lower than the last one ({quoted(last)}), which Maximo takes only as a rollover"
    if reading_type == "DELTA" and new is not None and old and new >= old:
        yield f"this meter takes the use since its last reading ({quoted(last)}), and the reading looks like a total"
    if meter.get("readingtype") and new is None:
        yield f"the meter takes a number, not {quoted(reading, 40)}"
    if _seconds(taken) > time.time():
        yield "the reading is dated in the future"


def _number(reading: Value) -> float | None:
    """A meter holds its last reading as text, with digit grouping."""
    try:
        return float(str(reading).replace(",", ""))
    except ValueError:
        return None


def _seconds(moment: Value) -> float:
    return datetime.fromisoformat(str(moment)).timestamp()


def _is_reading(stored: Value, sent: dict[str, Any]) -> bool:
    return same(Kind.DECIMAL, _number(stored), sent["newreading"]) or same(Kind.UPPER, stored, sent["newreading"])
