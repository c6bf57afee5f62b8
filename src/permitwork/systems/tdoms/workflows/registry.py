"""Every workflow by name: those that TD/OMS users know, and one for each operation."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure, UnknownName
from permitwork.core.plans.steps import Step
from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.catalogue.inputs import Values, inputs_of
from permitwork.systems.tdoms.catalogue.operations import Operation, operations
from permitwork.systems.tdoms.reads.choices import read_options
from permitwork.systems.tdoms.reads.lookups import reply_as_rows
from permitwork.systems.tdoms.reads.option_sets import OPTION_SETS, SEVERAL_TASKS, SOURCE_NAME
from permitwork.systems.tdoms.reads.readiness import LINKS
from permitwork.systems.tdoms.reads.reading import Found, Query
from permitwork.systems.tdoms.workflows import editing, transfers
from permitwork.systems.tdoms.workflows.objects import (
    OBJECTS,
    SOME_OBJECTS,
    TASK,
    for_each_object,
    plan_compile,
    task_of,
)
from permitwork.systems.tdoms.workflows.steps import operation_step
from permitwork.systems.tdoms.workflows.workflow import Workflow, by_action, of_operation

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

_ROUTE = "fromEnvironment:5 toEnvironment:5"


def _reading(operation: Operation) -> Workflow:
    async def read(tdoms: "Tdoms", values: Values) -> Found:
        limits.check_call(tdoms.policy, operation.name, values)
        return reply_as_rows(tdoms, await tdoms.client.read(operation.name, values), Query(values))

    return Workflow(operation.about.rstrip("."), operation.family, operation.inputs, read=read, layout=operation.layout)


def _option_set(name: str) -> Workflow:
    async def read(tdoms: "Tdoms", values: Values) -> Found:
        return await read_options(tdoms, name, Query(values, size=None))

    return Workflow(OPTION_SETS[name].about, OPTION_SETS[name].family, OPTION_SETS[name].inputs, read=read)


async def _plan_unlink(tdoms: "Tdoms", values: Values) -> list[Step]:
    """A link is read with productCode, and removed with freeFormatProductId."""
    links = await tdoms.database.rows(LINKS, task_of(values) | {"urlToItem": values["urlToItem"]})
    if not links:
        raise Failure("invalid_choice", "the task has no link to that address", "see the option set trackerLinks")
    found = {"freeFormatProductId": links[0]["productCode"], "requestNumber": links[0]["requestNumber"]}
    return [await operation_step(tdoms, operations()["task.unlink-ticket"], found | values)]


def _named() -> dict[str, Workflow]:
    deployment = {
        "targetSubEnvironments": operations()["transfer.prepare"].inputs["targetSubEnvironments"],
        "schedules": operations()["transfer.execute"].inputs["schedules"],
    }
    unlink = of_operation("task.unlink-ticket")
    unlink_inputs = {
        **unlink.inputs,
        "freeFormatProductId": replace(unlink.inputs["freeFormatProductId"], required=False),
    }
    return {
        "create-task": of_operation("task.add"),
        "checkout": Workflow(
            "Add objects to a task and copy them to development",
            "transfer",
            inputs_of(f"{TASK} {SOME_OBJECTS} {_ROUTE}"),
            transfers.plan_checkout,
        ),
        "save-source": Workflow(
            "Edit a task's source: edits replace text that occurs once, or source replaces it all",
            "source",
            inputs_of(f"{TASK} {SOURCE_NAME} {editing.EDITS}"),
            editing.plan_save,
        ),
        "compile": Workflow(
            "Compile objects, or the wholeTask, and report the errors",
            "queue",
            inputs_of(f"{TASK} {OBJECTS} wholeTask?"),
            plan_compile,
        ),
        "task-ratification": of_operation("task.ratify"),
        "release-readiness": _option_set("readiness"),
        "promote": Workflow(
            "Promote whole tasks in order, stopping at the first failure",
            "transfer",
            inputs_of(f"{SEVERAL_TASKS} {_ROUTE}") | deployment,
            transfers.plan_promotion,
        ),
        "transfer": Workflow(
            "Check out, promote, copy or move a task's objects, or the wholeTask",
            "transfer",
            inputs_of(f"{TASK} action<Checkout|Promote|Copy|Move>! {OBJECTS} wholeTask? {_ROUTE}") | deployment,
            transfers.plan_transfer,
            layout=operations()["transfer.prepare"].layout,
        ),
        "complete-task": of_operation("task.complete"),
        "change-programmer": of_operation("task.change", "Give a task to another programmer", "programmer"),
        "change-task-transfer-path": of_operation("task.change", "Put a task on another transfer path", "pathCode"),
        "link-issue-to-task": of_operation("task.link-ticket"),
        "link-task-to-issue": of_operation("task.link-ticket"),
        "unlink-task-from-issue": replace(unlink, inputs=unlink_inputs, plan=_plan_unlink),
        "change-solution-type": for_each_object(
            "solution.change", "Set what a task does with objects", "solutionType", "solution.change-many"
        ),
        "disconnect-solutions": for_each_object(
            "solution.disconnect", "Take objects out of a task", "deleteObjectAndSource", "solution.disconnect-many"
        ),
        "move-solutions": for_each_object(
            "solution.move", "Hand objects to another task", "toTaskNumber", "solution.move-many"
        ),
        "new-object": of_operation("new.object"),
        "change-member-attribute": of_operation(
            "object.change", "Change an object's source attribute", "objectAttribute"
        ),
        "delete-objects": of_operation("object.delete"),
        "fill-object-file": of_operation("fill.start"),
        "compile-override": by_action(
            "Maintain an object's own compile commands",
            "override",
            **{verb: f"override.{verb}" for verb in ("change", "add", "copy", "delete", "authorize")},
        ),
        "manage-label": by_action(
            "Maintain labels, or put them on objects",
            "label",
            label="label.attach",
            unlabel="label.detach",
            **{verb: f"label.{verb}" for verb in ("add", "change", "delete")},
        ),
        "new-task-branch": of_operation("branch.add", "Make a branch for the task in connectToFix", "connectToFix"),
        "edit-branch": of_operation("branch.change"),
        "close-remote-job": of_operation("remote.close"),
        "reopen-remote-job": of_operation("remote.reopen"),
        "schedule-remote-job": of_operation("deployment.schedule"),
        "execute-user-option": of_operation("option.execute"),
        "resolve-version-conflict": of_operation("conflict.confirm"),
        "display-message": _reading(operations()["log.message"]),
        "revision-compare": Workflow(
            "Compare a task's or an environment's source with that in production, or withEnvironment",
            "source",
            inputs_of(f"applicationCode:5! taskNumber:10 {SOURCE_NAME} withEnvironment:5"),
            read=editing.compare,
        ),
        "solution-conflict": _option_set("conflicts"),
        "tracker-server-manager": Workflow("TD/OMS has no call that manages tracker servers", "task"),
    }


@cache
def workflows() -> dict[str, Workflow]:
    named = _named()
    own = {
        name: _reading(operation) if operation.kind == "read" else of_operation(name)
        for name, operation in operations().items()
        if operation.kind != "login"
    }
    return named | own | {"source.save": named["save-source"]}  # Source is never saved without its diff.


def workflow_named(name: str) -> Workflow:
    if name not in workflows():
        raise UnknownName(
            "unknown_workflow", "there is no workflow", name, workflows(), "search tdoms_list_capabilities"
        )
    return workflows()[name]
