"""Checks what an agent asks for, and makes the steps of one plan."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from permitwork.core.errors import Failure, UnknownName
from permitwork.core.plans import guards
from permitwork.core.plans.review import summarised
from permitwork.core.plans.steps import Step
from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.actions.action import Choice, Order
from permitwork.systems.tdoms.catalogue.inputs import Values, checked, flattened, merge
from permitwork.systems.tdoms.catalogue.operations import operations
from permitwork.systems.tdoms.reads.choices import check_choice, choice_of, input_for, without_idle_context
from permitwork.systems.tdoms.reads.reading import Found
from permitwork.systems.tdoms.workflows.registry import workflow_named
from permitwork.systems.tdoms.workflows.steps import checked_application, production_warning
from permitwork.systems.tdoms.workflows.workflow import Workflow

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms


class Asked(NamedTuple):
    name: str
    workflow: Workflow
    values: Values
    choices: list[Choice]


def understood(
    name: str, selections: Mapping[str, Any], context: Mapping[str, Any] = {}, options: Mapping[str, Any] = {}
) -> Asked:
    """An application or task in `context` that the workflow does not go by is passed over. Nothing else is."""
    workflow, given = workflow_named(name), dict(selections)
    if not (workflow.writes or workflow.read):
        raise Failure("unsupported", workflow.about, "do it in TD/OMS itself")
    context = merge({}, context)
    if workflow.variants:
        action = str(given.pop("action", None) or context.pop("action", None) or next(iter(workflow.variants)))
        if action not in workflow.variants:
            raise UnknownName("bad_arguments", f"{name} has no action", action, workflow.variants, workflow.about)
        workflow = workflow.variants[action]
    if name == "new-task-branch" and (task := context.pop("taskNumber", None) or given.pop("taskNumber", None)):
        context["connectToFix"] = task
    body = given.pop("requestBody", {})
    values = without_idle_context(context, workflow.inputs)
    for part in (given, body if isinstance(body, dict) else {"requestBody": body}):
        merge(values, flattened(workflow.layout, part))
    for option_set, value in options.items():
        if key := input_for(option_set, workflow.inputs):
            merge(values, {key: str(value)})
    values = checked(name, workflow.inputs, values)
    choices = [choice_of(option_set, str(value), context | values) for option_set, value in options.items()]
    return Asked(name, workflow, values, choices)


async def answer(tdoms: "Tdoms", asked: Asked) -> Found:
    assert asked.workflow.read
    if asked.name == "revision-compare":
        limits.check_call(tdoms.policy, "source.compare", asked.values)
    return await asked.workflow.read(tdoms, asked.values)


async def steps_for(tdoms: "Tdoms", asked: Asked) -> list[Step]:
    assert asked.workflow.plan
    tdoms.policy.check_structure(asked.workflow.family)
    application = await checked_application(tdoms, asked.values)
    for choice in asked.choices:
        await check_choice(tdoms, choice)
    steps = await asked.workflow.plan(tdoms, asked.values)
    for position, step in enumerate(steps):
        step.sequence, step.slot = asked.name, str(position)
        if warning := production_warning(Order.of(step), application):
            step.notes.insert(0, warning)
    first = Order.of(steps[0])
    first.choices = asked.choices
    steps[0].content = first.model_dump_json(exclude_defaults=True)
    if violations := (await guards.review(tdoms, steps)).violations:
        raise Failure("guard_violations", "; ".join(summarised(violations)), "nothing was planned")
    if tdoms.options.check_only:
        await _have_tdoms_check(tdoms, steps)
    return steps


async def _have_tdoms_check(tdoms: "Tdoms", steps: Sequence[Step]) -> None:
    for order in map(Order.of, steps):
        operation = operations().get(order.name)
        if operation and operation.has_check_only_mode:
            reply = await tdoms.client.send(order.name, operation.request(order.values, check_only=True))
            if not reply.succeeded:
                raise reply.failure(f"{order.name} in its check")
