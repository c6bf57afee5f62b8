"""JSON schemas, with no more in them than Maximo gives: no domain ids, allowed values or read-only flags."""

from ..call import Call, Json
from ..dictionary.model import DECIMAL_TYPES, INTEGER_TYPES, Attribute, BusinessObject, Node, Structure
from ..storage import values
from .members import selected_attributes
from .selection import Selection

NOT_IN_OLD_SCHEMAS = ("persistent", "hasList", "searchType")


def node_schema(call: Call, structure: Structure, node: Node, selection: Selection, *, inline: bool) -> Json:
    schema: Json = {
        "resource": structure.name,
        "description": node.path if node.relation else structure.description,
        "title": node.path,
        "$ref": _schema_link(call, structure, node),
    }
    if call.switches.dialect == "7.6":
        schema["$schema"] = "http://json-schema.org/draft-04/schema#"
    return schema | _node_body(call, structure, node, selection, inline)


def bare_object_schema(call: Call, object_name: str, selection: Selection) -> Json:
    return {"resource": object_name, "title": object_name} | _body(
        call, call.dictionary.objects[object_name], selection
    )


def _schema_link(call: Call, structure: Structure, node: Node) -> str:
    return call.link("/".join(["jsonschemas", structure.name, *node.path.split("/")[1:]]).lower())


def _object_name(call: Call, name: str) -> Json:
    return {} if call.switches.old_schemas or call.switches.dialect == "7.6" else {"objectName": name}


def _body(call: Call, business_object: BusinessObject, selection: Selection) -> Json:
    body: Json = {"type": "object", "pk": list(business_object.key)}
    body["properties"] = _properties(call, business_object, selection)
    attributes = selected_attributes(business_object, selection).values()
    if required := sorted({each.name for each in attributes if each.required and each.maxtype != "YORN"}):
        body["required"] = required
    return body


def _node_body(call: Call, structure: Structure, node: Node, selection: Selection, inline: bool) -> Json:
    business_object = call.dictionary.objects[node.object_name]
    body = _body(call, business_object, selection)
    properties = body["properties"]
    properties |= {name: {"type": "string"} for name in ("href", "localref", "_rowstamp", "_id")}
    for key, child in node.children.items():
        items: Json = {"definition": {"subSchema": {"$ref": _schema_link(call, structure, child)}}, "type": "object"}
        inner = selection.children.get(key, selection if selection.everything else None)
        if inline and inner:
            items |= _node_body(call, structure, child, inner, inline)
        linked = {"type": "array", "items": items, "cardinality": "UNDEFINED", "relation": child.relation}
        properties[key] = _object_name(call, child.object_name) | linked
    return body


def _properties(call: Call, business_object: BusinessObject, selection: Selection) -> Json:
    properties: Json = {}
    for key, attribute in selected_attributes(business_object, selection).items():
        properties[key] = _attribute(call, business_object, attribute)
        if attribute.domain:
            properties[f"{key}_description"] = {"type": "string"}
            if call.flag("internalvalues") and call.dictionary.domains[attribute.domain].kind == "SYNONYM":
                properties[f"{key}_maxvalue"] = {"type": "string"}
    for name, inner in (selection.nested | selection.related).items():
        if relation := business_object.relations.get(name.upper()):
            shape = {"type": "object", "properties": _properties(call, call.dictionary.objects[relation.child], inner)}
            array = {"type": "array", "items": shape, "cardinality": "UNDEFINED"}
            properties[name] = _object_name(call, relation.child) | (array if name in selection.related else shape)
    return properties


def _attribute(call: Call, owner: BusinessObject, attribute: Attribute) -> Json:
    schema: Json = {
        "type": "string",
        "subType": attribute.maxtype,
        "title": attribute.title,
        "remarks": attribute.remarks,
        "searchType": attribute.search_type,
        "maxLength": attribute.length,
    }
    if attribute.maxtype == "YORN":
        schema["type"] = "boolean"
        del schema["maxLength"]
    elif attribute.maxtype in INTEGER_TYPES:
        schema |= {"type": "integer", "minimum": -(2**31), "maximum": 2**31 - 1}
    elif attribute.maxtype in DECIMAL_TYPES:
        schema |= {"type": "number", "scale": attribute.scale}
    if attribute.persistent:
        schema["persistent"] = True
    if attribute.domain or attribute.lookup:
        schema["hasList"] = True
    if attribute.default is not None:
        schema["default"] = _default(call, attribute)
    if f"{owner.name}.{attribute.name.upper()}" in call.switches.signed_attributes:
        schema["isEsigEnabled"] = True
    if call.switches.old_schemas:
        return {key: value for key, value in schema.items() if key not in NOT_IN_OLD_SCHEMAS}
    return schema


def _default(call: Call, attribute: Attribute) -> object:
    if str(attribute.default).startswith("&"):
        return attribute.default
    if attribute.domain and call.dictionary.domains[attribute.domain].kind == "SYNONYM":
        return f"!{attribute.default}!"
    return values.shown(attribute, values.default_value(attribute))
