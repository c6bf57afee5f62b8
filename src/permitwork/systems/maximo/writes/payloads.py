"""The JSON body for a change, and the echo that shows what it stored."""

from collections.abc import Sequence

from permitwork.core.plans.comparing import row_path
from permitwork.core.plans.steps import Change, FieldChange
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind, Value
from permitwork.store.rows import Json
from permitwork.systems.maximo.query.members import stamp_of, value_of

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


def echo_selection(changes: Sequence[Change]) -> str:
    """The `properties` header that asks for the written fields back, those of child rows too."""
    written = [change for change in changes if change.op != "delete"]
    parts = sorted({name for change in written for name in change.fields})
    for name in sorted({name for change in written for name in change.children}):
        if inner := echo_selection([row for change in written for row in change.children.get(name, ())]):
            parts.append(f"{name}{{{inner}}}")
    return ",".join(parts)


def echo_of(change: Change, member: Json) -> dict[str, Value]:
    return {name: value_of(member, name) for name in change.fields} | _echoed_rows([change], member, "")


def _echoed_rows(changes: Sequence[Change], member: Json, path: str) -> dict[str, Value]:
    """Keeps only the values that we wrote, since every row of the child comes back."""
    echo: dict[str, Value] = {}
    for child in {name for change in changes for name in change.children}:
        written = [row for change in changes for row in change.children.get(child, ()) if row.op != "delete"]
        by_field: dict[str, dict[Value, FieldChange]] = {}
        for name, new in (item for change in written for item in change.fields.items()):
            by_field.setdefault(name, {})[new.after] = new
        parents = [change for change in written if change.children]
        for row in member.get(child) or ():
            place = row_path(path, child, row.get("href", ""))
            met = {name: _met_by(value_of(row, name), by_value) for name, by_value in by_field.items()}
            ours = {f"{place}/{name}": new.after for name, new in met.items() if new}
            echo |= (ours | {place: stamp_of(row)} if ours else {}) | _echoed_rows(parents, row, place)
    return echo


def _met_by(stored: Value, by_value: dict[Value, FieldChange]) -> FieldChange | None:
    """Most values come back as they were written, and need no search."""
    return by_value.get(stored) or next((new for new in by_value.values() if new.is_met_by(stored)), None)
