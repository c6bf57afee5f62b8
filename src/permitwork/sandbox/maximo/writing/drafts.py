"""Records that are not saved yet."""

from ..call import Call
from ..dictionary.model import AUTOKEY, INTEGER_TYPES, Node, Structure
from ..records import Record
from ..storage.values import USER_SITE


def new_record(call: Call, structure: Structure, node: Node, parent: Record | None = None) -> Record:
    """A record with its defaults, in its parent's site or else the user's, but with no autonumber yet."""
    record = Record(call, structure, node, call.store.defaults(node.object_name), parent)
    site = record.object.attributes.get("siteid")
    if parent:
        record.row |= {name: parent.row[name] for name in ("siteid", "orgid") if name in record.row.keys() & parent.row}
        record.row |= call.store.inherited(parent.relation(node.relation), parent.row)
    if site and site.required and record.row["siteid"] is None:
        record.row["siteid"] = USER_SITE
    follow_site(record)
    return record


def follow_site(record: Record) -> None:
    """A record's organization is that of its site."""
    organization = record.object.attributes.get("orgid")
    if organization is None or record.object.name == "SITE":
        return
    siteid = record.row.get("siteid") or (USER_SITE if organization.required and not record.row["orgid"] else None)
    if site := record.call.store.find("SITE", {"siteid": siteid}):
        record.row["orgid"] = site["orgid"]


def give_autonumbers(record: Record) -> None:
    store, table = record.call.store, record.object.table
    for name, attribute in record.object.attributes.items():
        while attribute.default == AUTOKEY and record.row[name] is None:
            number = store.next_number(f"{table}.{name}")
            if store.find(table, {name: number}) is None:
                record.row[name] = number if attribute.maxtype in INTEGER_TYPES else str(number)
