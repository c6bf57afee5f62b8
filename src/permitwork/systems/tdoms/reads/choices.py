"""Reads an option set under the policy, and holds a plan's choices to it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from permitwork.core.errors import Failure, UnknownName
from permitwork.core.system import Stale
from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.actions.action import Choice
from permitwork.systems.tdoms.catalogue.inputs import OUR_NAMES, TASK_KEY, Values, bad_input, checked, merge
from permitwork.systems.tdoms.reads.option_sets import OPTION_SETS
from permitwork.systems.tdoms.reads.reading import Found, OptionSet, Query
from permitwork.systems.tdoms.records import COMPLETED, environments_of, ref_of

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms


def option_set(name: str) -> OptionSet:
    if name not in OPTION_SETS:
        raise UnknownName(
            "unknown_option_set", "there is no option set", name, OPTION_SETS, "see tdoms_list_capabilities"
        )
    return OPTION_SETS[name]


def without_idle_context(given: Mapping[str, Any], inputs: Iterable[str]) -> Values:
    """An agent often sends its application and task with every call. Where they are no input, they change nothing."""
    idle = set(TASK_KEY).difference(inputs)
    return {name: value for name, value in merge({}, given).items() if name not in idle}


async def read_options(tdoms: "Tdoms", name: str, query: Query) -> Found:
    options = option_set(name)
    context = checked(name, options.inputs, without_idle_context(query.context, options.inputs))
    context = {key: value for key, value in context.items() if value != ""}
    limits.check_call(tdoms.policy, "log.messages" if "jobNumber" in context else f"{options.family}.list", context)
    found = await options.read(tdoms, replace(query, context=context))
    if not found.rows and query.size is not None:
        await _check_names(tdoms, context)
    return found


async def _check_names(tdoms: "Tdoms", context: Values) -> None:
    """To TD/OMS a misspelt application, task or status is only a condition that no row meets."""
    if "applicationCode" in context:
        applications = [await tdoms.application(context["applicationCode"])]
        if "taskNumber" in context and tdoms.policy.allows_structure("task"):
            await tdoms.records.get(ref_of("task", context))
    elif "fixStatus" in context:
        applications = list((await tdoms.applications()).values())
    else:
        return
    statuses = ["*NEW", *dict.fromkeys(code for one in applications for code in environments_of(one)), COMPLETED]
    if context.get("fixStatus", COMPLETED) not in statuses:
        remedy = f"use one of {', '.join(statuses)}, or open: true"
        raise UnknownName("invalid_choice", "no task can have the status", context["fixStatus"], statuses, remedy)


def input_for(name: str, inputs: Iterable[str]) -> str | None:
    """The input of a workflow that a choice from this option set stands for."""
    options = option_set(name)
    if options.value is None:
        raise bad_input(f"{name} is a read, not a choice", "leave it out of optionSelections")
    candidates = options.fills or (OUR_NAMES.get(options.value, options.value),)
    return next(
        (candidate for candidate in (*candidates, "objects" * (options.value == "objectCode")) if candidate in inputs),
        None,
    )


def choice_of(name: str, value: str, values: Values) -> Choice:
    options = option_set(name)
    known = values | {"objectType": values.get("objectType") or values.get("newObjectType"), "allUsers": True}
    wanted = {*(key for key, one in options.inputs.items() if one.required), *TASK_KEY, "action", "allUsers"}
    context = {key: known[key] for key in sorted(wanted) if key in options.inputs and known.get(key)}
    return Choice(option_set=name, value=value, context=context)


async def check_choice(tdoms: "Tdoms", choice: Choice) -> None:
    options = option_set(choice.option_set)
    column = OUR_NAMES.get(str(options.value), str(options.value))
    narrowed = choice.context | ({column: choice.value} if column in options.inputs else {})
    found = await read_options(tdoms, choice.option_set, Query(narrowed, size=None))
    allowed = [str(row.get(str(options.value))) for row in found.rows]
    if choice.value not in allowed:
        remedy = "tdoms_discover_options lists the valid ones"
        raise UnknownName("invalid_choice", f"{choice.option_set} does not hold", choice.value, allowed, remedy)


async def recheck_choices(tdoms: "Tdoms", choices: Iterable[Choice]) -> None:
    for choice in choices:
        try:
            await check_choice(tdoms, choice)
        except Failure as failure:
            if failure.code != "invalid_choice":
                raise
            raise Stale(f"a choice no longer holds: {failure.problem}") from None
