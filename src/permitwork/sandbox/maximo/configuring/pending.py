"""What a write to the configuration tables does: it only stages a change, and Same As spreads it."""

import re

from ...common import Row
from .. import errors
from ..dictionary.model import DATE_TYPES, NUMBER_TYPES, TEXT_TYPES
from ..dictionary.objects import STORAGE_SIZES
from ..records import Record
from ..storage.store import Store

UNCHANGED, ADDED, CHANGED, DELETED = "N", "I", "Y", "D"
DEFINITION = ("maxtype", "length", "scale")
TYPES = TEXT_TYPES | NUMBER_TYPES | DATE_TYPES | {"YORN"}
# The column that holds each one's name.
STAGED_OBJECTS = {"MAXOBJECTCFG": "objectname", "MAXATTRIBUTECFG": "attributename", "MAXSYSINDEXES": "name"}


def stage(record: Record, old: Row | None) -> None:
    """Before a row of one of the staged objects is saved."""
    row, kind = record.row, record.object.name
    name = STAGED_OBJECTS[kind]
    if row[name] and not re.fullmatch(r"[A-Z][A-Z0-9_]*", row[name]):
        raise errors.refused(f"{row[name]} is not a valid name.", name)
    row["changed"] = ADDED if old is None or old["changed"] == ADDED else CHANGED
    if old is None and "userdefined" in row:
        row["userdefined"] = 1
    if kind == "MAXOBJECTCFG":
        row["entityname"] = row["entityname"] or row["objectname"]
    if kind == "MAXATTRIBUTECFG":
        _stage_attribute(record, old)
    if record.parent:
        _mark_object(record.call.store, record.parent.row["objectname"])


def _stage_attribute(record: Record, old: Row | None) -> None:
    row, store = record.row, record.call.store
    master = _master(store, row)
    if old is None:
        count = "select count(*) from maxattributecfg where objectname = :objectname"
        row["attributeno"] = row["attributeno"] or store.scalar(count, row) + 1
        if master and row["maxtype"] is None and record.call.switches.same_as_fills_definition:
            row |= {name: master[name] for name in DEFINITION}
        row["maxtype"] = row["maxtype"] or "ALN"
        row["length"] = row["length"] or STORAGE_SIZES.get(row["maxtype"], 50)
    if row["maxtype"] not in TYPES:
        raise errors.not_in_list("Type", row["maxtype"], "maxtype")
    if row["domainid"] and not store.find("MAXDOMAIN", {"domainid": row["domainid"]}):
        raise errors.not_in_list("Domain", row["domainid"], "domainid")
    _spread(store, row, master or row)


def _master(store: Store, row: Row) -> Row | None:
    if not (row["sameasobject"] and row["sameasattribute"]):
        return None
    master = store.find("MAXATTRIBUTECFG", {"objectname": row["sameasobject"], "attributename": row["sameasattribute"]})
    if master is None:
        raise errors.not_in_list("Same as Attribute", row["sameasattribute"], "sameasattribute")
    return master


def _spread(store: Store, saved: Row, master: Row) -> None:
    """The whole family takes the saved attribute's definition, even from a follower, and nothing is said."""
    followers = {"sameasobject": master["objectname"], "sameasattribute": master["attributename"]}
    for member in (master, *store.find_all("MAXATTRIBUTECFG", followers)):
        if member["maxattributeid"] != saved["maxattributeid"] and any(member[n] != saved[n] for n in DEFINITION):
            changed = ADDED if member["changed"] == ADDED else CHANGED
            store.update("MAXATTRIBUTECFG", member, {name: saved[name] for name in DEFINITION} | {"changed": changed})
            _mark_object(store, member["objectname"])


def _mark_object(store: Store, name: str) -> None:
    store.sql("update maxobjectcfg set changed = ? where objectname = ? and changed = ?", [CHANGED, name, UNCHANGED])


def mark_for_deletion(record: Record) -> bool:
    """What the database holds already is only marked. False for a row that can simply go."""
    row, store = record.row, record.call.store
    if record.object.name not in STAGED_OBJECTS or row["changed"] == ADDED:
        return False
    if not row.get("userdefined", 1):
        raise errors.not_allowed("DELETE", record.object.name, "It is part of the product.")
    store.update(record.object.name, row, {"changed": DELETED})
    _mark_object(store, row.get("objectname") or row["tbname"])
    return True
