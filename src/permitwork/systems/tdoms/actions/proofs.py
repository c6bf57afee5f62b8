"""Single requests, and the effects that prove them where a table shows one."""

from collections.abc import Mapping
from typing import Any

from permitwork.core.plans.steps import Evidence, Journal
from permitwork.core.records.record import Record
from permitwork.systems.tdoms.actions.action import Action, output_in, was_accepted
from permitwork.systems.tdoms.api.replies import data_in
from permitwork.systems.tdoms.records import COMPLETED, matching, ref_of

_NEW_KEYS = {
    "fixNumber": "taskNumber",
    "requestNumber": "requestNumber",
    "commentID": "commentID",
    "labelId": "labelId",
}
_TITLES = {
    "task": ("OMXFix", "fixNumber", "shortFixDescription"),
    "request": ("OMXRequest", "requestNumber", "shortRequestDescription"),
}


class Unproven(Action):
    def output_of(self, body: Any) -> Any:
        if self.name in ("program.call", "generator.generate", "fill.start"):
            return data_in(body)
        return _keys_in(body) if self.name.endswith((".add", ".copy", ".reply", ".rename")) else None


def _keys_in(body: Any) -> dict[str, Any]:
    """The number that TD/OMS gave a new record."""
    data = data_in(body)
    parts = [data, *(part for part in data.values() if isinstance(part, dict))]
    keys = {ours: part[key] for part in parts for key, ours in _NEW_KEYS.items() if part.get(key)}
    return {name: key for name, key in keys.items() if key != "*NONE"}


class _OnRecord(Action):
    @property
    def kind(self) -> str:
        return self.name.partition(".")[0]

    @property
    def ref(self) -> str:
        return ref_of(self.kind, self.values)


class Add(_OnRecord):
    """Without a reply, the new record is the only one of that title that was not there before."""

    async def survey(self, current: Record | None) -> Any:
        return await self._namesakes()

    def output_of(self, body: Any) -> Any:
        return _keys_in(body)

    async def confirm(self, journal: Journal) -> Evidence | None:
        new = [number for number in await self._namesakes() if number not in journal.survey]
        number = output_in(journal).get(f"{self.kind}Number") or (new[0] if len(new) == 1 else None)
        if number and await self.tdoms.records.row(ref_of(self.kind, self.values | {f"{self.kind}Number": number})):
            return Evidence(seen=True, detail=f"created {self.kind} {number}")
        return Evidence(seen=False, detail=f"the new {self.kind} was not found")

    async def _namesakes(self) -> list[str]:
        table, key, title = _TITLES[self.kind]
        where = {"applicationCode": self.values["applicationCode"], title: self.values[title].rstrip()}
        return [row[key] for row in await self.tdoms.database.rows(table, where, [key])]


class Delete(_OnRecord):
    async def confirm(self, journal: Journal) -> Evidence | None:
        is_there = await self.tdoms.records.row(self.ref) is not None
        return Evidence(seen=not is_there, detail=f"the {self.kind} is still there" if is_there else "")


class Complete(_OnRecord):
    async def confirm(self, journal: Journal) -> Evidence | None:
        status = (await self.tdoms.records.row(self.ref) or {}).get("fixStatus")
        return Evidence(seen=status == COMPLETED, detail=f"the task's status is {status}")


class Ratify(_OnRecord):
    async def survey(self, current: Record | None) -> Any:
        return current and current.values.get("ratificationCount")

    async def confirm(self, journal: Journal) -> Evidence | None:
        task = await self.tdoms.records.row(self.ref) or {}
        count, is_rejected = task.get("ratificationCount"), task.get("rejectedIndicator") == "1"
        if count is None or journal.survey is None:
            return None
        detail = f"{count} of {task.get('numberOfRatificationGrps')} groups have approved"
        detail += "; it stands rejected" * is_rejected
        seen = count > journal.survey if self.values["ratificationCode"] == "1" else is_rejected
        if not seen and was_accepted(journal) and count and not is_rejected and self.values["ratificationCode"] == "1":
            return None  # The group may have approved before, and no table says which groups have.
        return Evidence(seen=seen, detail=detail)


class _OnSolution(Action):
    async def is_in(self, task: Mapping[str, Any]) -> bool:
        values = self.values
        wanted = {"objectCode": values.get("objectCode"), "objectType": values["objectType"]}
        wanted["memberCode"] = values.get("memberCode", "*NONE")
        wanted |= {n: values[n] for n in ("routeCode", "pathExtensionLibraryCode") if values.get(n, "*ONLY") != "*ONLY"}
        solutions = await self.tdoms.records.solutions(task)
        if wanted["objectCode"] in (None, "*IFSOBJ"):
            place = values.get("iFSDirectoryCode", "").rstrip("/"), values.get("iFSObjectCode")
            return any((r.get("iFSDirectoryCode", "").rstrip("/"), r.get("iFSObjectCode")) == place for r in solutions)
        return bool(matching(solutions, wanted))


class Connect(_OnSolution):
    async def confirm(self, journal: Journal) -> Evidence | None:
        seen = await self.is_in(self.values)
        return Evidence(seen=seen, detail="" if seen else "the object is not in the task")


class Disconnect(_OnSolution):
    async def confirm(self, journal: Journal) -> Evidence | None:
        is_there = await self.is_in(self.values)
        return Evidence(seen=not is_there, detail="the object is still in the task" if is_there else "")


class Move(_OnSolution):
    async def confirm(self, journal: Journal) -> Evidence | None:
        seen = await self.is_in(self.values | {"taskNumber": self.values["toTaskNumber"]})
        return Evidence(seen=seen, detail="" if seen else "the object is not in the other task")
