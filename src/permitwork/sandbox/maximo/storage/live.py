"""The dictionary as it stands in one database: the stock one, with what administrators have changed."""

import re
import sqlite3
from dataclasses import replace
from functools import cache

from ...common import Row, fetch_rows
from ..dictionary.model import BIND, Attribute, BusinessObject, Dictionary, Domain, Node, Relation, Structure
from ..dictionary.stock import stock_dictionary

LIST_KINDS = ("SYNONYM", "ALN", "NUMERIC")


def live_dictionary(connection: sqlite3.Connection) -> Dictionary:
    stock = stock_dictionary()
    domains, structures, relations = (_added(connection, table, count) for table, count in _stock_counts().items())
    configured = fetch_rows(
        connection, "select maxobject.* from sandbox_configured cross join maxobject using (objectname)"
    )
    if not (domains or structures or relations or configured):
        return stock
    live = Dictionary(dict(stock.objects), dict(stock.structures), dict(stock.domains))
    for row in domains:
        if row["domaintype"] in LIST_KINDS:
            live.domains[row["domainid"]] = Domain(row["domainid"], row["domaintype"], row["description"], (), {})
    for row in configured:
        live.objects[row["objectname"]] = _object(connection, live, row)
    for row in relations:
        _add_relation(live, row)
    for row in structures:
        _add_structure(connection, live, row)
    return live


@cache
def _stock_counts() -> dict[str, int]:
    """Unique ids are never used again, so a higher one marks a row that was added."""
    stock = stock_dictionary()
    relations = sum(len(each.relations) for each in stock.objects.values() if not each.extends)
    return {"maxdomain": len(stock.domains), "maxintobject": len(stock.structures), "maxrelationship": relations}


def _added(connection: sqlite3.Connection, table: str, stock_count: int) -> list[Row]:
    return fetch_rows(connection, f"select * from {table} where rowid > ?", [stock_count])


def _object(connection: sqlite3.Connection, live: Dictionary, row: Row) -> BusinessObject:
    name = row["objectname"]
    rows = fetch_rows(connection, "select * from maxattribute where objectname = ? order by attributeno", [name])
    stock = live.objects.get(name)
    attributes = {}
    for attribute in map(attribute_of, rows):
        if known := stock and stock.attributes.get(attribute.name):
            attribute = replace(attribute, read_only=known.read_only, lookup=known.lookup)
        attributes[attribute.name] = attribute if attribute.domain in live.domains else replace(attribute, domain=None)
    if stock:
        return replace(stock, description=row["description"], attributes=attributes)
    keyed = sorted((each for each in rows if each["primarykeycolseq"]), key=lambda each: each["primarykeycolseq"])
    unique_id = f"{name.lower()}id"
    key = tuple(each["attributename"].lower() for each in keyed) or (unique_id,)
    return BusinessObject(name, row["description"], key, unique_id, attributes, {})


def attribute_of(row: Row) -> Attribute:
    return Attribute(
        row["attributename"].lower(),
        row["maxtype"],
        row["length"],
        row["title"],
        row["remarks"],
        row["scale"],
        required=bool(row["required"]),
        persistent=bool(row["persistent"]),
        default=row["defaultvalue"],
        domain=row["domainid"],
    )


def _add_relation(live: Dictionary, row: Row) -> None:
    if row["child"] not in live.objects:
        return
    clause = BIND.sub(lambda bind: bind[0].lower(), row["whereclause"] or "1")
    terms = tuple(term.replace(" ", "").lower() for term in re.split(r"(?i)\s+and\s+", clause))
    is_plain = all(re.fullmatch(r"\w+=:\w+", term) for term in terms)
    relation = Relation(row["name"], row["child"], terms if is_plain else (f"({clause})",))
    for name, each in live.objects.items():
        if row["parent"] in (name, each.extends):
            live.objects[name] = replace(each, relations=each.relations | {relation.name: relation})


def _add_structure(connection: sqlite3.Connection, live: Dictionary, row: Row) -> None:
    name = row["intobjectname"]
    details = fetch_rows(connection, "select * from maxintobjdetail where intobjectname = ? order by objectid", [name])
    nodes: dict[int, Node] = {}
    for detail in details:
        object_name, parent = detail["objectname"], nodes.get(detail["parentobjid"])
        if not nodes and object_name in live.objects:
            root = nodes[detail["objectid"]] = Node(object_name, "", object_name)
            use_with, query_only = row["usewith"], bool(row["queryonly"])
            live.structures[name] = Structure(name, row["description"], root, use_with, row["authapp"], query_only)
        elif parent and detail["relation"] in live.objects[parent.object_name].relations:
            node = Node(object_name, detail["relation"], f"{parent.path}/{object_name}")
            nodes[detail["objectid"]] = parent.children[object_name.lower()] = node
