"""Finds what a path names, and the handler for the method."""

from ...common import Reply, html_page
from .. import errors
from ..call import Call
from ..configuring import admin_mode, properties
from ..dictionary.model import Node, Structure
from ..errors import MaximoError
from ..reading.collection import read_collection, read_record
from ..reading.lookups import read_lookup
from ..reading.source import Source
from ..records import Record, find_record
from ..writing import requests
from ..writing.actions import collection_action, record_action
from ..writing.drafts import new_record
from ..writing.workflow import answer_input
from . import about, metadata
from .attachments import attachments
from .scripts import run_script


def route(call: Call, segments: list[str]) -> Reply:
    match segments:
        case ["os", name, *rest]:
            if call.query.get("_format", "json") != "json":
                raise MaximoError("BMXAA8823E", f"The format {call.query['_format']} is not supported.", 415)
            return _structure(call, call.structure(name), rest)
        case ["apimeta"]:
            return metadata.list_structures(call)
        case ["apimeta", name]:
            return metadata.describe_structure(call, name)
        case ["jsonschemas", name, *children]:
            return metadata.structure_schema(call, name, children)
        case ["jsonmboschemas", name]:
            return metadata.object_schema(call, name)
        case ["script", name, *_]:
            return run_script(call, name)
        case ["wf", name] if call.request.method == "POST":
            return answer_input(call, name)
        case ["adminmode", name]:
            return admin_mode.serve(call, name)
        case ["service", "system"]:
            return properties.serve(call)
        case ["whoami"]:
            return about.whoami(call)
        case ["systeminfo"]:
            return about.system_info(call)
        case ["login" | "logout"]:
            return Reply({})
    return html_page("Not Found", 404)


def _structure(call: Call, structure: Structure, segments: list[str]) -> Reply:
    match segments:
        case []:
            return _collection(call, structure)
        case ["zombie" | "newmbo" as kind, lookup] if lookup.startswith("getlist~"):
            record = new_record(call, structure, structure.root)
            if kind == "zombie":
                record.row = dict.fromkeys(record.row)
            return read_lookup(record, lookup.removeprefix("getlist~"), f"os/{structure.name.lower()}/{kind}")
    return _below(find_record(call, structure, segments[0]), segments[1:])


def _collection(call: Call, structure: Structure) -> Reply:
    if "action" in call.query or (call.flag("addaction") and call.switches.template_other_forms):
        return collection_action(call, structure)
    match call.verb:
        case "GET":
            return read_collection(Source.main(call, structure))
        case "POST":
            return requests.create(call, structure, structure.root)
        case "SYNC":
            return requests.sync(call, structure)
        case "BULK":
            return requests.bulk(call, structure)
        case "DELETE":
            raise MaximoError("BMXAA8815E", "A collection cannot be deleted.", 405)
    raise MaximoError(None, f"The method {call.verb} is not allowed on a collection.", 405)


def _below(record: Record, segments: list[str]) -> Reply:
    if not segments:
        return _record(record)
    name, *rest = segments
    if name.startswith("getlist~"):
        return read_lookup(record, name.removeprefix("getlist~"), record.path)
    if name.lower() == "doclinks":
        return attachments(record, rest)
    relation_name, _, structure_name = name.partition(".")
    relation = record.relation(relation_name)
    node = record.node.child_by_relation(relation.name) or Node(relation.child, relation.name, relation.child)
    if rest:
        return _below(_find_child(record, node, rest[0]), rest[1:])
    if record.call.verb == "POST" and node in record.node.children.values():
        return requests.create(record.call, record.structure, node, record)
    if record.call.verb != "GET":
        raise MaximoError("BMXAA8815E", f"The method {record.call.verb} is not allowed on this collection.", 405)
    return read_collection(Source.related(record, node, structure_name or record.call.query.get("responseos")))


def _find_child(parent: Record, node: Node, identifier: str) -> Record:
    for child in parent.children(node):
        if str(child.unique_id) == identifier.rpartition("-")[2]:
            return child
    raise errors.no_record(node.object_name, identifier)


def _record(record: Record) -> Reply:
    call = record.call
    if "action" in call.query:
        return record_action(record)
    match call.verb:
        case "GET":
            return read_record(record)
        case "PATCH" | "PUT":
            return requests.update(record)
        case "DELETE":
            return requests.delete(record)
    raise MaximoError("BMXAA10175E", "A record cannot be created at the address of an existing one.")
