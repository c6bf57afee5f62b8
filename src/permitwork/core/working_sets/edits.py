"""Reads what an agent asks to change, checking every name against the system's metadata."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from typing import Any

from permitwork.core.errors import Failure, quoted
from permitwork.core.records.shapes import ChildPath, Field, Shape
from permitwork.core.records.text import was_shortened
from permitwork.core.records.values import Kind, Value, parse
from permitwork.core.system import Connector, Wanted

_ROW_ACTIONS = ("add", "change", "addchange", "delete")


@dataclass(slots=True)
class Edit:
    """For one record or child row."""

    values: dict[str, Value] = field(default_factory=dict)
    children: dict[str, list["Edit"]] = field(default_factory=dict)
    action: str = "addchange"
    lost: tuple[str, ...] = ()  # The children that go with a removed row. They are read so as to be shown.

    def child_paths(self) -> set[ChildPath]:
        inner = ((name, path) for name, rows in self.children.items() for row in rows for path in row.child_paths())
        return {(name,) for name in (*self.children, *self.lost)} | {(name, *path) for name, path in inner}


def wanted_for(shape: Shape, edits: Iterable[Edit]) -> Wanted:
    wanted = Wanted()
    for edit in edits:
        wanted.fields.update(shape.summary_fields if edit.action == "delete" else edit.values)
        wanted.children.update(edit.child_paths())
    return wanted


async def read_edit(connector: Connector, subject: str, fields: Mapping[str, Any], path: ChildPath = ()) -> Edit:
    _, shape = (await connector.shape(subject, [path])).descend(path)
    edit = Edit()
    for name, value in fields.items():
        if name == "_action" and path:
            edit.action = str(value).lower()
            if edit.action not in _ROW_ACTIONS:
                raise Failure("bad_value", f"_action cannot be {quoted(value, 40)}", "use Add, Change or Delete")
        elif shape.child_name(name) and (isinstance(value, list | dict) or name.lower() not in shape.fields):
            child, _ = shape.child_named(name)
            rows = [await read_edit(connector, subject, row, (*path, child)) for row in _rows(child, value)]
            edit.children.setdefault(child, []).extend(rows)
        else:
            known = shape.field_named(name)
            edit.values[known.name] = await _value(connector, known, known.as_meant(value))
    if edit.action == "delete":
        edit.lost = tuple(shape.children)
    return edit


def _rows(child: str, value: Any) -> list[Mapping[str, Any]]:
    rows = value if isinstance(value, list) else [value]
    if not rows or not all(isinstance(row, dict) and row for row in rows):
        remedy = "give a list of objects; rows that you leave out are kept, and ws_remove_child_record removes one"
        raise Failure("bad_value", f"{child} takes child rows", remedy)
    return rows


async def _value(connector: Connector, known: Field, value: Any) -> Value:
    if isinstance(value, list | dict):
        raise Failure("bad_value", f"{known.name} takes one value", "give text, a number, true, false or null")
    if was_shortened(value):
        remedy = "read it whole, as the result that shortened it says, then send the whole text"
        raise Failure("shortened_text", f"the value for {known.name} was shortened for display", remedy)
    zone = await connector.zone() if known.kind is Kind.DATETIME else UTC
    scalar: Value = value
    with suppress(ValueError):  # The review warns of a value that is not of the field's type.
        return parse(known.kind, scalar, zone, known.scale)
    return scalar
