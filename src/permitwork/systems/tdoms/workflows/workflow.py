"""What a workflow is, and the one that every operation gives by itself."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from permitwork.core.plans.steps import Step
from permitwork.systems.tdoms.catalogue.inputs import Input, Values, inputs_of
from permitwork.systems.tdoms.catalogue.operations import Operation, operations
from permitwork.systems.tdoms.reads.reading import Found
from permitwork.systems.tdoms.workflows.steps import check_extent, operation_step

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

_WHOLE_TASK = inputs_of("wholeTask?")


@dataclass(frozen=True)
class Workflow:
    """It plans, or reads, or stands for the workflow that its `action` names. With none of these it is unsupported."""

    about: str
    family: str
    inputs: Mapping[str, Input] = field(default_factory=dict)
    plan: Callable[["Tdoms", Values], Awaitable[list[Step]]] | None = None
    read: Callable[["Tdoms", Values], Awaitable[Found]] | None = None
    variants: Mapping[str, "Workflow"] = field(default_factory=dict)  # The first is the default.
    layout: tuple[Input, ...] = ()  # Of a request body in the vendor's own form, where one can be given.

    @property
    def writes(self) -> bool:
        return bool(self.plan or self.variants)


def of_operation(name: str, about: str | None = None, needs: str = "") -> Workflow:
    """`needs` names inputs that the operation could do without."""
    operation = operations()[name]
    inputs = {
        key: replace(one, required=True) if key in needs.split() else one for key, one in operation.inputs.items()
    }
    covers_task = _object_input(operation)

    async def plan(tdoms: "Tdoms", values: Values) -> list[Step]:
        if covers_task:
            check_extent(values, bool(values.get(covers_task)))
        if name == "transfer.prepare":
            values = values | {"select": values["action"].title()}
        step = await operation_step(tdoms, operation, values)
        step.arguments.pop("select", None)
        return [step]

    inputs |= _WHOLE_TASK if covers_task else {}
    return Workflow(about or operation.about.rstrip("."), operation.family, inputs, plan, layout=operation.layout)


def _object_input(operation: Operation) -> str | None:
    """The input without which the operation covers a whole task."""
    return "objectCode" if operation.family == "queue" else "objects" if operation.name == "transfer.prepare" else None


def by_action(about: str, family: str, **names: str) -> Workflow:
    variants = {action: of_operation(name) for action, name in names.items()}
    return Workflow(f"{about}. action: {'|'.join(variants)}", family, variants=variants)
