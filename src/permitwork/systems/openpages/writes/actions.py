"""Links and workflow actions: how each is planned, checked, sent, seen and reversed."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from permitwork.core.errors import Failure, UnknownName, printable, quoted
from permitwork.core.plans.steps import Evidence, Journal, Step, Verdict
from permitwork.core.results import given
from permitwork.core.system import Stale
from permitwork.systems.openpages.api.client import path_of
from permitwork.systems.openpages.objects.reader import Found
from permitwork.systems.openpages.objects.workflows import Running, label_of
from permitwork.systems.openpages.schema.types import ambiguous, best_matches

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages

T = TypeVar("T")

_PAUSES_FOR_A_WORKFLOW = (0.3, 0.7, 1.5, 3)  # It moves in the background.


class Action(ABC):
    name: str

    def __init__(self, openpages: "OpenPages") -> None:
        self.openpages = openpages

    def step(self, on: Found, slot: str, arguments: dict[str, Any], **more: Any) -> Step:
        identity = {"subject": on.type.object, "ref": on.record.ref, "label": on.record.label}
        return Step.model_validate(
            identity | more | {"op": "action", "action": self.name, "slot": slot, "arguments": arguments}
        )

    @abstractmethod
    async def survey(self, step: Step) -> Any: ...

    @abstractmethod
    async def send(self, step: Step) -> Any: ...

    @abstractmethod
    async def confirm(self, step: Step, journal: Journal) -> Evidence: ...

    def reverse(self, done: Step) -> Step | None:
        return None


class Linking(Action):
    """Always a step of the child, whose slot is the parent's id."""

    name, opposite, makes_link = "link", "unlink", True

    async def plan(self, child: Found, parent: Found) -> Step:
        step = self.step(child, parent.record.ref, {"parent": parent.title})
        if await self._is_done(step):
            problem = (
                f"{quoted(parent.title)} is {'already' if self.makes_link else 'not'} a parent of {quoted(child.title)}"
            )
            raise Failure("nothing_to_change", problem, "nothing was staged")
        content = await self.openpages.reader.content(child.record.ref) or {}
        if self.makes_link:
            await check_parent(self.openpages, child.type.object, parent)
        elif str(content.get("primary_parent_id")) == parent.record.ref:
            step.irreversible = "this is its primary parent, and a new link would not make it so again"
        return step

    async def _is_done(self, step: Step) -> bool:
        links = await self.openpages.reader.links(step.ref)
        return any((link.role, link.id) == ("parent", step.slot) for link in links) == self.makes_link

    async def survey(self, step: Step) -> None:
        if await self._is_done(step):
            raise Stale(f"someone else has {self.name}ed them")

    async def send(self, step: Step) -> Any:
        body = {"associations": [{"id": step.slot, "type": "parent"}]}
        return await self.openpages.client.write("POST", path_of("contents", step.ref, "associations"), body)

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        is_done = await self._is_done(step)
        return Evidence(seen=is_done, detail="" if is_done else f"they are not {self.name}ed")

    def reverse(self, done: Step) -> Step:
        return done.model_copy(update={"action": self.opposite})


class Unlinking(Linking):
    name, opposite, makes_link = "unlink", "link", False

    async def send(self, step: Step) -> Any:
        path = path_of("contents", step.ref, "associations")
        return await self.openpages.client.write("DELETE", path, params={"parents": step.slot})


async def check_parent(openpages: "OpenPages", child_type: str, parent: Found) -> None:
    relatives = await openpages.catalogue.relatives(child_type)
    if parent.type.object not in relatives.parents:
        is_backwards = parent.type.object in relatives.children
        remedy = (
            "it is the other way round"
            if is_backwards
            else f"its parents can be {', '.join(relatives.parents) or 'none'}"
        )
        raise Failure("bad_link", f"{parent.type.object} cannot be a parent of {child_type}", remedy)


class _OnWorkflow(Action):
    async def running(self, step: Step) -> list[Running]:
        return await self.openpages.workflows.on(step.subject, step.ref)

    async def awaited(self, step: Step, journal: Journal, look: Callable[[list[Running]], Evidence]) -> Evidence:
        evidence = look(await self.running(step))
        for pause in _PAUSES_FOR_A_WORKFLOW if journal.reply and journal.reply.verdict is Verdict.ACCEPTED else ():
            if not evidence.seen:
                await asyncio.sleep(pause)
                evidence = look(await self.running(step))
        return evidence


class Starting(_OnWorkflow):
    """Its slot is the definition's id."""

    name = "start_workflow"

    async def plan(self, on: Found, name: str | None) -> Step:
        enabled = [
            one for one in await self.openpages.catalogue.workflows(on.type.object) if one.get("is_enabled", True)
        ]
        definition = _chosen(
            name, enabled, lambda one: (label_of(one), one["name"]), f"{on.type.object} has no workflow"
        )
        step = self.step(
            on,
            str(definition["id"]),
            {"workflow": label_of(definition)},
            irreversible="a started workflow cannot be withdrawn",
        )
        if any(one.workflow == label_of(definition) for one in await self.running(step)):
            raise Failure(
                "nothing_to_change", "that workflow is running on it already", "wxo_op_get_object lists its actions"
            )
        return step

    async def survey(self, step: Step) -> list[str]:
        running = await self.running(step)
        if any(one.workflow == step.arguments["workflow"] for one in running):
            raise Stale("someone else has started that workflow")
        return [one.id for one in running]

    async def send(self, step: Step) -> Any:
        return await self.openpages.client.write(
            "POST", path_of("workflows", "definitions", step.slot, "start", step.ref)
        )

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        def look(running: list[Running]) -> Evidence:
            new = [
                one for one in running if one.id not in journal.survey and step.arguments["workflow"] in one.workflow
            ]
            return Evidence(seen=bool(new), detail=_now_at(new) if new else "the workflow is not running")

        return await self.awaited(step, journal, look)


class Advancing(_OnWorkflow):
    """Its slot is the id of the running workflow, which holds only while that stays at the previewed stage."""

    name = "workflow_action"

    async def plan(self, on: Found, name: str | None, comment: str | None) -> Step:
        running = await self.openpages.workflows.on(on.type.object, on.record.ref)
        if not running:
            raise Failure("no_workflow", f"no workflow is running on {quoted(on.title)}", "stage start_workflow first")
        offered = [(one, action) for one in running for action in one.actions]
        workflow, action = _chosen(
            name or "",
            offered,
            lambda pair: (pair[1].label, pair[1].name, f"{pair[0].workflow}/{pair[1].label}"),
            "this stage has no action",
        )
        arguments = {"workflow": workflow.workflow, "from": workflow.stage, "action": action.name, "to": action.target}
        arguments |= given(label=action.label != action.name and action.label, comment=comment)
        notes = ["OpenPages documents no way to send a comment, so it may not be stored"] if comment else []
        irreversible = "a workflow action cannot be taken back, nor can what it sets or sends"
        return self.step(on, workflow.id, arguments, irreversible=irreversible, notes=notes)

    async def survey(self, step: Step) -> dict[str, Any]:
        running = await self.running(step)
        own = [
            action
            for one in running
            if one.id == step.slot
            for action in one.actions
            if action.name == step.arguments["action"]
        ]
        if not own:
            raise Stale(f"the workflow has moved on: {_now_at(running)}")
        return {"running": [one.id for one in running], "ends": own[0].ends}

    async def send(self, step: Step) -> Any:
        path = path_of("workflows", "instances", step.slot, "transition", step.arguments["action"])
        return await self.openpages.client.write("POST", path, given(comment=step.arguments.get("comment")) or None)

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        was_acknowledged = journal.reply is not None and journal.reply.output == step.ref

        def look(running: list[Running]) -> Evidence:
            if any(one.id == step.slot for one in running):
                return Evidence(seen=False, detail=f"the workflow is still at {quoted(step.arguments['from'])}")
            new = [one for one in running if one.id not in journal.survey["running"]]
            has_arrived = any(one.stage == step.arguments["to"] for one in new) if new else journal.survey["ends"]
            return Evidence(seen=was_acknowledged or has_arrived, detail=_now_at(new))

        return await self.awaited(step, journal, look)


ACTIONS: dict[str, type[Action]] = {one.name: one for one in (Linking, Unlinking, Starting, Advancing)}


def _now_at(running: list[Running]) -> str:
    return f"now at {', '.join(quoted(one.stage) for one in running)}" if running else "the workflow has ended"


def _chosen(name: str | None, options: list[T], spellings: Callable[[T], tuple[str, ...]], absent: str) -> T:
    found = options if name is None else best_matches(name, options, spellings)
    if len(found) == 1:
        return found[0]
    if found:
        raise ambiguous(name or "no name", (quoted(spellings(option)[-1]) for option in found))
    labels = [printable(spellings(option)[0]) for option in options]
    raise UnknownName("action_not_allowed", absent, name or "", labels, f"there are: {', '.join(labels) or 'none'}")
