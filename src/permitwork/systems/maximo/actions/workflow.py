"""Answers a workflow assignment, and starts a process."""

from typing import Any

from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.steps import Evidence, Journal, Reply, Step, Verdict
from permitwork.core.records.record import Record
from permitwork.core.system import Dispatch, Stale, Wanted
from permitwork.systems.maximo.actions import assignments
from permitwork.systems.maximo.actions.action import Action
from permitwork.systems.maximo.actions.assignments import ID, STRUCTURE, Assignment
from permitwork.systems.maximo.api.replies import MaximoError
from permitwork.systems.maximo.metadata.names import is_name

STALLED = "stalled"


def _reply_to(document: Any) -> Reply:
    """A node that wants more from the user comes as a success. Answering needs a login session, which a key lacks."""
    if not isinstance(document, dict) or not document.get("nodetype"):
        return Reply(verdict=Verdict.ACCEPTED)
    choices = ", ".join(quoted(one.get("instruction"), 80) for one in document.get("member") or ())
    node = f"a node of type {quoted(document['nodetype'], 20)}" + (f" (choices: {choices})" if choices else "")
    return Reply(verdict=Verdict.ERRORED, message=f"{STALLED} on {node}: a person must go on in Maximo", output=STALLED)


def has_stalled(journal: Journal) -> bool:
    return journal.reply is not None and journal.reply.output == STALLED


class RespondToAssignment(Action):
    """The step is about the owning record, so that policy and the stale check apply to that."""

    name = "workflow"
    order = 50
    irreversible = "a workflow response cannot be taken back"

    async def plan(self, assignment: Assignment, *, accepted: bool, memo: str | None) -> Step:
        response, route = "accept" if accepted else "reject", assignment.route(accepted=accepted)
        arguments = {
            "response": response,
            "process": assignment["processname"],
            "task": assignment["description"],
            "route": route or None,
            "memo": memo,
        }
        if assignment.structure and assignment.owner:
            step = await self.step(assignment.structure, assignment.owner, arguments, str(assignment[ID]))
        else:
            step = await self.step(STRUCTURE, assignment.record, arguments, str(assignment[ID]))
            step.label = f"{assignment['ownertable']} {assignment['ownerid']}"
        step.content = assignment.record.ref  # Where the response is sent.
        has_no_such_route = route is None and assignment.record.children.get("wfaction")
        step.skipped = f"the assignment offers no route for {response}" if has_no_such_route else None
        return step

    async def survey(self, step: Step, current: Record | None) -> None:
        if not await self._active(step):
            raise Stale("the assignment is no longer active")

    async def send(self, dispatch: Dispatch) -> Reply:
        arguments = dispatch.step.arguments
        body = {"accepted": arguments["response"] == "accept", "memo": arguments.get("memo", "")}
        path = f"os/{STRUCTURE.lower()}/{dispatch.step.content}"
        return _reply_to((await self.post(dispatch, "wsmethod:completeAssignment", body, path)).document)

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        if await self._active(step):
            return Evidence(seen=False, detail="the assignment is still active")
        if journal.reply and has_stalled(journal):
            return Evidence(seen=True, detail=f"the assignment is complete, but the process {journal.reply.message}")
        owner = (await self.maximo.read(step.subject, [step.ref], Wanted())).get(step.ref)
        status = owner.values.get("status") if owner else None
        return Evidence(seen=True, detail=f"status is now {quoted(status)}" if status else "")

    async def _active(self, step: Step) -> list[Assignment]:
        return await assignments.active(self.maximo, {ID: [int(step.slot)]})


class StartWorkflow(Action):
    name = "start workflow"
    order = 60
    irreversible = "a workflow can be stopped only in Maximo"

    async def plan(self, structure: str, record: Record, process: str) -> Step:
        if not is_name(process.replace("-", "_").replace(".", "_")):
            problem = f"{quoted(process, 60)} is not the name of a process"
            raise Failure("bad_arguments", problem, "give it as the Workflow Designer shows it")
        return await self.step(structure, record, {"process": process.upper()}, process.upper())

    async def survey(self, step: Step, current: Record | None) -> list[int]:
        return await self._assignment_ids(step)

    async def send(self, dispatch: Dispatch) -> Reply:
        return _reply_to((await self.post(dispatch, f"workflow:{dispatch.step.slot}", {})).document)

    async def confirm(self, step: Step, journal: Journal) -> Evidence | None:
        """A process may end without assigning anything, so finding no assignment proves nothing."""
        if new := set(await self._assignment_ids(step)) - set(journal.survey):
            return Evidence(seen=True, detail=f"new assignments: {', '.join(map(str, sorted(new)))}")
        return Evidence(seen=False) if has_stalled(journal) else None

    async def _assignment_ids(self, step: Step) -> list[int]:
        """Through the record's own relationship, which shows other people's assignments too."""
        select = {"oslc.select": f"rel.wfassignment{{{ID},processname}}"}
        try:
            member = await self.maximo.client.get(f"os/{step.subject.lower()}/{step.ref}", select)
        except MaximoError as error:
            if error.reason != "BMXAA4187E":
                raise
            return []
        return [row[ID] for row in member.get("wfassignment") or () if row.get("processname") == step.slot]
