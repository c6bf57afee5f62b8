"""Routes that describe the object types."""

from ...common import Reply
from ..call import Call, Json
from ..cells import choice_json
from ..schema.model import UNLIMITED, Association, Field, ObjectType


def list_types(call: Call) -> Reply:
    with_fields = call.flag("include_field_definitions")
    return Reply({"types": [_type(call, each, with_fields=with_fields) for each in call.schema.types.values()]})


def get_type(call: Call, key: str) -> Reply:
    return Reply(_type(call, call.object_type(key), with_fields=call.flag("include_field_definitions", default=True)))


def type_associations(call: Call, key: str) -> Reply:
    name = call.object_type(key).name
    wanted = call.option("association_type", "both", "parent", "child")
    entries = []
    if wanted != "child":
        entries += [_association(call, each, "Parent") for each in call.schema.associations if each.child == name]
    if wanted != "parent":
        entries += [_association(call, each, "Child") for each in call.schema.associations if each.parent == name]
    return Reply({"associations": entries})


def _names(call: Call, object_type: ObjectType) -> Json:
    return {
        "id": str(object_type.id),
        "name": object_type.name,
        "localized_label": call.label(object_type.label),
        "localized_plural_label": call.label(object_type.plural),
    }


def _type(call: Call, object_type: ObjectType, *, with_fields: bool) -> Json:
    described = _names(call, object_type) | {
        "description": "OpenPages GRC Object Type",
        "jsp_path": "/propertyForm/renderProperties.jsp",
        "root_folder_path": object_type.folder,
        "root_folder_id": str(object_type.id + 500),
        "is_title_enabled": False,
        "is_title_required": False,
        "file_types": [],
        "display_name": "titleOnly",
    }
    if with_fields:
        described["field_definitions"] = [_field(call, object_type, field) for field in object_type.fields]
    return described


def _field(call: Call, object_type: ObjectType, field: Field) -> Json:
    described: Json = {
        "id": str(field.id),
        "name": field.name,
        "localized_label": call.label(field.label),
        "localized_guidance": call.label(field.label),
        "data_type": field.kind,
        "required": field.required,
        "computed": field.computed,
        "read_only": field.read_only,
        "is_hierarchical": False,
    }
    if not field.name.startswith("Site-"):
        described["description"] = field.label
    if field.choices:
        described["enum_values"] = [choice_json(call, choice) for choice in field.choices]
    if field.shown_when:
        described["dependencies"] = [_visibility(object_type, *field.shown_when)]
    bounds = {"minimum": field.minimum, "maximum": field.maximum}
    return described | {key: str(bound) for key, bound in bounds.items() if bound is not None}


def _visibility(object_type: ObjectType, controller: str, values: tuple[str, ...]) -> Json:
    mapping = {
        "type_definition_id": str(object_type.id),
        "controller_field_definition_id": str(object_type.by_name[controller].id),
        "controller_value_types": [{"controller_value_name": value, "dependent_values": []} for value in values],
    }
    return {"dependency_type": "VISIBILITY", "logical_operator": "AND", "controller_field_map_types": [mapping]}


def _association(call: Call, association: Association, relationship: str) -> Json:
    is_parent = relationship == "Parent"
    other = call.schema.types[association.parent if is_parent else association.child]
    return _names(call, other) | {
        "association_definition_id": str(association.id),
        "max": association.max_parents if is_parent else UNLIMITED,
        "min": association.min_parents if is_parent else 0,
        "is_enabled": association.enabled,
        "relationship": relationship,
    }
