"""Merges an edit into what is already staged for a record. Child rows are matched by key."""

from permitwork.core.errors import Failure, printable, quoted
from permitwork.core.plans.steps import Change, FieldChange, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.text import displayed
from permitwork.core.records.values import Value, same
from permitwork.core.working_sets.edits import Edit

_MOST_CHILD_ROWS = 1000  # Each is matched against the others, while the store is locked.


def step_for(subject: str, shape: Shape, record: Record, change: Change) -> Step:
    """A change to an existing record, bound to the status and site that the record has now."""
    step = Step(subject=subject, op=change.op).narrowed_to(change)
    step.ref, step.label, step.skipped = record.ref, record.label, record.locked
    step.about = str(record.values.get(next(iter(shape.summary_fields), "")) or "")[:100]
    step.expects = {name: record.values.get(name) for name in (shape.status_field, shape.site_field) if name}
    affected = (name for changed in step.fields if step.op == "update" for name in shape.field_named(changed).affects)
    step.watched = {name: shape.fields[name].kind for name in affected if name not in step.fields}
    if step.op == "delete":
        step.irreversible = "a deleted record cannot be restored"
    return step


def deletion(shape: Shape, record: Record, names: tuple[str, ...] | None = None) -> Change:
    """Holds the values that will be lost: the named ones, or all."""
    lost = {
        name: FieldChange(kind=shape.fields[name].kind, before=value)
        for name, value in record.values.items()
        if value not in (None, "") and name in (shape.fields if names is None else names)
        if shape.fields[name].readable and name not in shape.inherited
    }
    children = {
        name: [deletion(shape.children[name], row) for row in rows]
        for name, rows in record.children.items()
        if rows and names is None
    }
    identity = {"ref": record.ref, "label": record.label, "keys": record.keys, "stamp": record.stamp}
    return Change(op="delete", **identity, fields=lost, children=children)


def merge(change: Change, shape: Shape, record: Record | None, edit: Edit) -> None:
    """`record` is None for one that does not exist yet."""
    if change.op == "delete":
        remedy = "ws_discard with its restId withdraws the delete"
        raise Failure("staged_for_delete", f"{shape.object} {printable(change.label)} is staged for deletion", remedy)
    for name, value in edit.values.items():
        _set(change, shape, record, name, value)
    if record is None:
        change.keys = {name: change.fields[name].after for name in shape.own_keys if name in change.fields}
        change.keys_are_whole = bool(change.keys) and all(_is_settled(shape, name, change) for name in shape.own_keys)
        if shape.line_number in change.fields and not change.keys:
            change.keys, change.keys_are_whole = {shape.line_number: change.fields[shape.line_number].after}, True
    for name, edits in edit.children.items():
        staged = change.children.pop(name, [])
        for child_edit in edits:
            _merge_row(staged, shape.children[name], record.children.get(name, []) if record else [], child_edit)
            if len(staged) > _MOST_CHILD_ROWS:
                problem = f"one commit changes at most {_MOST_CHILD_ROWS:,} {name} rows of a record"
                raise Failure("too_many_records", problem, "commit them in parts")
        if rows := [row for row in staged if not row.is_empty]:
            change.children[name] = rows


def _set(change: Change, shape: Shape, record: Record | None, name: str, value: Value) -> None:
    field = shape.fields[name]
    before = record.values.get(name) if record and field.readable else None
    # The second form keeps stored HTML when an agent sends back the plain text that it was shown.
    unchanged = same(field.kind, before, value) or same(field.kind, displayed(field.kind, before), value)
    if unchanged and (value is None or (record and field.readable)):
        change.fields.pop(name, None)
        return
    if record and name in (*shape.keys, shape.unique_id):
        raise Failure("key_field", f"{name} identifies the {shape.object} record", "leave it out of the update")
    if record and name == shape.status_field:
        raise Failure("use_change_status", f"a field update cannot change {name}", "use the status change tool")
    change.fields[name] = FieldChange(
        kind=field.kind, before=before, after=value, readable=field.readable, any_sign=field.any_sign
    )


def _merge_row(staged: list[Change], shape: Shape, existing: list[Record], edit: Edit) -> None:
    may_match = _identifying_values(shape, edit) is not None
    drafts = [row for row in staged if row.op == "create"] if may_match else []
    candidates = [*existing, *(_as_record(row, index) for index, row in enumerate(drafts))]
    found = _find_row(shape, candidates, edit)
    if found is None:
        staged.append(row := Change(op="create"))
        merge(row, shape, None, edit)
    elif not any(found is row for row in existing):
        draft = drafts[int(found.ref)]
        if edit.action == "delete":
            staged[:] = [row for row in staged if row is not draft]
        else:
            merge(draft, shape, None, edit)
    elif found.locked:
        raise Failure("child_not_matched", f"{shape.object} {printable(found.label)} {found.locked}", "leave it out")
    elif edit.action == "delete" and not edit.children:
        staged[:] = [*(row for row in staged if row.ref != found.ref), deletion(shape, found)]
    else:
        if not any(row.ref == found.ref for row in staged):
            staged.append(Change(op="update", ref=found.ref, label=found.label, keys=found.keys))
        merge(next(row for row in staged if row.ref == found.ref), shape, found, edit)


def _as_record(draft: Change, index: int) -> Record:
    return Record(str(index), "(staged)", values={name: field.after for name, field in draft.fields.items()})


def _is_settled(shape: Shape, key: str, create: Change) -> bool:
    return key in create.fields or (key in shape.fields and shape.fields[key].default is not None)


def _find_row(shape: Shape, rows: list[Record], edit: Edit) -> Record | None:
    """The one row that the edit means, or None if it adds a row."""
    wanted = _identifying_values(shape, edit)
    matches = [] if wanted is None else [row for row in rows if _agrees(shape, row, wanted, edit)]
    must_exist = edit.action in ("change", "delete") or shape.unique_id in edit.values
    if len(matches) == 1 and edit.action == "add":
        problem = f"{shape.object} already has the row {printable(matches[0].label)}"
        raise Failure("child_exists", problem, "leave _action out to update it")
    if len(matches) == 1 or not (matches or must_exist):
        return next(iter(matches), None)
    asked = ", ".join(f"{name}={quoted(value, 40)}" for name, value in (wanted or edit.values).items()) or "its parent"
    choices = ", ".join(printable(row.label) for row in (matches or rows)[:10]) or "none"
    remedy = (
        f"give {shape.line_number or ' and '.join(shape.own_keys) or 'fields that match one row'} (rows: {choices})"
    )
    raise Failure("child_not_matched", f"{len(matches)} {shape.object} rows match {asked}", remedy)


def _identifying_values(shape: Shape, edit: Edit) -> dict[str, Value] | None:
    if edit.action == "delete":
        return edit.values
    if shape.unique_id in edit.values:
        return {shape.unique_id: edit.values[shape.unique_id]}
    given = {name: edit.values[name] for name in shape.own_keys if name in edit.values}
    if shape.line_number in edit.values and not given:
        return {shape.line_number: edit.values[shape.line_number]}
    # A row whose whole key comes from its parent is the only one there can be.
    return given if given or (shape.keys and not shape.own_keys) else None


def _agrees(shape: Shape, row: Record, wanted: dict[str, Value], edit: Edit) -> bool:
    if not all(same(shape.fields[name].kind, row.values.get(name), value) for name, value in wanted.items()):
        return False
    if edit.action in ("change", "delete") or shape.unique_id in wanted or shape.line_number in wanted:
        return True
    # Half a key must not turn an added row into an overwritten one: the parts left out have to be unused.
    left_out = (name for name in shape.own_keys if name not in wanted)
    return all(name in shape.fields and not row.values.get(name) for name in left_out)
