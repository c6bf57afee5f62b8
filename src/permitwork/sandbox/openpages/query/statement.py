"""A whole statement as SQL: its columns, groups and order."""

from dataclasses import dataclass
from typing import Any

from ..errors import OpenPagesError, bad_query
from ..schema.model import LONG_TEXT, RESOURCE_ID, Field, Kind
from .conditions import Conditions
from .grammar import Node, parse
from .scope import Column, Context, Scope

UNORDERED = {Kind.MULTI_ENUM, *LONG_TEXT}


@dataclass
class Compiled:
    fields: list[Field]
    sql: str


class Select:
    def __init__(self, context: Context, node: Node) -> None:
        parts: list[Any] = node.children
        items, table, joins, where, group = parts
        self.scope = Scope(context, table, joins.children)
        self.columns = [column for item in items.children for column in self.expand(item)]
        self.groups = [self.scope.column(column) for column in group.children] if group else []
        self.is_grouped = bool(self.groups) or any(column.is_count for column in self.columns)
        self._check_grouping()
        self._where = self._filter(where.children[0] if where else None)

    @property
    def sql(self) -> str:
        columns = ", ".join(f"{column.sql} as c{index}" for index, column in enumerate(self.columns))
        grouping = f" group by {', '.join(column.sql for column in self.groups)}" if self.groups else ""
        return f"select {columns} from {self.scope.source} where {self.scope.visibility} and ({self._where}){grouping}"

    def expand(self, item: Node) -> list[Column]:
        if item.data == "column":
            return [self.scope.column(item)]
        parts: list[Any] = item.children
        if item.data == "star":
            tables = [self.scope.table(parts[0])] if parts[0] else self.scope.tables.values()
            return [table.column(name) for table in tables for name in table.type.by_name]
        counted = self.scope.column(parts[0]) if parts else None
        name = f"Count_{counted.field.name if counted else RESOURCE_ID}"
        return [Column(Field(name, name, Kind.INTEGER), f"count({counted.sql if counted else '*'})", is_count=True)]

    def _check_grouping(self) -> None:
        if not self.is_grouped:
            return
        ungrouped = any(not column.is_count and column not in self.groups for column in self.columns)
        if self.scope.is_joined or ungrouped or any(column.field.kind in UNORDERED for column in self.groups):
            raise bad_query()

    def _filter(self, condition: Node | None) -> str:
        conditions = Conditions(self.scope)
        sql = conditions.sql(condition) if condition else "1"
        for table in self.scope.ancestors:
            if not (condition and conditions.scopes(condition, table)):
                text = (
                    f"An ANCESTOR join needs a scoping filter in the WHERE clause. Ancestor Type is [{table.type.name}]"
                )
                raise OpenPagesError(text, number=60008)
        return sql


def compile_statement(context: Context, statement: str, *, is_first_page: bool) -> Compiled:
    switches = context.call.switches
    parts: list[Any] = parse(statement, switches).children
    united, order, _ignored_limit = parts
    first, *others = selects = [Select(context, node) for node in united.children[::2]]
    kinds = [column.field.kind for column in first.columns]
    if any([column.field.kind for column in other.columns] != kinds for other in others):
        raise bad_query()

    has_objects = not others and not first.is_grouped
    if order:
        keys = [_chosen_key(first, key, may_be_unselected=has_objects) for key in order.children]
    else:
        keys = [_sort_key(context, first.columns[0].field, "c0", descending=False)]
    if has_objects:
        direction = "asc" if switches.ties_are_stable or is_first_page else "desc"
        keys += [f"{table.id_sql} {direction}" for table in first.scope.tables.values()]
    else:
        keys += [f"c{index}" for index in range(len(kinds))]
    source = f"select * from ({' union '.join(select.sql for select in selects)})" if others else first.sql
    return Compiled([column.field for column in first.columns], f"{source} order by {', '.join(keys)}")


def _chosen_key(select: Select, key: Node, *, may_be_unselected: bool) -> str:
    context = select.scope.context
    switches = context.call.switches
    parts: list[Any] = key.children
    item, direction = parts
    (column,) = select.expand(item)
    if column.field.kind in UNORDERED or (column.field.kind is Kind.ENUM and not switches.sorts_enums):
        raise bad_query()
    if column in select.columns:
        sql = f"c{select.columns.index(column)}"
    elif switches.sorts_unselected and may_be_unselected and not column.is_count:
        sql = column.sql
    else:
        raise bad_query()
    return _sort_key(context, column.field, sql, descending=str(direction).upper() == "DESC")


def _sort_key(context: Context, field: Field, sql: str, *, descending: bool) -> str:
    if field.kind is Kind.ENUM:
        indexes = " ".join(f"when {context.bind(choice.name)} then {choice.index}" for choice in field.choices)
        sql = f"case {sql} {indexes} end"
    nulls = "last" if context.call.switches.nulls_sort_last != descending else "first"
    return f"{sql} {'desc' if descending else 'asc'} nulls {nulls}"
