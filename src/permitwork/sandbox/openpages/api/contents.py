"""Routes that read, create, update and delete objects."""

from ...common import Reply, Row
from ..call import Call, Json, objects_under, refuse_locked
from ..cells import cell
from ..errors import OpenPagesError
from ..schema.model import Field, ObjectType
from ..storage.store import Record
from .links import association_for, confirmation, links_of
from .values import TOP_LEVEL, check_required, written_values
from .workflows import start_automatic

LARGEST_BULK = 100


def get_object(call: Call, key: str) -> Reply:
    record = call.record(key)
    shown = _object(call, record)
    if filters := call.query.get("field_filters"):
        shown["fields"] = [field for field in shown["fields"] if {field["id"], field["name"]} & {*filters.split(",")}]
    if (wanted := call.option("include_associations", "none", "both", "parent", "child")) != "none":
        shown["associations"] = links_of(call, record, wanted)
    if call.flag("include_workflow"):
        # Despite the key these are not activity ids: used as such, they reach other objects' workflows.
        processes = call.store.column("select id from process where object = ?", [record.id])
        shown["workflow_activity_ids"] = [str(process) for process in processes]
    return Reply(shown)


def template(call: Call) -> Reply:
    object_type = call.object_type(call.query.get("type_id"))
    fields = [_field(call, field, {}) for field in object_type.fields]
    return Reply({"type_definition_id": str(object_type.id), "fields": fields})


def create_object(call: Call) -> Reply:
    return Reply(_object(call, _create(call, call.body())), 201)


def update_object(call: Call, key: str) -> Reply:
    return Reply(_object(call, _update(call, call.record(key), call.body())))


def delete_object(call: Call, key: str) -> Reply:
    record = call.record(key)
    _delete(call, record)
    return confirmation(call, {"id": str(record.id)})


def bulk(call: Call) -> Reply:
    entries = objects_under(call.body(), "create_objects")
    if not 0 < len(entries) <= LARGEST_BULK:
        raise OpenPagesError(f"create_objects takes 1 to {LARGEST_BULK} objects.")
    failing = {fault.row for fault in call.faults if fault.kind == "fail_row"}
    results = []
    for index, entry in enumerate(entries):
        try:
            with call.store.savepoint():
                if index in failing:
                    raise OpenPagesError("The object could not be saved.", 500)
                results.append(_object(call, _create(call, entry, updates_existing=True)))
        except OpenPagesError as error:
            results.append(error.body(codes_are_numbers=call.switches.codes_are_numbers))
    return Reply({"results": results}, 206 if any("errors" in result for result in results) else 200)


def _object(call: Call, record: Record) -> Json:
    shown: Json = {"id": str(record.id), "type_definition_id": str(record.type.id), "path": record.path}
    shown |= {key: record.values[name] for key, name in TOP_LEVEL.items() if record.values[name] is not None}
    if parent_id := call.store.primary_parent_id(record):
        shown["primary_parent_id"] = str(parent_id)
    return shown | {"fields": [_field(call, field, record.values) for field in record.type.fields]}


def _field(call: Call, field: Field, values: Row) -> Json:
    return {"id": str(field.id), "data_type": field.kind} | cell(call, field, values.get(field.name))


def _create(call: Call, body: Json, *, updates_existing: bool = False) -> Record:
    object_type = call.schema.find_type(body.get("type_definition_id"))
    if object_type is None:
        raise OpenPagesError("type_definition_id must be the id or name of an object type.")
    parent = _primary_parent(call, object_type, body)
    location = f"{parent.folder_of_children if parent else ''}/{body.get('name')}"
    if updates_existing and (existing := call.store.at(object_type, location)):
        return _update(call, call.record(existing.id), body)
    values = written_values(call, object_type, body)
    check_required(object_type, values)
    _refuse_duplicate(call, object_type, location)
    record = call.store.insert(call.schema.types[object_type.name], parent, values)
    start_automatic(call, record)
    return _reread(call, record)


def _primary_parent(call: Call, object_type: ObjectType, body: Json) -> Record | None:
    if body.get("primary_parent_id") is None:
        if any(each.child == object_type.name and each.min_parents for each in call.schema.associations):
            raise OpenPagesError(f"A {object_type.name} needs a primary parent.")
        return None
    parent = call.record(body["primary_parent_id"])
    association_for(call, parent, object_type.name)
    refuse_locked(parent)
    return parent


def _update(call: Call, record: Record, body: Json) -> Record:
    """`primary_parent_id` is ignored, and so is any version that the request names."""
    refuse_locked(record)
    if str(body.get("type_definition_id", record.type.name)) not in (record.type.name, str(record.type.id)):
        raise OpenPagesError(f"The object {record.id} is a {record.type.name}.")
    changes = written_values(call, record.type, body)
    check_required(record.type, record.values | changes)
    if changes.get("Name", record.name) != record.name:
        _refuse_duplicate(call, record.type, f"{record.folder}/{changes['Name']}")
    call.store.update(record, changes)
    return _reread(call, record)


def _reread(call: Call, record: Record) -> Record:
    return call.store.get(record.id) or record


def _refuse_duplicate(call: Call, object_type: ObjectType, location: str) -> None:
    if call.switches.duplicate_names_refused and call.store.at(object_type, location):
        raise OpenPagesError(f"An object already exists at {location}.")


def _delete(call: Call, record: Record) -> None:
    refuse_locked(record)
    children = call.store.children(record) if call.switches.delete_cascades else []
    for child in [child for child in children if call.store.primary_parent_id(child) == record.id]:
        _delete(call, child)
    call.store.delete(record)
