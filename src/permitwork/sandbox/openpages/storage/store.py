"""Objects, their links and their workflows, within one transaction."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ...common import Parameters, Row, fetch_rows
from ..schema.model import RESOURCE_ID, ObjectType, Schema
from ..schema.site import site_schema
from ..schema.workflows import END, Workflow
from . import dates

ACCOUNT_ID = 6
ENTITY = "SOXBusEntity"
NOT_ORPHAN = "Not Orphan"


@dataclass
class Record:
    """An object. Enums are held by name, and a multi-enum as a JSON list of names."""

    type: ObjectType
    values: Row
    locked: bool = False

    @property
    def id(self) -> int:
        return int(self.values[RESOURCE_ID])

    @property
    def name(self) -> str:
        return str(self.values["Name"])

    @property
    def location(self) -> str:
        return str(self.values["Location"])

    @property
    def path(self) -> str:
        return self.type.folder + self.location

    @property
    def folder(self) -> str:
        return self.location.rpartition("/")[0]

    @property
    def folder_of_children(self) -> str:
        return self.location if self.type.name == ENTITY else self.folder


class Store:
    def __init__(self, connection: sqlite3.Connection, id_base: int = 0) -> None:
        self.connection = connection
        self._id_base = id_base
        self.schema = self._read_schema()

    def sql(self, statement: str, parameters: Parameters = ()) -> list[Row]:
        return fetch_rows(self.connection, statement, parameters)

    def column(self, statement: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.connection.execute(statement, parameters)]

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self.sql("savepoint work")
        try:
            yield
        except Exception:
            self.sql("rollback to work")
            self.schema = self._read_schema()
            raise
        finally:
            self.sql("release work")

    def add_choice(self, field_name: str, name: str) -> None:
        self.sql("insert into added_choice select ?, ? except select * from added_choice", [field_name, name])
        self.schema = self._read_schema()

    def get(self, object_id: int | str) -> Record | None:
        for entry in self.sql("select * from object where id = ?", [object_id]):
            for values in self.sql(f'select * from "{entry["type"]}" where "Resource ID" = ?', [object_id]):
                return Record(self.schema.types[entry["type"]], values, bool(entry["locked"]))
        return None

    def at(self, object_type: ObjectType, location: str) -> Record | None:
        found = self.column(f'select "Resource ID" from "{object_type.name}" where Location = ?', [location])
        return self.get(found[0]) if found else None

    def insert(self, object_type: ObjectType, parent: Record | None, given: Row) -> Record:
        (object_id,) = self.column("insert into object (type) values (?) returning id", [object_type.name])
        now = dates.now()
        values = {
            RESOURCE_ID: object_id,
            "Location": f"{parent.folder_of_children if parent else ''}/{given['Name']}",
            "Orphan": _orphan_status(object_type, [parent] if parent else []),
            "Created By": ACCOUNT_ID,
            "Creation Date": now,
            "Last Modified By": ACCOUNT_ID,
            "Last Modification Date": now,
        } | given
        names = ", ".join(f'"{name}"' for name in values)
        marks = ", ".join("?" * len(values))
        self.sql(f'insert into "{object_type.name}" ({names}) values ({marks})', list(values.values()))
        if parent:
            self.sql("insert into link values (?, ?, 1)", [parent.id, object_id])
        return Record(object_type, dict.fromkeys(object_type.by_name) | values)

    def update(self, record: Record, changes: Row) -> None:
        if "Name" in changes:
            self._move(record, f"{record.folder}/{changes['Name']}")
        self._set(record, changes | {"Last Modified By": ACCOUNT_ID, "Last Modification Date": dates.now()})

    def delete(self, record: Record) -> None:
        self.sql(
            "insert into deleted_object values (?, ?, ?)", [record.id, record.type.name, json.dumps(record.values)]
        )
        self.sql(f'delete from "{record.type.name}" where "Resource ID" = ?', [record.id])
        self.sql("delete from object where id = ?", [record.id])
        self.sql("delete from link where child = ?", [record.id])
        for process in self.column("select id from process where object = ?", [record.id]):
            self.enter_stage(process, END)
        for child in self.children(record):
            self.unlink(record, child)

    def parents(self, record: Record) -> list[Record]:
        """The primary parent comes first."""
        return self._records("select parent from link where child = ? order by is_primary desc, parent", record)

    def children(self, record: Record) -> list[Record]:
        return self._records("select child from link where parent = ? order by child", record)

    def primary_parent_id(self, record: Record) -> int | None:
        return next(iter(self.column("select parent from link where child = ? and is_primary", [record.id])), None)

    def is_linked(self, parent: Record, child: Record) -> bool:
        return bool(self.sql("select 1 from link where parent = ? and child = ?", [parent.id, child.id]))

    def link(self, parent: Record, child: Record) -> None:
        self.sql("insert into link values (?, ?, 0)", [parent.id, child.id])
        self._settle(child)

    def unlink(self, parent: Record, child: Record) -> None:
        self.sql("delete from link where parent = ? and child = ?", [parent.id, child.id])
        self._settle(child)

    def start_process(self, workflow: Workflow, record: Record, appears: float = 0) -> int:
        statement = "insert into process (workflow, object, appears) values (?, ?, ?) returning id"
        (process,) = self.column(statement, [workflow.id, record.id, appears])
        self.enter_stage(process, workflow.stages[0].name)
        return int(process)

    def enter_stage(self, process: int, stage: str) -> int:
        """Returns the id of the new activity instance. The old id is never valid again."""
        (activity,) = self.column("replace into activity (process, stage) values (?, ?) returning id", [process, stage])
        if stage == END:
            self.sql("delete from activity where process = ?", [process])
            self.sql("delete from process where id = ?", [process])
        return int(activity)

    def _read_schema(self) -> Schema:
        return site_schema(self._id_base, tuple(self.connection.execute("select * from added_choice order by rowid")))

    def _records(self, statement: str, record: Record) -> list[Record]:
        return [other for other_id in self.column(statement, [record.id]) if (other := self.get(other_id))]

    def _set(self, record: Record, changes: Row) -> None:
        assignments = ", ".join(f'"{name}" = ?' for name in changes)
        statement = f'update "{record.type.name}" set {assignments} where "Resource ID" = ?'
        self.sql(statement, [*changes.values(), record.id])
        record.values |= changes

    def _move(self, record: Record, location: str) -> None:
        """An entity is also the folder of everything below it."""
        if record.type.name == ENTITY:
            for name in self.schema.types:
                self.sql(
                    f'update "{name}" set Location = :new || substr(Location, length(:old) + 1) '
                    "where instr(Location, :old || '/') = 1",
                    {"old": record.location, "new": location},
                )
        self._set(record, {"Location": location})

    def _settle(self, record: Record) -> None:
        """After a change of links, give the object a primary parent if it has any, and its orphan status."""
        parents = self.parents(record)
        if parents:
            self.sql("update link set is_primary = 1 where parent = ? and child = ?", [parents[0].id, record.id])
        status = _orphan_status(record.type, parents)
        if status != record.values["Orphan"]:
            self._set(record, {"Orphan": status})
            for child in self.children(record):
                self._settle(child)


def _orphan_status(object_type: ObjectType, parents: list[Record]) -> str:
    if object_type.name == ENTITY or any(parent.values["Orphan"] == NOT_ORPHAN for parent in parents):
        return NOT_ORPHAN
    return "Indirect" if parents else "Direct"
