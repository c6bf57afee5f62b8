"""One table for each object type, whose columns are the fields' system names, and the tables that join them."""

import sqlite3

from ..schema.model import RESOURCE_ID, Field, Kind, Schema

COLUMN_TYPES = {Kind.INTEGER: "integer", Kind.BOOLEAN: "integer", Kind.FLOAT: "real", Kind.CURRENCY: "real"}

SHARED_TABLES = """
create table object (id integer primary key autoincrement, type text not null, locked integer not null default 0);
create table deleted_object (id integer primary key, type text not null, fields text not null);
create table link (parent integer, child integer, is_primary integer not null default 0, primary key (parent, child));
create index link_by_child on link (child);
create table process (id integer primary key autoincrement, workflow integer, object integer unique, appears real);
create table activity (id integer primary key autoincrement, process integer unique, stage text);
create table account (id integer primary key, login text unique, email text);
create table added_choice (field text, name text);
create table token (token text primary key, usable real, expires real);
create table spending (at real, points integer);
insert into sqlite_sequence values ('object', 10000), ('process', 100);
"""

# An edit made in SQL moves the modification date, as another user's edit would.
TYPE_TABLE = """
create table "{name}" ({columns});
create trigger "{name} stamp" after update of {editable} on "{name}"
when new."Last Modification Date" = old."Last Modification Date"
begin
    update "{name}" set "Last Modification Date" = strftime('%Y-%m-%dT%H:%M:%fZ', 'now')
    where "Resource ID" = new."Resource ID";
end;
"""


def create_tables(connection: sqlite3.Connection, schema: Schema) -> None:
    connection.executescript(SHARED_TABLES)
    for each in schema.types.values():
        columns = ", ".join(_column(field) for field in each.fields)
        editable = ", ".join(f'"{field.name}"' for field in each.fields if field.name == "Name" or not field.read_only)
        connection.executescript(TYPE_TABLE.format(name=each.name, columns=columns, editable=editable))


def _column(field: Field) -> str:
    kind = "integer primary key" if field.name == RESOURCE_ID else COLUMN_TYPES.get(field.kind, "text")
    return f'"{field.name}" {kind}'
