"""Records as the API addresses them: rest ids, child keys and paths."""

import base64
from dataclasses import dataclass
from urllib.parse import unquote

from ..common import Row
from . import errors
from .call import Call
from .dictionary.model import BusinessObject, Node, Relation, Structure

NULL_PART = "~NULL~"
SLASH_PART = '"sp"'


def _key_text(business_object: BusinessObject, row: Row) -> str:
    parts = [row.get(name) for name in sorted(business_object.key)]
    return "/".join(NULL_PART if part is None else str(part).replace("/", SLASH_PART) for part in parts)


def _encode(call: Call, text: str) -> str:
    encoded = base64.b64encode(text.encode()).decode().replace("=", "-").replace("+", "_")
    return encoded.replace("/", "~" if call.switches.ids_use_tilde else "%2F")


def _decode_key(call: Call, business_object: BusinessObject, rest_id: str) -> Row | None:
    encoded = rest_id.removeprefix("_").replace("-", "=").replace("_", "+")
    if call.switches.ids_use_tilde:
        encoded = encoded.replace("~", "/")
    try:
        parts = base64.b64decode(encoded, validate=True).decode().split("/")
        key = [None if part == NULL_PART else part.replace(SLASH_PART, "/") for part in parts]
        return dict(zip(sorted(business_object.key), key, strict=True))
    except ValueError:
        return None


@dataclass
class Record:
    """A row, seen through one node of a structure."""

    call: Call
    structure: Structure
    node: Node
    row: Row
    parent: "Record | None" = None
    position: int = 0

    @property
    def object(self) -> BusinessObject:
        return self.call.dictionary.objects[self.node.object_name]

    @property
    def unique_id(self) -> int:
        return int(self.row[self.object.unique_id])

    @property
    def path(self) -> str:
        if self.parent:
            return f"{self.parent.path}/{self.node.relation.lower()}/{self.position}-{self.unique_id}"
        return f"os/{self.structure.name.lower()}/_{_encode(self.call, _key_text(self.object, self.row))}"

    @property
    def href(self) -> str:
        """An address for a main record, but only an identifier for a child."""
        if self.parent:
            return "http://childkey#" + _encode(self.call, f"{self.node.path}/{_key_text(self.object, self.row)}")
        return self.call.link(self.path)

    def relation(self, name: str) -> Relation:
        relation = self.object.relations.get(name.upper())
        if relation is None:
            raise errors.no_relationship(name, self.object.name)
        return relation

    def related(self, name: str) -> list[Row]:
        return self.call.store.related(self.relation(name), self.row)

    def child(self, node: Node, row: Row, position: int = 0) -> "Record":
        return Record(self.call, self.structure, node, row, self, position)

    def children(self, node: Node) -> list["Record"]:
        return [self.child(node, row, position) for position, row in enumerate(self.related(node.relation))]

    def reload(self) -> None:
        self.row = self.call.store.find(self.object.name, {self.object.unique_id: self.unique_id}) or self.row


def bare_record(call: Call, object_name: str, row: Row) -> Record:
    """A row outside any structure, for business rules that reach from one object to another."""
    node = Node(object_name, "", object_name)
    return Record(call, Structure(object_name, "", node), node, row)


def find_record(call: Call, structure: Structure, identifier: str) -> Record:
    """The main record with this rest id or numeric unique id."""
    business_object = call.dictionary.objects[structure.root.object_name]
    key: Row | None = None
    if identifier.startswith("_"):
        key = _decode_key(call, business_object, identifier)
    elif identifier.isdecimal():
        key = {business_object.unique_id: identifier}
    row = call.store.find(business_object.name, key, structure.restriction) if key else None
    if row is None:
        raise errors.no_record(structure.name, identifier)
    return Record(call, structure, structure.root, row)


def find_by_href(call: Call, structure: Structure, href: object) -> Record:
    last_segment = str(href).partition("?")[0].rpartition("/")[2]
    return find_record(call, structure, unquote(last_segment))
