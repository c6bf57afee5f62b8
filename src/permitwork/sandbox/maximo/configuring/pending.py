"""What a write to the configuration tables does: it only stages a change, and Same As spreads it."""

import re

from ...common import Row
from .. import errors
from ..dictionary.model import DATE_TYPES, NUMBER_TYPES, TEXT_TYPES
from ..dictionary.objects import STORAGE_SIZES
from ..records import Record
from ..storage.store import Store

# The marks of IBM's Javadoc. An index has its own: Y whether it is new or changed, and D to drop it.
UNCHANGED, ADDED, REMOVED, ALTERED, RETYPED, RELABELLED = "N", "I", "R", "A", "D", "Y"
BUILT, DROPPED = "Y", "D"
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
    if old is None and "userdefined" in row:
        row["userdefined"] = 1
    if kind == "MAXOBJECTCFG":
        row["entityname"] = row["entityname"] or row["objectname"]
    if kind == "MAXATTRIBUTECFG":
        _stage_attribute(record, old)
    row["changed"] = _mark(record.call.store, kind, row)
    if record.parent:
        _mark_object(record.call.store, record.parent.row["objectname"])


def live_twin(store: Store, object_name: str, row: Row) -> Row | None:
    keys = {name: row[name] for name in ("objectname", STAGED_OBJECTS[object_name])}
    return store.find(object_name.removesuffix("CFG"), keys)


def is_live(store: Store, object_name: str, row: Row) -> bool:
    if object_name == "MAXSYSINDEXES":
        return bool(store.sql("select 1 from sqlite_master where name = 'configured_' || :name", row))
    return live_twin(store, object_name, row) is not None


def _mark(store: Store, object_name: str, row: Row) -> str:
    if object_name == "MAXSYSINDEXES":
        return BUILT
    if (live := live_twin(store, object_name, row)) is None:
        return ADDED
    if object_name == "MAXOBJECTCFG":
        return ALTERED
    return RETYPED if any(live[name] != row[name] for name in DEFINITION) else RELABELLED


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
            definition = {name: saved[name] for name in DEFINITION}
            changed = _mark(store, "MAXATTRIBUTECFG", member | definition)
            store.update("MAXATTRIBUTECFG", member, definition | {"changed": changed})
            _mark_object(store, member["objectname"])


def _mark_object(store: Store, name: str) -> None:
    store.sql("update maxobjectcfg set changed = ? where objectname = ? and changed = ?", [ALTERED, name, UNCHANGED])


def mark_for_deletion(record: Record) -> bool:
    """What the database holds already is only marked. False for a row that can simply go."""
    row, store = record.row, record.call.store
    if record.object.name not in STAGED_OBJECTS or not is_live(store, record.object.name, row):
        return False
    if not row.get("userdefined", 1):
        raise errors.not_allowed("DELETE", record.object.name, "It is part of the product.")
    store.update(record.object.name, row, {"changed": DROPPED if record.object.name == "MAXSYSINDEXES" else REMOVED})
    _mark_object(store, row.get("objectname") or row["tbname"])
    return True
