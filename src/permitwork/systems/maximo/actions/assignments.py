"""Reads the API user's workflow assignments, each with the record that it is about."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from permitwork.core.records.record import Record
from permitwork.core.records.values import Value
from permitwork.systems.maximo.actions.finding import add_known, optional_structure_for, records_with, selecting
from permitwork.systems.maximo.metadata.names import is_name
from permitwork.systems.maximo.query.selection import INTERNAL_VALUE

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

STRUCTURE = "MXAPIWFASSIGNMENT"
ID = "wfassignmentid"
_COSTS = ("totalcost", "esttotalcost")
OWNER_FACTS = ("description", "status", "wopriority", "reportedpriority", "assetnum", "vendor", *_COSTS)
_FIELDS = ("processname", "description", "duedate", "ownertable", "ownerid")


@dataclass(slots=True)
class Assignment:
    record: Record
    structure: str | None = None  # Of its owner, if one can be found.
    owner: Record | None = None

    def __getitem__(self, field: str) -> Value:
        return self.record.values.get(field)

    def route(self, *, accepted: bool) -> str | None:
        """What the process does on that answer. None if it offers no such route."""
        routes = (row.values for row in self.record.children.get("wfaction", ()))
        found = [str(route.get("instruction") or "") for route in routes if bool(route.get("ispositive")) == accepted]
        return "; ".join(found) if found else None


async def active(maximo: "Maximo", values: Mapping[str, Sequence[Value]]) -> list[Assignment]:
    """Without their owners. Maximo lists finished assignments too, unless told otherwise."""
    selection = await selecting(maximo, STRUCTURE, _FIELDS)
    selection.add(ID)
    if selection.shape.child_name("wfaction"):
        add_known((await selection.branch("wfaction"))[1], ("instruction", "ispositive"))
    # A site that was installed in another language has its own word for ACTIVE.
    status = "assignstatus" + (INTERNAL_VALUE if selection.add("assignstatus").has_list else "")
    records = await records_with(maximo, selection, {**values, status: ["ACTIVE"]})
    return [Assignment(record) for record in records]


async def with_owners(maximo: "Maximo", values: Mapping[str, Sequence[Value]]) -> list[Assignment]:
    """Where policy limits what may be read, an assignment is given only if its owner can be."""
    assignments = await active(maximo, values)
    by_table: dict[str, list[Assignment]] = {}
    for assignment in assignments:
        by_table.setdefault(str(assignment["ownertable"]), []).append(assignment)
    await asyncio.gather(*(_find_owners(maximo, table, own) for table, own in by_table.items() if is_name(table)))
    is_limited = maximo.policy.sites is not None or maximo.policy.structures is not None
    return [assignment for assignment in assignments if assignment.owner or not is_limited]


async def _find_owners(maximo: "Maximo", table: str, assignments: list[Assignment]) -> None:
    structure = await optional_structure_for(maximo, table)
    if structure is None:
        return
    selection = await selecting(maximo, structure, OWNER_FACTS)
    unique_id = selection.shape.unique_id
    ids = list(dict.fromkeys(filter(None, (assignment["ownerid"] for assignment in assignments))))
    if unique_id in selection.shape.fields and ids:
        owners = {one.values[unique_id]: one for one in await records_with(maximo, selection, {unique_id: ids})}
    else:
        found = await maximo.reader.by_refs(selection, list(map(str, ids)))
        owners = {ownerid: found[str(ownerid)] for ownerid in ids if str(ownerid) in found}
    for assignment in assignments:
        assignment.structure, assignment.owner = structure, owners.get(assignment["ownerid"])
