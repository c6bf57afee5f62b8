"""Whether tasks are ready to promote, and why not. What could not be checked is never counted as good."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from permitwork.core.errors import Failure
from permitwork.core.plans.review import some_of
from permitwork.core.results import given
from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.api.database import Row
from permitwork.systems.tdoms.catalogue.inputs import Values, bad_input
from permitwork.systems.tdoms.reads.dependants import USED_BY, related_objects
from permitwork.systems.tdoms.reads.logs import COMPILED, NOT_COMPILED, compiles, latest
from permitwork.systems.tdoms.reads.reading import Found, Query
from permitwork.systems.tdoms.reads.targets import objections, refusals, targets
from permitwork.systems.tdoms.records import environments_of, finished, is_ifs, matching, name_of, ref_of

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

CONFLICTS, LINKS = "OMXObjectVersionConflict", "OMXRequestTaskLink"
MOST_TASKS = 200
_WORST_FIRST = ("blocked", "unknown", "review", "ready", "done")
_OF_REQUESTS, _OF_TASKS = "1", "2"  # An environment's ratificationType.


@dataclass
class _Verdict:
    reasons: list[tuple[str, str]] = field(default_factory=list)

    @property
    def worst(self) -> str:
        return min((grade for grade, _ in self.reasons), key=_WORST_FIRST.index, default="ready")

    @property
    def explained(self) -> str:
        ordered = sorted(self.reasons, key=lambda reason: (_WORST_FIRST.index(reason[0]), reason[1]))
        return "; ".join(dict.fromkeys(reason for _, reason in ordered))

    def approvals(self, row: Row, count: str, needed: str, *, are_due: bool) -> str | None:
        """They are due where the environment that a task would leave asks for them."""
        if count not in row or needed not in row:
            self.reasons += [("unknown", "its approvals are not shown")] * are_due
            return None
        if row.get("rejectedIndicator") == "1":
            self.reasons.append(("blocked" if are_due else "review", "it was rejected (the API does not say by whom)"))
        elif row[count] < row[needed]:
            missing = f"{row[needed] - row[count]} of {row[needed]} approvals are missing"
            self.reasons.append(("blocked", missing) if are_due else ("ready", f"{missing}, but not yet needed"))
        return f"{row[count]}/{row[needed]}"


class _TaskCheck(_Verdict):
    def __init__(self, tdoms: "Tdoms", application: Row, number: str) -> None:
        super().__init__()
        self.tdoms, self.application = tdoms, application
        self.task = {"applicationCode": application["applicationCode"], "taskNumber": number}
        self.is_under_way = False
        self.solutions: list[Row] = []
        self.cells: Row = {}

    async def load(self) -> None:
        row = await self.tdoms.records.row(ref_of("task", self.task))
        if row is None:
            self.reasons.append(("blocked", "there is no such task"))
            return
        self.cells["fixStatus"] = row["fixStatus"]
        if reason := finished(row, self.application):
            self.reasons.append(("done", reason))
            return
        self.is_under_way = True
        self.solutions = await self.tdoms.records.solutions(self.task)
        locked = (one for one in self.solutions if one.get("statusField") == "*LOCK")
        self.reasons += [("blocked", f"{name_of(one)} is locked") for one in locked]
        self.cells["objects"] = len(self.solutions)
        are_due = self.awaits_ratification(_OF_TASKS)
        self.cells["approvals"] = self.approvals(row, "ratificationCount", "numberOfRatificationGrps", are_due=are_due)

    def awaits_ratification(self, kind: str) -> bool:
        """Whether an environment that holds its objects asks for that kind. One that does not say is taken to."""
        environments = environments_of(self.application)
        places = {self.cells.get("fixStatus"), *(one.get("environmentCode") for one in self.solutions)}
        return self.is_under_way and any(
            one.get("ratificationType", kind) == kind for code, one in environments.items() if code in places
        )

    async def examine(self, release: list[Row]) -> None:
        if self.is_under_way:
            for topic, family, check in (
                ("next", "transfer", self._transfer),
                ("conflicts", "conflict", self._conflicts),
                ("compiles", "queue", self._compiles),
                ("dependants", "impact", lambda: self._dependants(release)),
            ):
                try:
                    self.tdoms.policy.check_structure(family)
                    self.cells[topic] = await check()
                except Failure as failure:
                    self.reasons.append(("unknown", f"{topic} could not be checked: {failure.problem}"))

    async def _transfer(self) -> str | None:
        found = await targets(self.tdoms, "Promote", self.task)
        if not found:
            self.reasons.append(("blocked", "it has nothing to promote"))
        for target in [target for target in found if target.get("isDefault")] or found:
            self.reasons += [("blocked", reason) for reason in refusals(target)]
            self.reasons += [("review", reason) for reason in objections(target)]
        return " ".join(dict.fromkeys(target["toEnvironment"] for target in found))

    async def _conflicts(self) -> int:
        where = {"applicationCode": self.task["applicationCode"], "fixNumber": self.task["taskNumber"]}
        rows = await self.tdoms.database.rows(CONFLICTS, where)
        unsettled = [
            r for r in rows if r.get("confirmed1confirmed") != "1" and r.get("confirmationRequired1required") != "0"
        ]
        for row in unsettled:
            self.reasons.append(("blocked", f"{name_of(row)} conflicts with task {row.get('relatedFixNumber')}"))
        return len(unsettled)

    async def _compiles(self) -> str:
        rows = [row for row in latest(await compiles(self.tdoms, self.task)) if matching(self.solutions, _key(row))]
        for row in rows:
            if row["createStatus"] == NOT_COMPILED:
                self.reasons.append(("blocked", f"{name_of(row)} did not compile"))
            elif row["createStatus"] not in COMPILED:
                self.reasons.append(("blocked", f"the compile of {name_of(row)} is {row['createStatus']}"))
        return f"{sum(row['createStatus'] in COMPILED for row in rows)}/{len(rows)}" if rows else "none recorded"

    async def _dependants(self, release: list[Row]) -> int:
        """Those that the release leaves behind."""
        changed = [row for row in self.solutions if not is_ifs(row)]
        trees: list[Awaitable[list[Row]]] = [related_objects(self.tdoms, row) for row in changed]
        count = 0
        for row, related in zip(changed, await asyncio.gather(*trees), strict=True):
            users = [one for one in related if one["relation"] == USED_BY and not matching(release, _key(one))]
            if users:
                named = some_of(map(name_of, limits.visible(self.tdoms.policy, users)), 5) or "another application"
                self.reasons.append(("review", f"{name_of(row)} is used by {named}, outside the release"))
            count += len({name_of(one) for one in users})
        return count


def _key(row: Row) -> Row:
    return {name: row.get(name) for name in ("objectCode", "objectType")}


async def tasks_named(tdoms: "Tdoms", context: Values) -> list[str]:
    """Those given, or else the request's."""
    numbers = [number.strip().upper() for number in context.get("tasks") or filter(None, [context.get("taskNumber")])]
    if not numbers and context.get("requestNumber"):
        await tdoms.records.get(ref_of("request", context))
        where = {name: context[name] for name in ("applicationCode", "requestNumber")}
        numbers = [
            row["taskNumber"] for row in await tdoms.database.rows(LINKS, where, ["taskNumber"]) if row["taskNumber"]
        ]
        if not numbers:
            problem = f"TD/OMS lists no task for request {context['requestNumber']}, though it may have some"
            raise Failure("no_tasks", problem, "name them in tasks")
    if not numbers or len(numbers) > MOST_TASKS:
        raise bad_input(f"it takes 1 to {MOST_TASKS} tasks", "give tasks, taskNumber or requestNumber")
    return list(dict.fromkeys(numbers))


async def readiness(tdoms: "Tdoms", query: Query) -> Found:
    context = query.context
    application = await tdoms.application(context["applicationCode"])
    checks = [_TaskCheck(tdoms, application, number) for number in await tasks_named(tdoms, context)]
    await asyncio.gather(*(check.load() for check in checks))
    release = [row for check in checks for row in check.solutions]
    await asyncio.gather(*(check.examine(release) for check in checks))
    of_request, waiting = _Verdict(), [check for check in checks if check.awaits_ratification(_OF_REQUESTS)]
    if context.get("requestNumber"):
        request = await tdoms.records.get(ref_of("request", context))
        of_request.approvals(request.values, "accordanceCount", "numberOfAccordees", are_due=bool(waiting))
    else:
        for check in waiting:
            check.reasons.append(("unknown", "its request must be approved too: give requestNumber to check that"))
    grades = [check.worst for check in checks]
    overall = [*grades, of_request.worst] if any(check.is_under_way for check in checks) else grades
    facts: dict[str, Any] = {"verdict": min(overall, key=_WORST_FIRST.index), "tasks": len(checks)}
    facts |= given(request=of_request.explained, **{grade: grades.count(grade) for grade in _WORST_FIRST})
    rows = [
        {"taskNumber": check.task["taskNumber"], "verdict": check.worst, **check.cells, "reasons": check.explained}
        for check in checks
    ]
    return Found(rows, facts)
