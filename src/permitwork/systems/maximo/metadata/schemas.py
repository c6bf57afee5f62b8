"""Turns Maximo's JSON schemas into shapes, leaving out credentials and whatever policy hides."""

from datetime import UTC

from permitwork.core.policy import Policy
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.records.values import Kind, Value, parse
from permitwork.store.rows import Json
from permitwork.systems.maximo.metadata import stock

_KINDS = {
    "UPPER": Kind.UPPER,
    "LONGALN": Kind.RICH_TEXT,
    "CLOB": Kind.RICH_TEXT,
    "DATE": Kind.DATE,
    "DATETIME": Kind.DATETIME,
    "TIME": Kind.TIME,
}
_KINDS_BY_JSON_TYPE = {"integer": Kind.INTEGER, "number": Kind.DECIMAL, "boolean": Kind.BOOLEAN}
_LONG_TEXT = "_longdescription"


def shape_of(schema: Json, policy: Policy, object_name: str = "", parent: Shape | None = None) -> Shape:
    """Children whose fields the schema does not inline are left empty, to be filled later."""
    shape = Shape(object_name or str(schema.get("title", "")).rpartition("/")[2], schema.get("description") or "")
    fill(shape, schema, policy, parent)
    return shape


def fill(shape: Shape, schema: Json, policy: Policy, parent: Shape | None) -> None:
    properties: Json = schema.get("properties") or {}
    shape.keys = tuple(name.lower() for name in schema.get("pk") or ())
    shape.unique_id = _unique_id(shape, schema, properties)
    required = set(schema.get("required") or ())
    for name, attribute in properties.items():
        if "subType" in attribute and not _is_hidden(shape, name, attribute, policy):
            shape.fields[name] = _field(shape, name, attribute, name in required)
    for field in shape.fields.values():
        field.affects = tuple(name for name in stock.AFFECTS.get(field.name, ()) if name in shape.fields)
        field.has_list |= f"{field.name}_maxvalue" in properties or f"{field.name}_description" in properties
    shape.is_ledger = shape.object in stock.LEDGERS
    shape.site_field = "siteid" if "siteid" in shape.fields else None
    shape.status_field = "status" if "status" in shape.fields else None
    shape.summary_fields = tuple(name for name in ("description", "displayname", "status") if name in shape.fields)
    if parent:
        shape.inherited = _inherited(shape, parent)
        shape.line_number = number if (number := stock.LINE_NUMBERS.get(shape.object)) in shape.fields else None
    for name, attribute in properties.items():
        is_child = attribute.get("type") == "array" and name != "doclinks"
        if is_child and not policy.hides(shape.object, name):
            child = Shape(attribute.get("objectName") or name.upper(), relation=attribute.get("relation") or name)
            shape.children[name] = child
            if "pk" in (items := attribute.get("items") or {}) and items.get("properties"):
                fill(child, items, policy, shape)


def _is_hidden(shape: Shape, name: str, attribute: Json, policy: Policy) -> bool:
    is_text = attribute.get("type") == "string"
    by_policy = policy.hides(shape.object, name) or policy.hides(shape.object, name.removesuffix(_LONG_TEXT))
    return by_policy or (is_text and stock.holds_credential(name, attribute["subType"]))


def _field(shape: Shape, name: str, attribute: Json, required: bool) -> Field:
    sub_type = attribute["subType"]
    kind = _KINDS.get(sub_type) or _KINDS_BY_JSON_TYPE.get(attribute.get("type", ""), Kind.TEXT)
    persistent = attribute.get("persistent", attribute.get("searchType") != "NONE") and not name.endswith(_LONG_TEXT)
    return Field(
        name=name,
        kind=Kind.TEXT if (shape.object, name) in stock.CODE_FIELDS else kind,
        title=attribute.get("title") or "",
        remarks=attribute.get("remarks") or "",
        length=attribute.get("maxLength") if kind.is_text else None,  # For other types it is a storage size.
        scale=attribute.get("scale") if sub_type in ("DECIMAL", "AMOUNT") else None,
        default=_default(kind, attribute.get("default")),
        required=required,
        searchable=persistent and attribute.get("searchType") != "NONE" and kind is not Kind.RICH_TEXT,
        readable=persistent or name.endswith(_LONG_TEXT),
        read_only=name in stock.READ_ONLY or name in (shape.unique_id, *stock.READ_ONLY_IN.get(shape.object, ())),
        any_sign=(shape.object, name) in stock.SIGNED_BY_MAXIMO,
        has_list=bool(attribute.get("hasList")),
        names_site=kind.is_text and name.endswith(("siteid", "site")),
    )


def _default(kind: Kind, default: Value) -> Value:
    """Markers such as &AUTOKEY& and !NOT READY! are not values."""
    if isinstance(default, str) and default.startswith(("&", "!")):
        return None
    try:
        return parse(kind, default, UTC)
    except ValueError:
        return None


def _unique_id(shape: Shape, schema: Json, properties: Json) -> str | None:
    if stated := schema.get("uniqueid"):
        return str(stated).lower()
    guesses = [f"{shape.object.lower()}{ending}" for ending in ("uid", "id")]
    guesses += [name for name in shape.keys if len(shape.keys) == 1 and name.endswith("id")]
    return next((name for name in guesses if properties.get(name, {}).get("type") == "integer"), None)


def _inherited(child: Shape, parent: Shape) -> frozenset[str]:
    """A child of the parent's own kind, such as a task, has the same key names but values of its own."""
    shared = {*parent.keys, *parent.inherited} & {*child.keys, *child.fields}
    same_kind = set(child.keys) == set(parent.keys) and parent.unique_id in child.fields
    return frozenset(stock.SCOPE_FIELDS | (set() if same_kind else shared))
