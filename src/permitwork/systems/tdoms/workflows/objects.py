"""Workflows on some of a task's objects. Each object is a step, so a failure says exactly how far it got."""

from dataclasses import replace
from typing import TYPE_CHECKING

from permitwork.core.plans.steps import Step
from permitwork.core.results import given
from permitwork.systems.tdoms.actions.action import Order
from permitwork.systems.tdoms.api.database import Row
from permitwork.systems.tdoms.catalogue.inputs import TASK_KEY, Values, checked, inputs_of
from permitwork.systems.tdoms.catalogue.operations import operations
from permitwork.systems.tdoms.records import IDENTITY, is_ifs, name_of, only_match, ref_of
from permitwork.systems.tdoms.workflows.steps import check_extent, operation_step, step_for
from permitwork.systems.tdoms.workflows.workflow import Workflow

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

TASK = "applicationCode:5! taskNumber:10!"
ENTRY = "objectCode! objectType:9 memberCode:10 objectLibrary:10 routeCode:10 pathExtensionLibraryCode:10"
OBJECTS = f"objects:256[ {ENTRY} ]"
SOME_OBJECTS = f"objects:256![ {ENTRY} ]"


def task_of(values: Values) -> Values:
    return {name: values[name] for name in TASK_KEY}


def chosen(solutions: list[Row], values: Values) -> list[Row]:
    rows = [only_match(solutions, wanted, f"task {values['taskNumber']}") for wanted in values.get("objects", ())]
    return list({id(row): row for row in rows}.values())


def solution_key(row: Row) -> Values:
    """How the solution service names an object."""
    key = given(**{name: row.get(name) for name in IDENTITY})
    if is_ifs(row):
        key |= {
            "objectCode": "*IFSOBJ",
            "iFSObjectCode": row["iFSObjectCode"],
            "iFSDirectoryCode": row["iFSDirectoryCode"],
        }
    return key


def for_each_object(name: str, about: str, own_input: str, layout_of: str) -> Workflow:
    operation = operations()[name]
    inputs = inputs_of(f"{TASK} {SOME_OBJECTS}")
    inputs[own_input] = replace(operation.inputs[own_input], required=True)

    async def plan(tdoms: "Tdoms", values: Values) -> list[Step]:
        task = await tdoms.records.get(ref_of("task", values))
        if "toTaskNumber" in values:
            await tdoms.records.get(ref_of("task", values | {"taskNumber": values["toTaskNumber"]}))
        steps = []
        for row in chosen(await tdoms.records.solutions(values), values):
            key = {part: value for part, value in solution_key(row).items() if part in operation.inputs}
            one = checked(name, operation.inputs, task_of(values) | key | {own_input: values[own_input]})
            steps.append(await operation_step(tdoms, operation, one, task))
        return steps

    return Workflow(about, "solution", inputs, plan, layout=operations()[layout_of].layout)


async def plan_compile(tdoms: "Tdoms", values: Values) -> list[Step]:
    check_extent(values, bool(values.get("objects")))
    task, solutions = await tdoms.records.get(ref_of("task", values)), await tdoms.records.solutions(values)
    if values.get("wholeTask"):
        shown = {"wholeTask": True, "objects": ", ".join(map(name_of, solutions))}
        return [step_for(Order(name="queue.compile", values=task_of(values)), task, shown)]
    steps = []
    for row in chosen(solutions, values):
        target = {name: row[name] for name in ("objectCode", "objectType", "objectLibrary")} | given(
            detail=row["memberCode"]
        )
        step = step_for(Order(name="queue.compile", values=task_of(values) | target), task, target)
        step.label += f" {name_of(row)}"
        steps.append(step)
    return steps
