"""Checkouts and promotions."""

import asyncio
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Step
from permitwork.core.records.record import Record
from permitwork.core.results import given
from permitwork.systems.tdoms.actions.action import Order
from permitwork.systems.tdoms.api.database import Row
from permitwork.systems.tdoms.catalogue.inputs import Values, bad_input, checked
from permitwork.systems.tdoms.catalogue.operations import operations
from permitwork.systems.tdoms.reads.readiness import tasks_named
from permitwork.systems.tdoms.reads.source import find_object
from permitwork.systems.tdoms.reads.targets import active_sub_environments, objections, refusals, targets
from permitwork.systems.tdoms.records import IDENTITY, finished, matching, name_of, ref_of
from permitwork.systems.tdoms.workflows.objects import chosen, solution_key, task_of
from permitwork.systems.tdoms.workflows.steps import check_extent, operation_step, step_for

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

_PREPARED_AS = {"Checkout": "copy", "Copy": "copy", "Promote": "move", "Move": "move"}


async def plan_transfer(tdoms: "Tdoms", values: Values) -> list[Step]:
    check_extent(values, bool(values.get("objects")))
    return [await _transfer(tdoms, await tdoms.records.get(ref_of("task", values)), values)]


async def _transfer(tdoms: "Tdoms", task: Record, values: Values) -> Step:
    solutions = await tdoms.records.solutions(values)
    rows = chosen(solutions, values)
    target = await _target(tdoms, values["action"], values | {"objects": list(map(_transfer_key, rows))})
    if reasons := refusals(target):
        raise Failure(
            "transfer_refused", f"{task.label} cannot go: {'; '.join(reasons)}", "settle that, then plan again"
        )
    _check_sub_environments(target, values)
    origin = target["fromEnvironment"]
    rows = rows or [row for row in solutions if row.get("environmentCode", origin) == origin]
    step = _step(task, values | {name: target[name] for name in ("fromEnvironment", "toEnvironment")}, rows)
    step.notes += [f"TD/OMS objects, and may ask before it goes on: {reason}" for reason in objections(target)]
    return step


async def plan_promotion(tdoms: "Tdoms", values: Values) -> list[Step]:
    """Whole tasks, in the order given. Of a request's tasks, those that are finished are left out."""
    application = await tdoms.application(values["applicationCode"])
    is_request = not (values.get("tasks") or values.get("taskNumber"))

    async def plan(number: str) -> list[Step]:
        one = values | {"taskNumber": number, "action": "Promote", "wholeTask": True}
        task = await tdoms.records.get(ref_of("task", one))
        reason = finished(task.values, application)
        if reason and not is_request:
            raise Failure("transfer_refused", f"{task.label} cannot go: {reason}", "leave it out")
        return [] if reason else [await _transfer(tdoms, task, one)]

    steps: list[Step] = []
    for outcome in await asyncio.gather(*map(plan, await tasks_named(tdoms, values)), return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        steps += outcome
    if not steps:
        problem = f"every task of request {values['requestNumber']} is completed or in production"
        raise Failure("transfer_refused", problem, "there is nothing to promote")
    return steps


async def plan_checkout(tdoms: "Tdoms", values: Values) -> list[Step]:
    """Connects the objects that the task does not hold yet, then copies them all to development."""
    application = await tdoms.application(values["applicationCode"])
    ends = {
        "fromEnvironment": application["productionEnvironment"],
        "toEnvironment": application["developmentEnvironment"],
    }
    values = ends | values | {"action": "Checkout"}
    task, solutions = await tdoms.records.get(ref_of("task", values)), await tdoms.records.solutions(values)
    if all(matching(solutions, wanted) for wanted in values["objects"]):
        return [await _transfer(tdoms, task, values)]
    steps, rows, connect = [], [], operations()["solution.connect"]
    for wanted in values["objects"]:
        if matching(solutions, wanted):
            rows += chosen(solutions, values | {"objects": [wanted]})
            continue
        place = {"applicationCode": values["applicationCode"], "environmentCode": values["fromEnvironment"]}
        row = await find_object(tdoms, place | wanted) | {"memberCode": wanted.get("memberCode", "").upper()}
        if row not in rows:
            key = solution_key(row) | {"objectLibrary": row["objectLibrary"]}
            given_to_connect = task_of(values) | {name: key[name] for name in key if name in connect.inputs}
            steps.append(
                await operation_step(tdoms, connect, checked(connect.name, connect.inputs, given_to_connect), task)
            )
            rows.append(row)
    copying = _step(task, values, rows)
    copying.expects = {"applicationCode": values["applicationCode"]}  # The steps before it change the task.
    return [*steps, copying]


async def _target(tdoms: "Tdoms", action: str, values: Values) -> Row:
    found = await targets(tdoms, action, values)
    best = found if len(found) == 1 else [target for target in found if target.get("isDefault")]
    if len(best) == 1:
        return best[0]
    task = ref_of("task", values)
    if not found:
        remedy = "the option set transferTargets shows where it can go"
        raise Failure("invalid_choice", f"TD/OMS offers no such {action.lower()} for {task}", remedy)
    ways = ", ".join(f"{target['fromEnvironment']} to {target['toEnvironment']}" for target in found)
    raise bad_input(f"{task} can go several ways ({ways})", "give fromEnvironment and toEnvironment")


def _check_sub_environments(target: Row, values: Values) -> None:
    """TD/OMS says how many must be chosen: 0 for any number, and -1 where no choice is needed."""
    active = [int(one["sequenceNumber"]) for one in active_sub_environments(target)]
    wanted = set(values.get("targetSubEnvironments", ()))
    needed = max(int(target.get("fixedNumberofSubEnvironments") or 0), 0)
    if not wanted <= set(active) or needed not in (0, len(wanted)):
        problem = f"targetSubEnvironments takes {needed or 'any'} of {active}"
        raise Failure("invalid_choice", problem, "the option set subEnvironments describes them")


def _transfer_key(row: Row) -> Values:
    """Keys are never trimmed: a path extension is a number padded with blanks."""
    key = {name: row.get(name, "") for name in IDENTITY}
    key["pathExtensionCode"] = key.pop("pathExtensionLibraryCode")
    return key


def _step(task: Record, values: Values, rows: list[Row]) -> Step:
    action, is_whole = values["action"], bool(values.get("wholeTask"))
    route = {name: values[name] for name in ("fromEnvironment", "toEnvironment")}
    extras = given(**{name: values.get(name) for name in ("targetSubEnvironments", "schedules")})
    sent = task_of(values) | route | extras | {"select": action, "action": _PREPARED_AS[action]}
    sent["objects"] = [] if is_whole else list(map(_transfer_key, rows))
    sent["expected"] = [{name: row.get(name, "") for name in IDENTITY} for row in rows]
    shown = {"action": action} | route | given(wholeTask=is_whole) | {"objects": ", ".join(map(name_of, rows))} | extras
    return step_for(Order(name="transfer.run", values=sent), task, shown)
