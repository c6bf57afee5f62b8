"""Answers `maximo://` URIs with just what an agent needs."""

import re
import time
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote_plus

from permitwork.core.errors import Failure, quoted
from permitwork.core.metadata import fetched_since
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.results import Table, given
from permitwork.systems.maximo.metadata.details import Answer, attributes, field_type, related_objects, relationships
from permitwork.systems.maximo.metadata.names import structure_name
from permitwork.systems.maximo.metadata.search.ranking import Hit

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_FORMS = (
    "maximo://os/search/{words}, maximo://me, maximo://object/{object}/relationships, or maximo://os/{osName}/ then "
    "schema, relatedObjects, subschemas/{child} or attributes/{names}"
)
_SCHEMA_SECONDS = 300  # Whoever reads a schema may be looking for a new field.
_LONGEST_TITLE = 60
_PROFILE = {
    "user": "username",
    "personid": "personid",
    "name": "displayname",
    "site": "defaultsite",
    "insertSite": "insertsite",
    "org": "defaultorg",
    "storeroom": "defaultstoreroom",
    "language": "langcode",
    "currency": "basecurrency",
}


async def describe(maximo: "Maximo", uri: str) -> Answer:
    path = uri.strip().removeprefix("maximo://").rstrip("/")
    if path.lower() == "me":
        return await _me(maximo), Table((), [])
    if found := re.fullmatch(r"os/search/(.+)", path, re.I | re.S):
        return await _search(maximo, unquote_plus(found[1]))
    if found := re.fullmatch(r"object/(\w+)(?:/relationships(?:/compact|/search/(\w+))?)?", path, re.I):
        return await relationships(maximo, found[1].upper(), found[2] or "")
    if found := re.fullmatch(r"os/([^/]+)/relatedObjects", path, re.I):
        return await related_objects(maximo, structure_name(found[1]))
    if found := re.fullmatch(r"os/([^/]+)(?:/object/(\w+))?/attributes/([\w., ]+)", unquote_plus(path), re.I):
        return await attributes(maximo, structure_name(found[1]), found[2], found[3].replace(",", " ").split())
    with fetched_since(time.time() - _SCHEMA_SECONDS):
        if found := re.fullmatch(r"os/([^/]+)(?:/schema)?", path, re.I):
            return await _schema(maximo, structure_name(found[1]))
        if found := re.fullmatch(r"os/([^/]+)/subschemas/([\w./]+)", path, re.I):
            return await _subschema(maximo, structure_name(found[1]), re.split(r"[./]", found[2]))
    raise Failure("bad_uri", f"{quoted(uri, 100)} is not a metadata URI", f"use {_FORMS}")


async def _me(maximo: "Maximo") -> dict[str, Any]:
    profile, zone = await maximo.dictionary.user(), await maximo.zone()
    facts = given(
        **{name: profile.get(key) for name, key in _PROFILE.items() if not maximo.policy.hides("PERSON", key)}
    )
    clock = {"timeZone": str(zone), "now": datetime.now(zone).isoformat(timespec="seconds")}
    return facts | clock | given(allowedSites=sorted(maximo.policy.sites or ()))


async def _search(maximo: "Maximo", words: str) -> Answer:
    maximo.policy.check_reading()
    hits, partial, embeddings = await maximo.finder.search(words)
    hint = not hits and "try other words, or the name of a kind of record"
    facts = {"shown": len(hits)} | given(partial=partial, embeddings=embeddings, hint=hint)
    rows = [_hit(hit) for hit in hits]
    width = 5 if any(hit.home.path for hit in hits) else 4
    return facts, Table(("osName", "object", "attribute", "title", "child")[:width], [row[:width] for row in rows])


def _hit(hit: Hit) -> tuple[str, ...]:
    name, title = (hit.attribute.name, hit.attribute.title) if hit.attribute else ("", hit.home.description)
    return hit.home.structure, hit.home.object, name, title[:_LONGEST_TITLE], ".".join(hit.home.path)


async def _schema(maximo: "Maximo", structure: str) -> Answer:
    shape = await maximo.shape(structure)
    saved: list[str] = []
    with suppress(Failure):  # Custom structures can be missing from apimeta and still work.
        queries = await maximo.dictionary.saved_queries(structure)
        saved = [f"{name}({','.join(params)})" if params else name for name, params in queries.items()]
    return _about(structure, shape) | given(savedQueries=saved[:40]), _fields(shape)


async def _subschema(maximo: "Maximo", structure: str, path: list[str]) -> Answer:
    shape = None
    if not (await maximo.shape(structure)).child_name(path[0]):
        shape = await maximo.dictionary.related(structure, [name.lower() for name in path[:4]])
    if shape is None:
        _, shape = (await maximo.shape(structure, [tuple(path)])).descend(path)
    return _about(structure, shape), _fields(shape)


def _about(structure: str, shape: Shape) -> dict[str, Any]:
    keys = [name for name in shape.own_keys if name in shape.fields]
    return {"osName": structure, "object": shape.object} | given(keys=keys, children=list(shape.children))


def _fields(shape: Shape) -> Table:
    shown = (field for field in shape.fields.values() if field.name not in shape.inherited)
    return Table(("field", "type", "title"), [(field.name, field_type(field), _title(field)) for field in shown])


def _title(field: Field) -> str:
    """Left out where the name says the same."""
    return "" if field.title.lower().replace(" ", "") == field.name else field.title
