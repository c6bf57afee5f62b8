"""What is stored of each schema for search. Policy is applied on reading, since processes that share a store differ."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic_core import to_json

from permitwork.core.policy import Policy
from permitwork.core.records.shapes import Shape
from permitwork.store.rows import Json
from permitwork.systems.maximo.metadata.schemas import shape_of

OUTLINE = "outline "
FIELDS = "fields "


class Attribute(NamedTuple):
    name: str
    kind: str
    title: str
    remarks: str
    stored: bool


class Outline(NamedTuple):
    """One object within one structure."""

    structure: str
    path: list[str]  # The children's keys, from the main object down.
    objects: list[str]  # The main object, then one for each key.
    description: str
    fields: str  # The key of its attributes, which are stored once however many structures have them.

    @property
    def object(self) -> str:
        return self.objects[-1]

    def is_allowed(self, policy: Policy) -> bool:
        hidden = map(policy.hides, self.objects, self.path)
        return policy.allows_structure(self.structure) and not any(hidden)


class Place(NamedTuple):
    structure: str
    path: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()  # As in an outline. Empty until the schema names the main object.

    @property
    def address(self) -> str:
        return "/".join((self.structure, *self.path))

    def child(self, key: str, object_name: str) -> "Place":
        return Place(self.structure, (*self.path, key), (*self.objects, object_name))


def outline_schema(place: Place, schema: Json) -> tuple[dict[str, Any], list[Place]]:
    """The documents to store, and the children that the schema only links to."""
    root = shape_of(schema, Policy(), place.objects[-1] if place.objects else "")
    documents: dict[str, Any] = {}
    linked = []
    for at, shape in _walk(place._replace(objects=place.objects or (root.object,)), root):
        attributes = [(one.name, one.kind.value, one.title, one.remarks, one.readable) for one in shape.fields.values()]
        if shape is not root and not attributes:
            linked.append(at)
            continue
        key = f"{FIELDS}{shape.object} {hashlib.sha256(to_json(attributes)).hexdigest()[:16]}"
        documents[key] = attributes
        documents[OUTLINE + at.address] = [at.structure, at.path, at.objects, shape.description, key]
    if not place.path and "doclinks" in schema["properties"]:  # Attachments are no child rows, but are looked for.
        documents[key := f"{FIELDS}DOCLINKS none"] = []
        attachments = [place.structure, ["doclinks"], [root.object, "DOCLINKS"], "Attachments", key]
        documents[f"{OUTLINE}{place.structure}/doclinks"] = attachments
    return documents, linked


def _walk(place: Place, shape: Shape) -> Iterator[tuple[Place, Shape]]:
    yield place, shape
    for key, child in shape.children.items():
        yield from _walk(place.child(key, child.object), child)
