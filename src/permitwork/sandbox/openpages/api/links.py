"""Routes for the associations between objects."""

from ...common import Reply
from ..call import Call, Json, objects_under, refuse_locked
from ..errors import OpenPagesError
from ..schema.model import Association
from ..storage.store import Record


def list_links(call: Call, key: str) -> Reply:
    wanted = call.option("association_type", "both", "parent", "child")
    return Reply({"associations": links_of(call, call.record(key), wanted)})


def add_links(call: Call, key: str) -> Reply:
    record = call.record(key)
    for entry in objects_under(call.body(), "associations"):
        other = call.record(entry.get("id"))
        match entry.get("type"):
            case "parent":
                _link(call, other, record)
            case "child":
                _link(call, record, other)
            case _:
                raise OpenPagesError("An association's type must be parent or child.")
    return confirmation(call, {"associations": links_of(call, record, "both")})


def remove_links(call: Call, key: str) -> Reply:
    record = call.record(key)
    for parent in _listed(call, "parents"):
        _unlink(call, parent, record)
    for child in _listed(call, "children"):
        _unlink(call, record, child)
    return confirmation(call, {"associations": links_of(call, record, "both")})


def confirmation(call: Call, body: Json) -> Reply:
    return Reply(None, 204) if call.switches.empty_confirmations else Reply(body)


def links_of(call: Call, record: Record, wanted: str) -> list[Json]:
    others = []
    if wanted != "child":
        others += [("parent", other) for other in sorted(call.store.parents(record), key=lambda parent: parent.id)]
    if wanted != "parent":
        others += [("child", other) for other in call.store.children(record)]
    return [_entry(call, record, role, other) for role, other in others if call.can_see(other)]


def association_for(call: Call, parent: Record, child_type: str) -> Association:
    association = call.schema.association(parent.type.name, child_type)
    if association is None:
        raise OpenPagesError(f"{parent.type.name} cannot be a parent of {child_type}.")
    return association


def _entry(call: Call, record: Record, role: str, other: Record) -> Json:
    parent, child = (other, record) if role == "parent" else (record, other)
    return {
        "id": str(other.id),
        "type_definition_id": str(other.type.id),
        "association_definition_id": str(association_for(call, parent, child.type.name).id),
        "type": role.upper() if call.switches.link_roles_upper_case else role,
    }


def _listed(call: Call, name: str) -> list[Record]:
    return [call.record(key) for key in call.query.get(name, "").split(",") if key]


def _link(call: Call, parent: Record, child: Record) -> None:
    association = association_for(call, parent, child.type.name)
    if call.store.is_linked(parent, child):
        if call.switches.repeated_link_is_error:
            raise OpenPagesError(f"{parent.name} is already a parent of {child.name}.")
        return
    refuse_locked(parent)
    if _parents_like(call, parent, child) >= association.max_parents:
        raise OpenPagesError(f"{child.name} cannot have another {parent.type.name} parent.")
    if _is_at_or_above(call, child, parent):
        raise OpenPagesError("The association would be circular.")
    call.store.link(parent, child)


def _unlink(call: Call, parent: Record, child: Record) -> None:
    if not call.store.is_linked(parent, child):
        if call.switches.repeated_link_is_error:
            raise OpenPagesError(f"{parent.name} is not a parent of {child.name}.")
        return
    refuse_locked(parent)
    if call.store.primary_parent_id(child) == parent.id and not call.switches.primary_link_removable:
        raise OpenPagesError("The association with the primary parent cannot be removed.")
    if _parents_like(call, parent, child) <= association_for(call, parent, child.type.name).min_parents:
        raise OpenPagesError(f"{child.name} needs a {parent.type.name} parent.")
    call.store.unlink(parent, child)


def _parents_like(call: Call, parent: Record, child: Record) -> int:
    return sum(each.type.name == parent.type.name for each in call.store.parents(child))


def _is_at_or_above(call: Call, upper: Record, lower: Record) -> bool:
    return upper.id == lower.id or any(_is_at_or_above(call, upper, parent) for parent in call.store.parents(lower))
