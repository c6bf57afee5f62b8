"""`getlist~<attribute>`: the values that an attribute may take on one record."""

import json

from ...common import Reply, Row
from .. import errors
from ..dictionary.model import BIND, Attribute, Node, Relation
from ..records import Record
from ..storage import values
from ..storage.store import DOMAIN_TABLES
from ..writing.statuses import next_statuses
from .collection import read_collection
from .source import Source


def known_terms(relation: Relation, row: Row) -> list[str]:
    """A lookup is narrowed only by the values that the record has."""
    return [term for term in relation.terms if all(row[name] is not None for name in BIND.findall(term))]


def read_lookup(record: Record, name: str, owner_path: str) -> Reply:
    call = record.call
    attribute = record.object.attributes.get(name.lower())
    if attribute is None:
        raise errors.unknown_property(name)
    record.row |= _setup_data(record)
    if attribute.domain:
        object_name, condition = _domain_rows(record, attribute, attribute.domain)
    elif attribute.lookup:
        relation = record.relation(attribute.lookup)
        terms = known_terms(relation, record.row | {attribute.name: None})
        object_name, condition = relation.child, " and ".join(terms) or "1"
    else:
        raise errors.refused(f"The attribute {attribute.name} has no list of values.")
    node, path = Node(object_name, "", object_name), f"{owner_path}/getlist~{attribute.name}"
    return read_collection(Source(call, record.structure, node, path, condition, record.row, is_lookup=True))


def _domain_rows(record: Record, attribute: Attribute, domain: str) -> tuple[str, str]:
    dictionary = record.call.dictionary
    table = dictionary.objects[DOMAIN_TABLES[dictionary.domains[domain].kind]]
    if attribute.name == "status" and record.row["status"]:
        rows = next_statuses(record)
    else:
        rows = list(record.call.store.domain_values(domain, record.row.get("siteid")).values())
    return table.name, f"{table.unique_id} in ({', '.join(str(row[table.unique_id]) for row in rows)})"


def _setup_data(record: Record) -> Row:
    try:
        given = dict(json.loads(record.call.query.get("setupdata", "{}")))
    except (ValueError, TypeError) as error:
        raise errors.refused("setupdata must be a JSON object.") from error
    attributes = record.object.attributes
    return {
        name: values.stored(attributes[name], value) for name, value in given.items() if name in attributes and value
    }
