"""The JSON body for a change."""

from permitwork.core.plans.steps import Change, FieldChange
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind, Value
from permitwork.store.rows import Json

_ROW_ACTIONS = {"create": "Add", "update": "Change", "delete": "Delete"}


def body_of(change: Change, current: Record | None) -> Json:
    """Needs `patchtype: MERGE`, without which Maximo deletes every child row that is not listed."""
    body: Json = {"_rowstamp": current.stamp} if current and current.stamp else {}
    if change.op == "delete":
        return body | {"_action": "Delete"}
    body |= {name: _wire_value(field) for name, field in change.fields.items()}
    for name, rows in change.children.items():
        body[name] = [_row(row, current.child(name, row.ref) if current else None) for row in rows]
    return body


def _row(change: Change, current: Record | None) -> Json:
    # Key and href are both sent: a row that Maximo cannot match is appended.
    link = {"href": change.ref} if change.ref.startswith("http") else {}
    return change.keys | link | body_of(change, current) | {"_action": _ROW_ACTIONS[change.op]}


def _wire_value(field: FieldChange) -> Value:
    is_day = field.kind is Kind.DATE and isinstance(field.after, str) and len(field.after) == len("2025-03-31")
    return f"{field.after}T00:00:00" if is_day else field.after
