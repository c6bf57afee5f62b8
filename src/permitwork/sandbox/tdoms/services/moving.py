"""What a transfer checks, and what its job does."""

import json
from dataclasses import dataclass

from ...common import Row
from ..call import Call, key_of
from ..messages import Message
from . import builds, compiler, components, conflicts, deployments, jobs, lifecycle, logs, ratification, spool
from .solutions import CODES

NO_REASON = Message("", "")
CHANGE, TERMINATE = (CODES["solutionType"][name] for name in ("*CHANGE", "*TERMINATE"))


@dataclass
class Route:
    call: Call
    task: Row
    origin: Row
    target: Row

    @classmethod
    def of(cls, call: Call, transfer: Row) -> "Route":
        origin, target = (
            call.environment(transfer["applicationCode"], transfer[end]) for end in ("fromEnvironment", "toEnvironment")
        )
        return cls(call, call.find("OMXFix", "such task", **key_of(transfer)), origin, target)

    @property
    def direction(self) -> str:
        """`promote`, `checkout`, or nothing where there is no way."""
        if self.origin["next"] == self.target["environmentCode"]:
            return "promote"
        is_back = self.target["kind"] in components.WORKPLACES and self.origin["kind"] not in components.WORKPLACES
        return "checkout" if is_back else ""

    def starting_here(self, solutions: list[Row]) -> list[Row]:
        return [solution for solution in solutions if solution["environmentCode"] == self.origin["environmentCode"]]

    def verdict(self, solution: Row) -> tuple[str, Message]:
        if bar := self.bar(solution):
            return "*TERM", Message("SBX0801", bar)
        if warning := self._warning(solution):
            return "*CONF", Message("SBX0802", warning)
        return "*NORM", NO_REASON

    def bar(self, solution: Row) -> str:
        if solution["statusField"] != "*ACT":
            return f"{components.name_of(solution)} is not an active solution."
        if self.copy_in(self.origin, solution) is None:
            return f"{components.name_of(solution)} is not in {self.origin['environmentCode']}."
        return ratification.objection(self.call, self.task, self.origin) if self.direction == "promote" else ""

    def copy_in(self, environment: Row, solution: Row) -> Row | None:
        where = components.identity(solution)
        return self.call.store.row("Component", **where, environmentCode=environment["environmentCode"])

    def solutions_in(self, environment: Row, solution: Row) -> list[Row]:
        where = components.identity(solution)
        return components.open_solutions(self.call, **where, environmentCode=environment["environmentCode"])

    def _warning(self, solution: Row) -> str:
        name = components.name_of(solution)
        if self.target["kind"] != "production" and (overtaken := self.solutions_in(self.target, solution)):
            return f"{name} would replace the copy of task {overtaken[0]['fixNumber']}."
        if self.direction == "checkout":
            return ""
        if open_conflicts := conflicts.unconfirmed(self.call, solution):
            return f"{name} has an unconfirmed version conflict with task {open_conflicts[0]['relatedFixNumber']}."
        copy = self.copy_in(self.origin, solution)
        if copy and builds.is_compiled(copy) and copy["objectSourceChangeDate"] != copy["sourceChangeDate"]:
            return f"The source of {name} has changed since it last compiled."
        return ""


def sub_environments(call: Call, environment: Row) -> list[Row]:
    where = {name: environment[name] for name in ("applicationCode", "environmentCode")}
    return call.store.rows("SubEnvironment", **where)


def _run(call: Call, job: Row) -> None:
    """All or nothing. The reason for a failure is only in the log."""
    transfer = call.find("Transfer", "such transfer", jobNumber=job["jobNumber"])
    wanted = json.loads(transfer["solutions"])
    held = call.store.rows("OMXSolutionExtended", **key_of(transfer), environmentCode=transfer["fromEnvironment"])
    solutions = [solution for solution in held if components.identity(solution) in wanted]
    if len(solutions) != len(wanted):
        problems = ["The task's solutions have changed since the transfer was prepared."]
    elif transfer["fixNumber"] in call.switches.failing_transfers:
        problems = ["An object in the target library is in use by another job."]
    else:
        problems = list(filter(None, (_problem(Route.of(call, transfer), solution) for solution in solutions)))
    if not problems:
        for solution in solutions:
            _carry(Route.of(call, transfer), solution, transfer["action"])
        deployments.start(call, transfer)
    outcome = {"transferCode": transfer["transferNumber"], "status": "*TERM" if problems else "*NORM"}
    for solution in solutions:
        call.store.insert("OMXObjectTransferHistory", solution, transfer, call.income, outcome)
    lines = problems or [f"{components.name_of(each)} is now in {transfer['toEnvironment']}." for each in solutions]
    for line in lines:
        logs.note(call, job, line, failed=bool(problems))
    spool.write(call, job, "QPJOBLOG", lines)
    call.store.update("Transfer", transfer, state="failed" if problems else "succeeded")


def _problem(route: Route, solution: Row) -> str:
    copy = route.copy_in(route.origin, solution)
    is_built = route.direction == "promote" and solution["solutionType"] != TERMINATE
    if copy and is_built and builds.is_compiled(copy) and compiler.fails(builds.diagnose(route.call, copy)):
        return f"{copy['objectCode']} does not compile in {route.target['library']}."
    return route.bar(solution)


def _carry(route: Route, solution: Row, action: str) -> None:
    call, store = route.call, route.call.store
    original = call.find("Component", "such object", **components.copy_key(solution))
    is_new_version = route.origin["kind"] == "production" and solution["solutionType"] == CHANGE
    arrival = components.place(original, route.target) | {"versionNumber": original["versionNumber"] + is_new_version}
    store.delete("Component", **components.identity(solution), environmentCode=route.target["environmentCode"])
    if not (solution["solutionType"] == TERMINATE and route.target["kind"] == "production"):
        store.insert("Component", original, arrival, objectSourceChangeDate=original["sourceChangeDate"])
    travellers = [solution]
    if action == "move":
        # Solutions of other tasks that share this copy go with it.
        travellers += route.solutions_in(route.origin, solution)
        store.remove("Component", original)
    for traveller in travellers:
        moved = {name: value for name, value in arrival.items() if name in traveller}
        store.update("OMXSolutionExtended", traveller, **moved)
        lifecycle.refresh_task(call, traveller)


jobs.WORK["transfer"] = _run
