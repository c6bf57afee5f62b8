"""Tasks and requests as the core's records, so that it can tell when a plan has gone stale and read changes back."""

import asyncio
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from permitwork.core.errors import Failure, quoted
from permitwork.core.records.record import Record
from permitwork.core.results import compact_json
from permitwork.systems.tdoms.api.database import Database, Row

SOLUTIONS = "OMXSolutionExtended"
COMPLETED = "*CMP"
IDENTITY = ("objectCode", "objectType", "memberCode", "routeCode", "pathExtensionLibraryCode")
_TABLES = {"task": ("OMXFix", "fixNumber"), "request": ("OMXRequest", "requestNumber")}
_STATE_OF_A_SOLUTION = (*IDENTITY, "objectLibrary", "environmentCode", "solutionType", "statusField", "versionNumber")

# What a plan rests on: if one of these changes after the preview, the plan is stale.
BASIS = ("applicationCode", "fixStatus", "environmentCode", "ratificationCount", "rejectedIndicator", "objects")


def ref_of(kind: str, values: Mapping[str, Any]) -> str:
    return f"{kind} {values['applicationCode']}/{values[f'{kind}Number']}"


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def row(self, ref: str) -> Row | None:
        kind, _, key = ref.partition(" ")
        (table, column), (application, _, number) = _TABLES[kind], key.partition("/")
        rows, _ = await self._database.page(table, {"applicationCode": application, column: number})
        return rows[0] if rows else None

    async def solutions(self, task: Mapping[str, Any]) -> list[Row]:
        where = {"applicationCode": task["applicationCode"], "fixNumber": task["taskNumber"]}
        return await self._database.rows(SOLUTIONS, where, IDENTITY)

    async def find(self, ref: str) -> Record | None:
        if not ref.startswith("task "):
            row = await self.row(ref)
            return Record(ref, ref, values=row) if row else None
        application, _, number = ref.removeprefix("task ").partition("/")
        task = {"applicationCode": application, "taskNumber": number}
        row, solutions = await asyncio.gather(self.row(ref), self.solutions(task))
        return Record(ref, ref, values=row | {"objects": _summary(solutions)}) if row else None

    async def get(self, ref: str) -> Record:
        if record := await self.find(ref):
            return record
        remedy = f"look it up in the option set {ref.partition(' ')[0]}s"
        raise Failure("record_not_found", f"there is no {quoted(ref)}", remedy)


def environments_of(application: Row) -> dict[str, Row]:
    return {one["environmentCode"]: one for one in application.get("environments") or ()}


def finished(task: Mapping[str, Any], application: Row) -> str | None:
    """Why a task has nowhere left to go, if so. Its status is the earliest environment that holds an object of it."""
    if task["fixStatus"] == COMPLETED:
        return "it is completed"
    if task["fixStatus"] == application.get("productionEnvironment"):
        return "it is in production already, and complete-task closes it"
    return None


def _summary(solutions: Sequence[Row]) -> str:
    states = sorted(compact_json([row.get(name) for name in _STATE_OF_A_SOLUTION]) for row in solutions)
    return f"{len(solutions)} in state {hashlib.sha256(''.join(states).encode()).hexdigest()[:8]}"


def name_of(row: Mapping[str, Any]) -> str:
    member = row.get("memberCode") not in (None, "", "*NONE") and f"({row['memberCode']})"
    return f"{row.get('objectCode', '')}{member or ''} {row.get('objectType', '')}".strip()


def is_ifs(row: Row) -> bool:
    return row.get("objectClass") == "B"


def matching(rows: Iterable[Row], wanted: Mapping[str, Any]) -> list[Row]:
    """The rows that agree with as much of an object's identity as is given. An exact spelling wins."""
    given = {name: str(wanted[name]) for name in (*IDENTITY, "objectLibrary") if wanted.get(name) not in (None, "")}
    if given.get("memberCode") == "*NONE":
        given["memberCode"] = ""
    alike = [row for row in rows if all(str(row.get(n, "")).upper() == value.upper() for n, value in given.items())]
    return [row for row in alike if row["objectCode"] == given.get("objectCode")] or alike


def only_match(rows: Sequence[Row], wanted: Mapping[str, Any], place: str) -> Row:
    found = matching(rows, wanted)
    if len(found) == 1:
        return found[0]
    choices = ", ".join(quoted(name_of(row)) for row in (found or rows)[:12]) or "none"
    if found:
        problem = f"{quoted(name_of(wanted))} fits several objects in {place} ({choices})"
        raise Failure("ambiguous_object", problem, "add objectType, memberCode or objectLibrary")
    raise Failure("object_not_found", f"{place} has no object {quoted(name_of(wanted))}", f"it has: {choices}")
