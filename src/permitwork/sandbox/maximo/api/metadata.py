"""`apimeta`, `jsonschemas` and `jsonmboschemas`."""

from ...common import Reply
from .. import errors
from ..call import Call, Json
from ..dictionary.model import Structure
from ..errors import MaximoError
from ..reading.schemas import bare_object_schema, node_schema
from ..reading.selection import Selection, parse_selection


def list_structures(call: Call) -> Reply:
    hidden = call.switches.absent_structures | call.switches.unlisted_structures
    structures = call.dictionary.structures
    entries = [
        _entry(call, structures[name])
        for name in sorted(structures.keys() - hidden)
        if call.may_serve(structures[name])
    ]
    if not call.switches.apimeta_names_entries:
        for entry in entries:
            for key in ("osName", "schema", "authApp"):
                entry.pop(key, None)
    return Reply({"member": entries} if call.switches.apimeta_member_wrapper else entries)


def describe_structure(call: Call, name: str) -> Reply:
    return Reply(_entry(call, call.structure(name)))


def structure_schema(call: Call, name: str, children: list[str]) -> Reply:
    known = call.dictionary.structures.get(name.upper())
    if known and not call.may_serve(known):
        raise MaximoError(None, f"The schema of {known.name} could not be generated.", 500)
    structure = call.structure(name)
    node = structure.root
    for key in children:
        if key.lower() not in node.children:
            raise errors.no_relationship(key, node.object_name)
        node = node.children[key.lower()]
    select = call.query.get("oslc.select")
    selection = parse_selection(select) if select else Selection(everything=True)
    inline = bool(select) and call.switches.schema_inlines_children
    return Reply(node_schema(call, structure, node, selection, inline=inline))


def object_schema(call: Call, name: str) -> Reply:
    if name.upper() not in call.dictionary.objects:
        raise errors.unknown_object(name)
    return Reply(bare_object_schema(call, name.upper(), parse_selection(call.query.get("oslc.select", "*"))))


def _entry(call: Call, structure: Structure) -> Json:
    name = structure.name.lower()
    collection = call.link(f"os/{name}")
    queries: list[Json] = [{"ispublic": True, "name": "All", "href": collection}]
    for query_name, query in structure.queries.items():
        href = call.link(f"os/{name}", {"savedQuery": query_name})
        queries.append({"ispublic": True, "name": query_name, "title": query.title, "href": href})
    entry: Json = {
        "osName": structure.name,
        "title": structure.description,
        "useWith": structure.use_with,
        "href": call.link(f"apimeta/{name}"),
        "schema": call.link(f"jsonschemas/{name}"),
        "queryCapability": queries,
        "creationFactory": [] if structure.query_only else [{"name": "default", "href": collection}],
    }
    if structure.auth_app:
        entry["authApp"] = structure.auth_app
    if call.switches.auto_page_size:
        entry["defaultPageSize"] = call.switches.auto_page_size
    return entry
