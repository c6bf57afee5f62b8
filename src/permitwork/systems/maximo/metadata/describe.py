"""Answers `maximo://` URIs with just what an agent needs."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_plus

from permitwork.core.errors import Failure, quoted
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.results import Table, given
from permitwork.systems.maximo.metadata.dictionary import Dictionary
from permitwork.systems.maximo.metadata.names import structure_name
from permitwork.systems.maximo.metadata.search import search_structures

Answer = tuple[dict[str, Any], Table]

_FORMS = "maximo://os/search/{words}, or maximo://os/{osName}/ then schema, relatedObjects or subschemas/{child}"


async def describe(dictionary: Dictionary, uri: str) -> Answer:
    path = uri.strip().removeprefix("maximo://").rstrip("/")
    if found := re.fullmatch(r"os/search/(.+)", path, re.S):
        return await _search(dictionary, unquote_plus(found[1]))
    if found := re.fullmatch(r"os/([^/]+)(?:/schema)?", path, re.I):
        return await _schema(dictionary, structure_name(found[1]))
    if found := re.fullmatch(r"os/([^/]+)/relatedObjects", path, re.I):
        return await _children(dictionary, structure_name(found[1]))
    if found := re.fullmatch(r"os/([^/]+)/subschemas/([\w./]+)", path, re.I):
        return await _subschema(dictionary, structure_name(found[1]), re.split(r"[./]", found[2]))
    raise Failure("bad_uri", f"{quoted(uri, 100)} is not a metadata URI", f"use {_FORMS}")


async def _search(dictionary: Dictionary, words: str) -> Answer:
    hits = search_structures(await dictionary.structures(), words)
    facts = {"shown": len(hits)} | given(hint=not hits and "try the name of an application or a kind of record")
    return facts, Table(("osName", "description"), [(hit.name, hit.description) for hit in hits])


async def _schema(dictionary: Dictionary, structure: str) -> Answer:
    shape = await dictionary.shape(structure)
    saved: list[str] = []
    with suppress(Failure):  # Custom structures can be missing from apimeta and still work.
        queries = await dictionary.saved_queries(structure)
        saved = [f"{name}({','.join(params)})" if params else name for name, params in queries.items()]
    return _about(structure, shape) | given(savedQueries=saved[:40]), _fields(shape)


async def _children(dictionary: Dictionary, structure: str) -> Answer:
    shape = await dictionary.shape(structure)
    rows = [(name, child.object, child.relation) for name, child in shape.children.items()]
    others = "any other relationship of the object can be read by name: asset.description, rel.asset{assetnum}"
    return {"osName": structure, "total": len(rows), "also": others}, Table(("child", "object", "relation"), rows)


async def _subschema(dictionary: Dictionary, structure: str, path: list[str]) -> Answer:
    root = await dictionary.shape(structure)
    shape = (
        None if root.child_name(path[0]) else await dictionary.related(structure, [name.lower() for name in path[:4]])
    )
    if shape is None:
        _, shape = (await dictionary.shape(structure, [tuple(path)])).descend(path)
    return _about(structure, shape), _fields(shape)


def _about(structure: str, shape: Shape) -> dict[str, Any]:
    keys = [name for name in shape.own_keys if name in shape.fields]
    return {"osName": structure, "object": shape.object} | given(keys=keys, children=list(shape.children))


def _fields(shape: Shape) -> Table:
    shown = (field for field in shape.fields.values() if field.name not in shape.inherited)
    return Table(("field", "type", "title"), [(field.name, _type(field), _title(field)) for field in shown])


def _type(field: Field) -> str:
    marks = {"list": field.has_list, "read-only": field.read_only, "not stored": not field.readable}
    return " ".join([field.kind, *([str(field.length)] if field.length else []), *given(**marks)])


def _title(field: Field) -> str:
    """Left out where the name says the same."""
    return "" if field.title.lower().replace(" ", "") == field.name else field.title
