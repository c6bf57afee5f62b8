"""Configure Database: makes the pending configuration live, some time after it is started."""

import sqlite3
import time

from ...common import Row
from ..dictionary.model import Attribute, BusinessObject
from ..storage.live import attribute_of
from ..storage.store import Store
from ..storage.tables import column_definition, object_statements, quoted
from .pending import ADDED, DEFINITION, DROPPED, REMOVED, STAGED_OBJECTS, UNCHANGED, is_live, live_twin

RUN = "configure database"
MESSAGES = "configure messages"
STRUCTURAL = (*DEFINITION, "required", "persistent")


def pending_rows(store: Store, object_name: str) -> list[Row]:
    return store.find_all(object_name, {}, f"changed != '{UNCHANGED}'")


def level(store: Store) -> str:
    objects, attributes, indexes = (pending_rows(store, name) for name in STAGED_OBJECTS)
    comes_or_goes = any(row["changed"] in (ADDED, REMOVED) for row in objects)
    if indexes or comes_or_goes or any(_is_structural(store, row) for row in attributes):
        return "STRUCT"
    return "NONSTRUCT" if objects or attributes else "NONE"


def _is_structural(store: Store, row: Row) -> bool:
    live = live_twin(store, "MAXATTRIBUTECFG", row)
    if live is None or row["changed"] == REMOVED:
        return bool(row["persistent"])
    return any(live[name] != row[name] for name in STRUCTURAL)


def start(store: Store, seconds: float) -> None:
    store.set_state(RUN, "running", time.time() + seconds)
    store.set_state(MESSAGES, "Configuration has started.")


def finish(store: Store) -> None:
    """A failure leaves everything pending, and says so only in the messages."""
    store.set_state(RUN, None)
    try:
        with store.savepoint():
            apply(store)
    except sqlite3.Error as error:
        store.set_state(MESSAGES, f"Configuration has failed: {error}")
    else:
        store.set_state(MESSAGES, "Configuration has finished.")


def apply(store: Store) -> None:
    objects = pending_rows(store, "MAXOBJECTCFG")
    for row in objects:
        if row["changed"] == ADDED:
            _create_table(store, row)
    for row in pending_rows(store, "MAXATTRIBUTECFG"):
        _apply_attribute(store, row)
    for row in pending_rows(store, "MAXSYSINDEXES"):
        _apply_index(store, row)
    for row in objects:
        if row["changed"] == REMOVED:
            store.sql(f"drop table {row['objectname']}")
            for table in ("maxattribute", "maxattributecfg"):
                store.sql(f"delete from {table} where objectname = :objectname", row)
        _make_live(store, "MAXOBJECTCFG", row)


def _create_table(store: Store, row: Row) -> None:
    name, unique_id = row["objectname"], f"{row['objectname'].lower()}id"
    attribute = Attribute(unique_id, "BIGINT", 19, "Unique ID", "Internal row number.")
    for statement in object_statements(BusinessObject(name, "", (), unique_id, {unique_id: attribute}, {})):
        store.sql(statement)
    key = {"objectname": name, "attributename": unique_id.upper()}
    if not store.find("MAXATTRIBUTECFG", key):
        described = {"title": attribute.title, "remarks": attribute.remarks, "maxtype": "BIGINT", "length": 19}
        store.insert("MAXATTRIBUTECFG", key | described | {"attributeno": 0, "required": 1, "changed": ADDED})


def _apply_attribute(store: Store, row: Row) -> None:
    """An object and its views share one table, so an attribute comes to and goes from them all."""
    objects, column = store.dictionary.objects, row["attributename"].lower()
    table = objects[row["objectname"]].table if row["objectname"] in objects else row["objectname"].lower()
    exists = store.sql("select 1 from pragma_table_info(?) where name = ?", [table, column])
    if row["changed"] == ADDED and not exists:
        store.sql(f"alter table {table} add column {column_definition(attribute_of(row))}")
    elif row["changed"] == REMOVED and exists:
        store.sql(f'alter table {table} drop column "{column}"')
    others = [name for name, each in objects.items() if each.table == table and name != row["objectname"]]
    for name in others if row["changed"] in (ADDED, REMOVED) else ():
        key = {"objectname": name, "attributename": row["attributename"]}
        copy = row | key | {"maxattributeid": None}
        twin = store.find("MAXATTRIBUTECFG", key) or store.insert("MAXATTRIBUTECFG", copy)
        _make_live(store, "MAXATTRIBUTECFG", twin | {"changed": row["changed"]})
    _make_live(store, "MAXATTRIBUTECFG", row)


def _apply_index(store: Store, row: Row) -> None:
    store.sql(f"drop index if exists configured_{row['name']}")
    if row["changed"] == DROPPED:
        _delete_index(store, row)
        return
    keys = store.sql("select colname from maxsyskeys where ixname = :name order by colseq", row)
    kind = "unique index" if row["uniquerule"] == "U" else "index"
    columns = quoted(tuple(key["colname"].replace('"', '""') for key in keys))
    store.sql(f"create {kind} configured_{row['name']} on {row['tbname']} ({columns})")
    store.update("MAXSYSINDEXES", row, {"changed": UNCHANGED})


def _delete_index(store: Store, row: Row) -> None:
    store.sql("delete from maxsyskeys where ixname = :name", row)
    store.delete("MAXSYSINDEXES", row)


def _make_live(store: Store, object_name: str, row: Row) -> None:
    live_name = object_name.removesuffix("CFG")
    if live := live_twin(store, object_name, row):
        store.delete(live_name, live)
    if row["changed"] == REMOVED:
        store.delete(object_name, row)
    else:
        store.update(object_name, row, {"changed": UNCHANGED})
        store.insert(live_name, row)
    store.sql("replace into sandbox_configured values (:objectname)", row)


def discard(store: Store) -> None:
    for object_name in ("MAXOBJECTCFG", "MAXATTRIBUTECFG"):
        for row in pending_rows(store, object_name):
            if live := live_twin(store, object_name, row):
                store.update(object_name, row, live)
            else:
                store.delete(object_name, row)
    for row in pending_rows(store, "MAXSYSINDEXES"):
        if is_live(store, "MAXSYSINDEXES", row):
            store.update("MAXSYSINDEXES", row, {"changed": UNCHANGED})
        else:
            _delete_index(store, row)
