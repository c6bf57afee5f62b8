"""Makes a step of an order, with everything that the approver should see."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from permitwork.core.errors import UnknownName
from permitwork.core.plans.steps import FieldChange, Step
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind
from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.actions.action import Order
from permitwork.systems.tdoms.api.database import Row
from permitwork.systems.tdoms.catalogue.dates import readable
from permitwork.systems.tdoms.catalogue.inputs import Values, bad_input
from permitwork.systems.tdoms.catalogue.operations import Operation, operations
from permitwork.systems.tdoms.records import BASIS, environments_of, name_of, ref_of

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

_OVERRIDES = "this overrides TD/OMS's own checks"
_CONSEQUENCES: dict[tuple[str, object], str] = {
    ("ratificationCode", "1"): "this approves it, in the name of the signed-in user",
    ("ratificationCode", "0"): "this rejects it",
    ("deleteObjectAndSource", "1"): "this erases the object and its source",
    ("deleteObjectIndicator", "*YES"): "this erases the object and its source",
    ("clearAll", True): "this clears every queue entry that matches, not only the last",
    ("wholeTask", True): "this covers every object in the task",
    ("processingMethod", "*EMPTY"): "this removes objects from TD/OMS",
    ("solutionType", "*TERMINATE"): "promoting the task will then delete the object, in production too",
    ("conversionType", "*NODATA"): "a transfer will then not keep the file's data",
    **{(name, "1"): _OVERRIDES for name in ("forceInd", "forced", "forceActiveSolution")},
    **{(name, "*YES"): _OVERRIDES for name in ("forceConfirmIndicator", "ignoreWarning", "ignoreWarnings")},
}
_INPUTS_WITH_CODE = ("commandString", "programName", "program")
_CALLS_WITH_CODE = ("generator.generate", "option.execute", "option.copy", "override.copy", "override.authorize")
_KEYS = ("applicationCode", "taskNumber", "requestNumber")
_NAMING = ("objectCode", "newObject", "pathCode", "transferCode", "transferNumber", "labelCode", "labelKey", "keyword")
_ENVIRONMENTS = ("environmentCode", "fromEnvironment", "toEnvironment")


def step_for(order: Order, record: Record | None, shown: Mapping[str, Any]) -> Step:
    values, family = order.values, order.name.partition(".")[0]
    operation = operations().get(order.name)
    label = (
        record.label if record else " ".join([family, *(str(values[n]) for n in (*_KEYS, *_NAMING) if values.get(n))])
    )
    runs_code = order.name in _CALLS_WITH_CODE or any(values.get(n, "*SAME") != "*SAME" for n in _INPUTS_WITH_CODE)
    basis = {name: record.values[name] for name in BASIS if name in record.values} if record else {}
    return Step(
        subject=family,
        op="action",
        action=order.name,
        amounts_to=operation.kind if operation and operation.kind in ("create", "update", "delete") else None,
        ref=record.ref if record else "",
        label=label,
        arguments={name: value for name, value in shown.items() if not (record and name in _keys_of(record))},
        content=order.model_dump_json(exclude_defaults=True),
        expects=({"applicationCode": values["applicationCode"]} if "applicationCode" in values else {}) | basis,
        needs_person=runs_code,
        irreversible="TD/OMS has no undo: only another plan can reverse it",
        notes=_consequences(shown) + ["this runs, or defines, a program or command on the IBM i"] * runs_code,
    )


def _consequences(shown: Mapping[str, Any]) -> list[str]:
    entries = [
        entry for value in shown.values() if isinstance(value, list) for entry in value if isinstance(entry, dict)
    ]
    notes = [note for fact, note in _CONSEQUENCES.items() if any(fact in part.items() for part in (shown, *entries))]
    if widened := [name for name, value in shown.items() if value == "*ALL"]:
        notes.append(f"*ALL covers every {', '.join(widened)}")
    return list(dict.fromkeys(notes))


def production_warning(order: Order, application: Row | None) -> str | None:
    if order.name == "transfer.execute":
        return "this runs whatever was prepared under that number, which may be a transfer to PRODUCTION"
    production, values = application and application.get("productionEnvironment"), order.values
    if not production:
        return None
    if values.get("toEnvironment") == production or (
        order.name.startswith("new.") and values["environmentCode"] == production
    ):
        return f"this puts objects into PRODUCTION ({production})"
    if (values.get("action"), values.get("fromEnvironment")) == ("move", production):
        return f"this takes objects out of PRODUCTION ({production})"
    return None


def _keys_of(record: Record) -> tuple[str, str]:
    return "applicationCode", f"{record.ref.partition(' ')[0]}Number"


async def checked_application(tdoms: "Tdoms", values: Values) -> Row | None:
    """The application, if one is named. It and the environments must be ones that TD/OMS lists for this user."""
    if values.get("applicationCode") in (None, "", "*ALL", "*NONE", "*SAME"):
        return None
    application = await tdoms.application(values["applicationCode"])
    known = environments_of(application)
    for name in _ENVIRONMENTS:
        if values.get(name, "") not in (*known, "", "*ALL", "*ANY", "*NONE", "*OBJD", "*SAME"):
            owner = f"{values['applicationCode']} has no environment"
            raise UnknownName("invalid_choice", owner, values[name], known, f"use one of: {', '.join(known)}")
    return application


async def record_for(tdoms: "Tdoms", name: str, values: Values) -> Record | None:
    """The task or request that the call concerns, which must exist."""
    if name in ("task.add", "request.add") or not values.get("applicationCode"):
        return None
    for kind in ("request",) if name.startswith("request.") else ("task", "request"):
        if not values.get(f"{kind}Number", "*").startswith("*") and values[f"{kind}Number"]:
            return await tdoms.records.get(ref_of(kind, values))
    return None


def check_extent(values: Values, has_objects: bool) -> None:
    """TD/OMS takes no object to mean the whole task, so that must be said."""
    if has_objects == bool(values.get("wholeTask")):
        problem = "objects and wholeTask are both given" if has_objects else "no object is named"
        raise bad_input(problem, "name the objects, or state wholeTask: true")


async def operation_step(tdoms: "Tdoms", operation: Operation, values: Values, record: Record | None = None) -> Step:
    limits.check_call(tdoms.policy, operation.name, values)
    operation.request(values)  # What cannot be sent is refused now.
    record = record or await record_for(tdoms, operation.name, values)
    defaults = {name: one.default for name, one in operation.inputs.items() if one.default and name not in values}
    step = step_for(Order(name=operation.name, values=values), record, values | defaults)
    if record and operation.name in ("task.change", "request.change"):
        step.fields = _field_changes(step.arguments, record)
        if not step.fields:
            raise bad_input("nothing would change", "give a field with a new value")
    if record and values.get("objectCode"):
        step.label += f" {name_of(values)}"
    return step


def _field_changes(values: Values, record: Record) -> dict[str, FieldChange]:
    """TD/OMS turns a special value such as *CURRENT into another, so that cannot be read back."""
    changes = {}
    for name, given in values.items():
        value = readable(name, given)
        is_special = str(given).startswith("*") or given in (-1, -2) or ("Hours" in name and "hourCounter" in values)
        is_shown = name in record.values and not is_special
        kind = Kind.DECIMAL if "Hours" in name else Kind.TEXT if "Description" in name else Kind.UPPER
        changes[name] = FieldChange(kind=kind, before=record.values.get(name), after=value, readable=is_shown)
    is_new = (change.after not in (change.before, "*SAME") for change in changes.values())
    return changes if any(is_new) else {}
