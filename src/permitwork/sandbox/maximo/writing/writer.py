"""Creates, updates and deletes a record and its children."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...common import Row
from .. import errors
from ..call import Call, Json
from ..configuring.pending import mark_for_deletion
from ..dictionary.model import Node, Structure
from ..errors import MaximoError
from ..records import Record, bare_record
from ..storage import values
from . import rules
from .drafts import give_autonumbers, new_record
from .fields import missing_values, set_fields
from .prompts import require_signature
from .statuses import change_status

CONTROL_KEYS = {"_action", "_rowstamp", "_bulkid", "href", "localref"}
# A row that names neither its href nor its unique id is appended, although its parent has one already.
WITHOUT_USABLE_KEY = {"MAXPRESENTATION"}


def readable_body(call: Call, body: Any) -> Json:
    """A body with plain names. Without `lean=1` only prefixed names are understood, and the rest vanish."""
    if not isinstance(body, dict):
        raise errors.refused("A record must be a JSON object.")
    if not call.lean:
        controls = {name: value for name, value in body.items() if name in CONTROL_KEYS}
        fields = {name.removeprefix("spi:"): value for name, value in body.items() if name.startswith("spi:")}
        body = controls | fields | ({"href": body["rdf:about"]} if "rdf:about" in body else {})
    ignored = {fault.field.lower() for fault in call.faults if fault.kind == "ignore_field"}
    return {name: value for name, value in body.items() if name not in ignored}


def key_in(draft: Record, body: Json) -> Row:
    """The key that a body names, with a new record's values for the parts that it leaves out."""
    attributes = draft.object.attributes
    return {
        name: draft.row[name] if body.get(name) in (None, "") else values.stored(attributes[name], body[name])
        for name in draft.object.key
    }


@contextmanager
def _blaming(node: Node) -> Iterator[None]:
    try:
        yield
    except MaximoError as error:
        for each in (error, *error.batch):
            each.object_path = each.object_path or node.path.lower()
        raise


class Writer:
    """Without `merge`, each child array that is sent replaces the children. `whole` also drops arrays not sent."""

    def __init__(self, call: Call, *, merge: bool, whole: bool = False) -> None:
        self.call = call
        self.merge = merge
        self.whole = whole
        self.writes = 0

    def create(self, structure: Structure, node: Node, body: Json, parent: Record | None = None) -> Record:
        with _blaming(node):
            _check_editable(structure, node, parent, "ADD")
            record = new_record(self.call, structure, node, parent)
            fixed = parent.relation(node.relation).equalities if parent else {}
            fields = {name: value for name, value in body.items() if name not in fixed}
            status = _take_status(record, fields)
            problems = set_fields(record, fields, is_new=True)
            give_autonumbers(record)
            change = rules.Change(record, None, fields)
            _check(change, problems)
            key = {name: record.row[name] for name in record.object.key}
            if node.object_name not in WITHOUT_USABLE_KEY and self.call.store.find(record.object.table, key):
                raise errors.duplicate(node.object_name, ", ".join(f"{name}={value}" for name, value in key.items()))
            record.row = self.call.store.insert(node.object_name, record.row)
            self.writes += 1
            rules.after_save(change)
            self._finish(record, body, status)
            return record

    def update(self, record: Record, body: Json) -> None:
        with _blaming(record.node):
            if record.structure.query_only:
                raise errors.not_allowed("SAVE", record.object.name)
            if "_rowstamp" in body and str(body["_rowstamp"]) != str(record.row["rowstamp"]):
                raise stale(record)
            old, fields = dict(record.row), dict(body)
            status = _take_status(record, fields)
            problems = set_fields(record, fields, is_new=False)
            if problems or record.row != old:
                self._save(rules.Change(record, old, fields), old, problems)
            self._finish(record, body, status)

    def delete(self, record: Record) -> None:
        _check_editable(record.structure, record.node, record.parent, "DELETE")
        rules.before_delete(record)
        if not mark_for_deletion(record):
            self._remove(record)
        self.writes += 1
        rules.after_delete(record)

    def _save(self, change: rules.Change, old: Row, problems: list[MaximoError]) -> None:
        record = change.record
        _check_editable(record.structure, record.node, record.parent, "SAVE")
        _check(change, problems)
        changes = {name: value for name, value in record.row.items() if value != old[name]}
        if any(f"{record.object.name}.{name.upper()}" in self.call.switches.signed_attributes for name in changes):
            require_signature(self.call)
        self.call.store.update(record.object.name, record.row, changes)
        self.writes += 1
        rules.after_save(change)

    def _finish(self, record: Record, body: Json, status: object) -> None:
        writes_before = self.writes
        for key, node in record.node.children.items():
            if key != "doclinks" and (key in body or self.whole):
                self._write_children(record, node, body.get(key, []), needs_action=_action_required(record, body))
        if self.writes > writes_before:
            self.call.store.update(record.object.name, record.row, {})
        if status and str(status).upper() != record.row["status"]:
            change_status(record, status, body.get("np_statusmemo"))

    def _write_children(self, parent: Record, node: Node, bodies: Any, *, needs_action: bool) -> None:
        if not isinstance(bodies, list):
            raise errors.refused(f"{node.object_name.lower()} must be an array.")
        children = parent.children(node)
        unlisted = {child.unique_id: child for child in children}
        for body in (readable_body(self.call, each) for each in bodies):
            child = _match(parent, node, children, body)
            if child:
                unlisted.pop(child.unique_id, None)
            if "_action" in body or not needs_action:
                self._write_child(parent, node, children, child, body)
        if not self.merge:
            for child in unlisted.values():
                self.delete(child)

    def _write_child(
        self, parent: Record, node: Node, children: list[Record], child: Record | None, body: Json
    ) -> None:
        action = body.get("_action", "AddChange")
        if action not in ("Add", "Change", "AddChange", "Delete"):
            raise errors.refused(f"{action} is not an action for a child record.")
        if child is None and action in ("Change", "Delete"):
            raise errors.refused(f"The {node.object_name} record to {action.lower()} does not exist.")
        if child is None:
            children.append(self.create(parent.structure, node, body, parent))
        elif action == "Add":
            raise errors.duplicate(node.object_name, f"{child.object.unique_id}={child.unique_id}")
        elif action == "Delete":
            self.delete(child)
            children.remove(child)
        else:
            self.update(child, body)

    def _remove(self, record: Record) -> None:
        for name in self.call.dictionary.owned_relations(record.object.extends or record.object.name):
            for row in record.related(name):
                self._remove(bare_record(self.call, record.relation(name).child, row))
        self.call.store.delete(record.object.name, record.row)


def stale(record: Record) -> MaximoError:
    text = f"Record {record.object.name} {record.unique_id} has been updated by another user. Nothing was saved."
    return MaximoError("BMXAA8229W", text, 412)


def _action_required(record: Record, body: Json) -> bool:
    """Under a child row that names its action, a grandchild that names none is passed over."""
    return record.parent is not None and "_action" in body


def _take_status(record: Record, fields: Json) -> object:
    """A status in a body is a status change, with all the rules of one."""
    status = record.object.attributes.get("status")
    fields.pop("np_statusmemo", None)
    return fields.pop("status", None) if status and status.read_only and status.domain else None


def _check_editable(structure: Structure, node: Node, parent: Record | None, action: str) -> None:
    if structure.query_only:
        raise errors.not_allowed(action, node.object_name)
    while parent:
        if parent.row.get("historyflag"):
            raise errors.read_only(f"{parent.object.name} in status {parent.row['status']}")
        parent = parent.parent


def _check(change: rules.Change, problems: list[MaximoError]) -> None:
    try:
        if not problems:
            rules.before_save(change)
    except MaximoError as problem:
        problems = [problem]
    blamed = {problem.attribute for problem in problems}
    problems = problems + [each for each in missing_values(change.record) if each.attribute not in blamed]
    if problems:
        problems[0].batch = problems
        raise problems[0]


def _match(parent: Record, node: Node, children: list[Record], body: Json) -> Record | None:
    """The child that a body names: by href, unique id or key. With none of these it names nothing."""
    if "href" in body:
        return next((child for child in children if child.href == body["href"]), None)
    draft = new_record(parent.call, parent.structure, node, parent)
    if unique_id := body.get(draft.object.unique_id):
        return next((child for child in children if str(child.unique_id) == str(unique_id)), None)
    if node.object_name in WITHOUT_USABLE_KEY:
        return None
    key = key_in(draft, body)
    return next((child for child in children if key.items() <= child.row.items()), None)
