"""Tables, views, indexes and triggers, all derived from the dictionary."""

from collections.abc import Iterator

from ..dictionary.model import DECIMAL_TYPES, INTEGER_TYPES, Attribute, BusinessObject, Dictionary
from . import values

# What a real server keeps in memory or on disk lies here too, so that processes that share a file share it.
OWN_TABLES = (
    "create table sandbox_transaction (id text primary key, committed real)",
    "create table sandbox_session_item (id text primary key, session text, touched real, content text)",
    "create table sandbox_file (docinfoid integer primary key, content blob)",
    "create table sandbox_autonumber (name text primary key, last integer)",
    "create table sandbox_state (name text primary key, value text, due real)",
    "create table sandbox_configured (objectname text primary key)",
)
EXTRA_INDEXES: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("workorder", ("status", "siteid")),
    ("workorder", ("reportdate",)),
    ("workorder", ("changedate",)),
    ("maxattributecfg", ("sameasobject",)),
)


def column_definition(attribute: Attribute) -> str:
    kind = "text"
    if attribute.maxtype in INTEGER_TYPES or attribute.maxtype == "YORN":
        kind = "integer"
    elif attribute.maxtype in DECIMAL_TYPES:
        kind = "real"
    return f'"{attribute.name}" {kind} default {values.sql_literal(values.default_value(attribute))}'


def table_statements(dictionary: Dictionary) -> Iterator[str]:
    yield from OWN_TABLES
    for each in dictionary.objects.values():
        if each.extends:
            yield f"create view {each.name.lower()} as select * from {each.table} where {each.view_filter}"
        else:
            yield from object_statements(each)


def object_statements(each: BusinessObject) -> tuple[str, str]:
    return _create_table(each), _rowstamp_trigger(each)


def index_statements(dictionary: Dictionary) -> Iterator[str]:
    indexes = {(table, frozenset(columns)): columns for table, columns in EXTRA_INDEXES}
    for each in dictionary.objects.values():
        # Few rows share a name, but many share a site, so the site goes last.
        indexes[each.table, frozenset(each.key)] = tuple(sorted(each.key, key=lambda name: name == "siteid"))
        for relation in each.relations.values():
            bound = tuple(name for name, source in relation.equalities.items() if source.startswith(":"))
            indexes.setdefault((dictionary.objects[relation.child].table, frozenset(bound)), bound)
    for (table, _), columns in indexes.items():
        if columns and columns != (dictionary.objects[table.upper()].unique_id,):
            yield f"create index {table}_by_{'_'.join(columns)} on {table} ({quoted(columns)})"


def quoted(names: tuple[str, ...]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _create_table(each: BusinessObject) -> str:
    columns = [column_definition(attribute) for name, attribute in each.attributes.items() if name != each.unique_id]
    identity = f"{each.unique_id} integer primary key autoincrement"
    return f"create table {each.table} ({', '.join([identity, *columns])}, rowstamp integer not null default 1)"


def _rowstamp_trigger(each: BusinessObject) -> str:
    return (
        f"create trigger {each.table}_rowstamp after update on {each.table} when new.rowstamp = old.rowstamp "
        f"begin update {each.table} set rowstamp = old.rowstamp + 1 where rowid = new.rowid; end"
    )
