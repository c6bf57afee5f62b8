"""Rows of business objects, within one transaction."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...common import Parameters, Row, fetch_rows
from ..dictionary.model import Relation
from . import values
from .live import live_dictionary
from .tables import quoted

DOMAIN_TABLES = {"SYNONYM": "SYNONYMDOMAIN", "ALN": "ALNDOMAIN", "NUMERIC": "NUMERICDOMAIN"}
SESSION_IDLE_SECONDS = 300


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.dictionary = live_dictionary(connection)
        self.user = values.USER
        self._domains: dict[tuple[str, str | None], dict[Any, Row]] = {}

    def sql(self, statement: str, parameters: Parameters = ()) -> list[Row]:
        return fetch_rows(self.connection, statement, parameters)

    def scalar(self, statement: str, parameters: Parameters = ()) -> Any:
        return self.connection.execute(statement, parameters).fetchone()[0]

    def find_all(self, object_name: str, key: Row, condition: str = "1") -> list[Row]:
        terms = " and ".join([*(f'"{name}" is :{name}' for name in key), f"({condition})"])
        return self.sql(f"select * from {object_name} where {terms}", key)

    def find(self, object_name: str, key: Row, condition: str = "1") -> Row | None:
        return next(iter(self.find_all(object_name, key, condition)), None)

    def related(self, relation: Relation, parent: Row) -> list[Row]:
        unique_id = self.dictionary.objects[relation.child].unique_id
        return self.sql(f"select * from {relation.child} where {relation.clause} order by {unique_id}", parent)

    def inherited(self, relation: Relation, parent: Row) -> Row:
        """The values that make a new row a member of this relation."""
        columns = ", ".join(f'{source} as "{name}"' for name, source in relation.equalities.items())
        return self.sql(f"select {columns}", parent)[0]

    def defaults(self, object_name: str) -> Row:
        attributes = self.dictionary.objects[object_name].attributes
        return {name: values.default_value(attribute, self.user) for name, attribute in attributes.items()}

    def insert(self, object_name: str, given: Row) -> Row:
        """Store a row with defaults for what is not given. Values of attributes that the object lacks are dropped."""
        business_object = self.dictionary.objects[object_name]
        row = {name: given.get(name, default) for name, default in self.defaults(object_name).items()}
        row["rowstamp"] = self.next_number("rowstamp")
        marks = ", ".join("?" * len(row))
        statement = f"insert into {business_object.table} ({quoted(tuple(row))}) values ({marks})"
        row[business_object.unique_id] = self.connection.execute(statement, list(row.values())).lastrowid
        return row

    def update(self, object_name: str, row: Row, changes: Row) -> None:
        """Store changes, with who made them and when, and bring `row` up to date."""
        business_object = self.dictionary.objects[object_name]
        stamps = dict.fromkeys(("changedate", "modifydate"), values.now())
        stamps |= dict.fromkeys(("changeby", "modifyby"), self.user)
        changes = {name: value for name, value in (changes | stamps).items() if name in business_object.attributes}
        assignments = ", ".join([*(f'"{name}" = ?' for name in changes), "rowstamp = rowstamp + 1"])
        statement = f"update {business_object.table} set {assignments} where rowid = ? returning *"
        row.update(self.sql(statement, [*changes.values(), row[business_object.unique_id]])[0])

    def delete(self, object_name: str, row: Row) -> None:
        business_object = self.dictionary.objects[object_name]
        self.sql(f"delete from {business_object.table} where rowid = ?", [row[business_object.unique_id]])

    def next_number(self, name: str) -> int:
        statement = "insert into sandbox_autonumber values (?, 1001) on conflict do update set last = last + 1"
        return int(self.sql(f"{statement} returning last", [name])[0]["last"])

    def domain_values(self, domain: str, siteid: str | None) -> dict[Any, Row]:
        """A domain's rows at one site, or at any if None. A site's own synonym hides the general ones."""
        if (domain, siteid) not in self._domains:
            table = DOMAIN_TABLES[self.dictionary.domains[domain].kind]
            rows = self.find_all(table, {"domainid": domain})
            if siteid:
                hidden = {row["maxvalue"] for row in rows if row["siteid"] == siteid and "maxvalue" in row}
                general = [row for row in rows if row["siteid"] is None and row.get("maxvalue") not in hidden]
                rows = general + [row for row in rows if row["siteid"] == siteid]
            self._domains[domain, siteid] = {row["value"]: row for row in rows}
        return self._domains[domain, siteid]

    def set_state(self, name: str, value: str | None, due: float = 0) -> None:
        """Keep something that a real server holds in memory. None forgets it."""
        self.sql("delete from sandbox_state where name = ?", [name])
        if value is not None:
            self.sql("insert into sandbox_state values (?, ?, ?)", [name, value, due])

    def remember(self, identifier: str, session: str, content: Any) -> None:
        """Keep something in a login session."""
        self.sql("delete from sandbox_session_item where touched < ?", [time.time() - SESSION_IDLE_SECONDS])
        item = [identifier, session, time.time(), json.dumps(content)]
        self.sql("replace into sandbox_session_item values (?, ?, ?, ?)", item)

    def recall(self, identifier: str, session: str) -> Any:
        statement = "select content from sandbox_session_item where id = ? and session = ? and touched >= ?"
        rows = self.sql(statement, [identifier, session, time.time() - SESSION_IDLE_SECONDS])
        return json.loads(rows[0]["content"]) if rows else None

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo the block's writes if it raises."""
        self.connection.execute("savepoint part")
        try:
            yield
        except BaseException:
            self.connection.execute("rollback to part")
            raise
        finally:
            self.connection.execute("release part")
