"""The tables of one SELECT: what each name means, and whether each join follows a real association."""

from dataclasses import dataclass, field

from permitwork.core.errors import Failure, UnknownName, printable, quoted
from permitwork.systems.openpages.query.grammar import Node, Select, Source, conjuncts, name_of
from permitwork.systems.openpages.query.terms import Table, Term
from permitwork.systems.openpages.schema.catalogue import Catalogue
from permitwork.systems.openpages.schema.types import ambiguous, best_matches, unknown_field

_RELATIONS = ("PARENT", "CHILD", "ANCESTOR", "DESCENDANT")
_MOST_TABLES = 12
_MOST_TYPES_SEARCHED = 25

Mappings = dict[tuple[str, str], str]  # From what was written and its kind, to the system's name for it.


@dataclass
class Scope:
    mappings: Mappings = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    is_correlated: bool = False

    def table(self, name: str) -> Table:
        found = self._tables_like(name)
        if len(found) > 1:
            raise ambiguous(name, ["an alias for each, as in FROM [Business Entity] AS [a]"])
        if not found:
            known = [table.alias or table.type.object for table in self.tables]
            raise UnknownName("unknown_table", "the query has no table", name, known, "join it first")
        return found[0]

    def _tables_like(self, name: str) -> list[Table]:
        def as_type(table: Table) -> tuple[str, ...]:
            return (table.type.object, *table.type.entry.labels, *table.type.entry.plurals)

        unaliased = [table for table in self.tables if not table.alias]
        by_alias = best_matches(name, self.tables, lambda table: [table.alias] if table.alias else [])
        return by_alias or best_matches(name, unaliased, as_type) or best_matches(name, self.tables, as_type)

    def column(self, name: str, owner: str | None = None) -> Term:
        tables = [self.table(owner)] if owner else self.tables
        found = [(table, one) for table in tables for one in table.type.fields_like(name)]
        if self.is_correlated:
            found = [(table, one) for table, one in found if table.number] or found
        before, dot, after = name.partition(".")
        if not found and dot and not owner and self._tables_like(before):
            return self.column(after, before)
        if not found:
            raise unknown_field(name, [table.type for table in tables])
        if len(found) > 1:
            is_join = len(self.tables) > 1
            raise ambiguous(name, (f"{f'[{table.title}].' if is_join else ''}[{one.name}]" for table, one in found))
        table, one = found[0]
        self.mappings[f"[{name}]", "column"] = one.name
        return table.column(one.name)


def relation_in(node: Node) -> str | None:
    name = node.children[0].upper() if node.data == "call" else None
    return name if name in _RELATIONS else None


async def scope_of(select: Select, catalogue: Catalogue, mappings: Mappings) -> Scope:
    if len(select.sources) > _MOST_TABLES:
        raise Failure("filter_too_large", f"a query may join {_MOST_TABLES} tables", "split it")
    scope = Scope(mappings, is_correlated=select.is_correlated)
    for number, source in enumerate(select.sources):
        kind = await catalogue.named(source.name)
        mappings[f"[{source.name}]", "table"] = kind.object
        table = Table(number, kind, source.alias)
        if number:
            await _join(table, source, scope, catalogue)
        for needed in (other for other in scope.tables if table.hangs_on(other) and not table.is_outer):
            needed.is_outer = False  # This join would drop the rows that lack it.
        for twin in (other for other in scope.tables if other.type.object == kind.object):
            twin.is_repeated = table.is_repeated = True
        scope.tables.append(table)
    return scope


async def _join(table: Table, source: Source, scope: Scope, catalogue: Catalogue) -> None:
    if source.how.startswith(("right", "full", "cross")):
        raise _bad_join(
            f"there is no {source.how.upper()} JOIN",
            "start FROM the type whose rows must all stay, and LEFT JOIN the other",
        )
    table.is_outer = source.how not in ("", "inner")
    parts = conjuncts(source.on)
    relations = [part for part in parts if relation_in(part)]
    table.conditions = [part for part in parts if not relation_in(part)]
    ways = [(relation, other) for other in scope.tables for relation in await _ways(other, table, catalogue)]
    if source.on is None and len(ways) == 1:
        table.relation, table.anchor = ways[0]
        return
    if len(relations) != 1:
        fitting = " or ".join(f"ON {relation}([{other.title}])" for relation, other in ways)
        problem = f"the join of {table.type.object} needs one PARENT, CHILD or ANCESTOR: OpenPages has no foreign keys"
        raise _bad_join(problem, f"write {fitting or 'ON PARENT([A]) to go down from A, or ON CHILD([A]) to go up'}")
    table.relation = str(relation_in(relations[0]))
    table.anchor, table.level = _arguments(relations[0], table, scope)
    await _check(table, table.anchor, catalogue)


def _arguments(relation: Node, table: Table, scope: Scope) -> tuple[Table, int | None]:
    anchor, *rest = relation.children[2].children or [None]
    is_level = len(rest) == 1 and rest[0].data == "number" and rest[0].children[0].isdecimal()
    if anchor is None or anchor.data != "column" or len(anchor.children) != 1 or (rest and not is_level):
        raise _bad_join(f"{table.relation} takes a table, and perhaps a level", f"write {table.relation}([Type])")
    name = name_of(anchor.children[0])
    try:
        return scope.table(name), int(rest[0].children[0]) if rest else None
    except UnknownName:
        earlier = f"[{scope.tables[-1].title}]"
        problem = f"{table.relation}({quoted(name, 60)}) must name a table that comes earlier in the query"
        raise _bad_join(
            problem, f"PARENT({earlier}) goes down to its children, and CHILD({earlier}) up to its parents"
        ) from None


async def _ways(anchor: Table, table: Table, catalogue: Catalogue) -> list[str]:
    relatives = await catalogue.relatives(anchor.type.object)
    sides = {"PARENT": relatives.children, "CHILD": relatives.parents}
    return [relation for relation, names in sides.items() if table.type.object in names]


async def _check(table: Table, anchor: Table, catalogue: Catalogue) -> None:
    known, joined, title = anchor.type.object, table.type.object, f"[{anchor.title}]"
    if table.relation == "DESCENDANT":
        raise _bad_join(
            "OpenPages has no DESCENDANT", f"turn it around: FROM [{joined}] JOIN [{known}] ON ANCESTOR([{joined}])"
        )
    if table.relation == "ANCESTOR":
        if table.is_outer:
            raise _bad_join(
                "ANCESTOR has no outer form", f"use NOT EXISTS (SELECT 1 FROM [{joined}] WHERE ANCESTOR({title}))"
            )
        if not await _descent(known, joined, catalogue) and await _descent(joined, known, catalogue):
            problem = f"the join is backwards: ANCESTOR({title}) goes down, but {joined} is above {known}"
            raise _bad_join(problem, f"write FROM [{joined}] JOIN [{known}] ON ANCESTOR([{joined}])")
        return
    ways = await _ways(anchor, table, catalogue)
    if table.relation in ways:
        return
    if ways:
        meaning, place = (
            ("down to its children", "parent") if table.relation == "PARENT" else ("up to its parents", "child")
        )
        problem = (
            f"the join is backwards: {table.relation}({title}) goes {meaning}, but {joined} is a {place} of {known}"
        )
        raise _bad_join(problem, f"write ON {ways[0]}({title})")
    route = await _descent(known, joined, catalogue) or await _descent(joined, known, catalogue)
    parents, children = (", ".join(names) or "none" for names in await catalogue.relatives(known))
    remedy = f"its parents are {parents}, and its children {children}"
    if route:
        remedy = f"join each step of {' > '.join(route)}, or go down from the first with ON ANCESTOR([{route[0]}])"
    raise _bad_join(f"{known} has no enabled association with {joined}", remedy)


async def _descent(top: str, bottom: str, catalogue: Catalogue) -> list[str] | None:
    """The shortest way down. It is searched from below, since a type has fewer parents than children."""
    routes = [[bottom]]
    for searched, route in enumerate(routes):
        if searched == _MOST_TYPES_SEARCHED:
            break
        for parent in (await catalogue.relatives(route[0])).parents:
            if parent == top:
                return [top, *route]
            if all(parent != other[0] for other in routes):
                routes.append([parent, *route])
    return None


def _bad_join(problem: str, remedy: str) -> Failure:
    return Failure("bad_join", printable(problem), printable(remedy))
