"""The tables that take part in one SELECT: their joins, and the columns they offer."""

from dataclasses import dataclass, field
from typing import Any

from ..call import Call
from ..errors import OpenPagesError, bad_query, invalid_field
from ..schema.model import Field, ObjectType
from .grammar import Node, name_of


@dataclass
class Context:
    """What all parts of a statement share."""

    call: Call
    case_insensitive: bool
    honor_primary: bool
    parameters: list[Any] = field(default_factory=list)

    def bind(self, value: Any) -> str:
        self.parameters.append(value)
        return f"?{len(self.parameters)}"


@dataclass(frozen=True)
class Column:
    field: Field
    sql: str
    is_count: bool = False


@dataclass(frozen=True)
class Table:
    type: ObjectType
    alias: str

    @property
    def id_sql(self) -> str:
        return f'{self.alias}."Resource ID"'

    def column(self, name: str) -> Column:
        if name not in self.type.by_name:
            raise invalid_field(name)
        return Column(self.type.by_name[name], f'{self.alias}."{name}"')


class Scope:
    def __init__(self, context: Context, first: Node, joins: list[Node]) -> None:
        self.context = context
        self.tables: dict[str, Table] = {}
        self.ancestors: list[Table] = []
        """Tables that need a filter on their id."""
        table = self._add(first)
        self.visibility = self._visible(table)
        self.source = " ".join([f'"{table.type.name}" {table.alias}', *(self._join(join) for join in joins)])

    @property
    def is_joined(self) -> bool:
        return len(self.tables) > 1

    def table(self, token: str) -> Table:
        if name_of(token) not in self.tables:
            raise bad_query()
        return self.tables[name_of(token)]

    def column(self, node: Node) -> Column:
        *qualifier, name = node.children
        if not qualifier and self.is_joined:
            raise bad_query()
        table = self.table(str(qualifier[0])) if qualifier else next(iter(self.tables.values()))
        return table.column(name_of(str(name)))

    def _add(self, node: Node) -> Table:
        parts: list[Any] = node.children
        type_name, alias = parts
        object_type = self.context.call.schema.types.get(name_of(type_name))
        if object_type is None:
            raise OpenPagesError(f"The object type {type_name} is not valid.")
        name = name_of(alias.children[0] if alias else type_name)
        if name in self.tables:
            raise bad_query()
        self.tables[name] = Table(object_type, f"t{len(self.tables)}")
        return self.tables[name]

    def _visible(self, table: Table) -> str:
        folders = [self.context.bind(f"{folder}/") for folder in self.context.call.switches.hidden_folders]
        return " and ".join(f"instr({table.alias}.Location || '/', {folder}) <> 1" for folder in folders) or "1"

    def _join(self, node: Node) -> str:
        parts: list[Any] = node.children
        outer, joined, relation, argument, level = parts
        known = self.table(argument)
        table = self._add(joined)
        downwards = relation.upper() in ("PARENT", "ANCESTOR")
        above, below = (known.type.name, table.type.name) if downwards else (table.type.name, known.type.name)
        schema = self.context.call.schema
        if relation.upper() in ("ANCESTOR", "DESCENDANT"):
            if outer or level or below not in schema.types_below(above):
                raise bad_query()
            self.ancestors.append(known)
            depth = 0
        elif schema.association(above, below) is None or (level and (above != below or not level.isdecimal())):
            raise bad_query()
        else:
            depth = int(level or 0) if above == below else 1
        # A cross join keeps SQLite to the written order, in which each step is a look-up by key.
        kind = "left join" if outer else "cross join"
        related = self._related(known, depth, downwards=downwards)
        return f'{kind} "{table.type.name}" {table.alias} on {table.id_sql} in ({related}) and {self._visible(table)}'

    def _related(self, known: Table, depth: int, *, downwards: bool) -> str:
        """The ids that lie `depth` links from the known table's row; at any distance if 0."""
        near, far = ("parent", "child") if downwards else ("child", "parent")
        followed = "is_primary" if self.context.honor_primary else "1"
        step = f"from link where {near} = {known.id_sql} and {followed}"
        if depth == 1:
            return f"select {far} {step}"
        further = f"select {far}, depth + 1 from link, walk where {near} = walk.id and {followed}"
        wanted = f"depth = {depth}" if depth else "1"
        return f"with walk(id, depth) as (select {far}, 1 {step} union {further}) select id from walk where {wanted}"
