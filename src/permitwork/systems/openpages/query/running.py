"""Answers a statement. Whatever is worked out here is worked out over every row, or refused."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from lark import Token

from permitwork.core.errors import Failure, quoted
from permitwork.core.records.text import displayed
from permitwork.core.records.values import Value
from permitwork.systems.openpages.query.binding import Binder, parameter_values
from permitwork.systems.openpages.query.fetching import Fetcher, Reading, Sort
from permitwork.systems.openpages.query.functions import NUMBERS
from permitwork.systems.openpages.query.grammar import (
    Node,
    Query,
    Select,
    Source,
    conjuncts,
    joined_by_and,
    name_of,
    query_of,
)
from permitwork.systems.openpages.query.grouping import aggregates_in, grouped
from permitwork.systems.openpages.query.scope import Mappings, Scope, relation_in, scope_of
from permitwork.systems.openpages.query.terms import Row, Table, Term, columns_in
from permitwork.systems.openpages.schema.catalogue import Catalogue
from permitwork.systems.openpages.schema.fields import TypeField

_MOST_COLUMNS = 1000


class Output(NamedTuple):
    term: Term
    written: str  # As the statement calls it.
    has_alias: bool = False

    @property
    def field(self) -> TypeField | None:
        """The one that it shows as it is."""
        return None if self.term.parts else self.term.field


@dataclass
class Answer:
    outputs: list[Output]
    rows: list[Row]
    binder: Binder
    subject: Table | None = None  # Whose objects the rows stand for, unless they are totals or the like.
    total: int | None = None
    has_more: bool = False

    def shown(self, term: Term, row: Row) -> Value:
        """As a person reads it."""
        value = displayed(term.kind, term.of(row))
        return self.binder.logins.get(str(value), value) if term.field and term.field.is_user_id else value


@dataclass
class Run:
    text: str
    catalogue: Catalogue
    fetcher: Fetcher
    parameters: Mapping[str, Any]
    now: datetime
    mappings: Mappings = field(default_factory=dict)

    async def answer(self, query: Query, offset: int = 0, count: int | None = None, also: Node | None = None) -> Answer:
        """`offset` and `count` page within the statement's own LIMIT. `also` narrows the rows after that."""
        skip, limit = self._count(query.skip) or 0, self._count(query.limit)
        left = self.fetcher.most_rows + 1 if limit is None else max(limit - offset, 0)
        wanted = left if count is None else min(count + 1, left)
        if len(query.selects) > 1:
            answer = await self._union(query, skip + offset, wanted)
        else:
            answer = await self._select(query.selects[0], query.order, skip + offset, wanted, also)
        if answer.total is not None:
            answer.total = max(answer.total - skip, 0) if limit is None else min(max(answer.total - skip, 0), limit)
        answer.has_more = count is not None and len(answer.rows) > count
        if answer.total is None and not answer.has_more and (answer.rows or not offset):
            answer.total = offset + len(answer.rows)
        answer.rows = answer.rows[:count]
        return answer

    def _count(self, token: Token | None) -> int | None:
        if token is None:
            return None
        text = str(token) if token.type == "NUMBER" else ",".join(map(str, parameter_values(self.parameters, token)))
        if not (text.isascii() and text.isdecimal() and len(text) < 10):
            raise Failure("bad_query", f"{quoted(text, 30)} is no number of rows", "give a whole number")
        return int(text)

    async def _select(
        self, select: Select, sorts: list[Node], skip: int, count: int, also: Node | None = None
    ) -> Answer:
        scope = await scope_of(select, self.catalogue, self.mappings)
        joins = [part for table in scope.tables for part in table.conditions]
        nodes = [*select.items, *joins, select.where, *select.groups, select.having, *sorts, also]
        logins = await self.catalogue.logins() if _names_users(nodes, scope) else {}
        binder = Binder(scope, self.parameters, self.now, logins)
        await self._answer_subqueries(binder, nodes)
        outputs = self._outputs(select, binder)
        inner = [part for table in scope.tables if not table.is_outer for part in table.conditions]
        test = binder.test(joined_by_and([*conjuncts(select.where), *inner]))
        join_tests = {t: binder.test(joined_by_and(t.conditions)) for t in scope.tables if t.is_outer and t.conditions}
        narrowing = binder.test(joined_by_and(conjuncts(also)))
        binder.aliases = {output.written.lower(): output.term for output in outputs if output.has_alias}
        groups = [_placed(node, outputs) or binder.term(node) for node in select.groups]
        having = binder.test(joined_by_and(conjuncts(select.having)))
        order = [_sort(node, outputs, binder) for node in sorts]
        tested = [term for one in (test, narrowing, *join_tests.values()) for term in one.terms.values()]
        if aggregates_in([*tested, *groups]):
            raise Failure("bad_query", "an aggregate stands in WHERE, ON or GROUP BY", "test it in HAVING")

        shown = [output.term for output in outputs]
        used = [*shown, *having.terms.values(), *(sort.term for sort in order)]
        reading = Reading(scope.tables, [*used, *groups, *narrowing.terms.values()], test, join_tests)
        answer = Answer(outputs, [], binder)
        if groups or select.having or aggregates_in(used):
            rows = list(filter(having.holds, await grouped(self.fetcher, reading, groups, used)))
            order += map(Sort, groups)
        elif select.distinct:
            rows = await self.fetcher.all(reading)
            order += map(Sort, shown)
        else:
            answer.subject = next((term.table for term in columns_in(shown)), scope.tables[0])
            page = await self._paged_by_openpages(reading, order, skip, count)
            if page is not None:
                answer.rows = list(filter(narrowing.holds, page))
                return answer
            rows = await self.fetcher.all(reading)
        rows = _sorted(rows, order)
        rows = _distinct(rows, shown) if select.distinct else rows
        answer.rows, answer.total = list(filter(narrowing.holds, rows[skip : skip + count])), len(rows)
        return answer

    async def _paged_by_openpages(self, reading: Reading, order: list[Sort], skip: int, count: int) -> list[Row] | None:
        if count == 0:
            return []
        if order:
            return await self.fetcher.sorted_window(reading, order, skip, count)
        return await self.fetcher.window(reading, skip, count)

    def _outputs(self, select: Select, binder: Binder) -> list[Output]:
        outputs: list[Output] = []
        for item in select.items:
            node, alias = item.children if item.data == "item" else (item, None)
            names = [name_of(token) for token in node.children] if node.data in ("star", "column") else []
            if node.data == "star" or names[-1:] == ["*"]:
                owners = names if node.data == "star" else names[:-1]
                for table in [binder.scope.table(name) for name in owners] or binder.scope.tables:
                    fields = (one for one in table.type.columns.values() if not one.computed)
                    outputs += [Output(table.column(one.name), one.full_label) for one in fields]
            else:
                written = names[-1] if names else self._written(node)
                outputs.append(Output(binder.term(node), name_of(alias) if alias else written, bool(alias)))
            if len(outputs) > _MOST_COLUMNS:
                raise Failure("filter_too_large", f"a query may select {_MOST_COLUMNS} columns", "select fewer")
        return outputs

    def _written(self, node: Node) -> str:
        return " ".join(self.text[node.meta.start_pos : node.meta.end_pos].split())[:80]

    async def _answer_subqueries(self, binder: Binder, nodes: Sequence[Node | None]) -> None:
        for node in _found(nodes, "subquery", "exists"):
            query = query_of(node.children[0])
            if node.data == "exists":
                outer, query = _correlated(query, binder)
                binder.correlated[id(node)] = outer.id
            answer = await self.answer(query)
            if len(answer.outputs) != 1:
                raise Failure("bad_query", "a subquery selects several columns", "select one")
            values = dict.fromkeys(answer.outputs[0].term.of(row) for row in answer.rows)
            binder.answers[id(node)] = [value for value in values if value is not None]

    async def _union(self, query: Query, skip: int, count: int) -> Answer:
        first, *others = [await self.answer(Query([select])) for select in query.selects]
        terms = [Term(str(place), one.term.kind, field=one.field) for place, one in enumerate(first.outputs)]
        rows = _by_place(first)
        for other, keeps_repeats in zip(others, query.keeps_repeats, strict=True):
            if _families(other) != _families(first):
                raise Failure("bad_query", "the sides of a UNION differ", "select the same number and types of columns")
            for term, output in zip(terms, other.outputs, strict=True):
                term.field = term.field if term.field is output.field else None
            rows = [*rows, *_by_place(other)] if keeps_repeats else _distinct([*rows, *_by_place(other)], terms)
        places = {output.term.key: term for output, term in zip(first.outputs, terms, strict=True)}
        order = [_sort(node, first.outputs, first.binder) for node in query.order]
        if any(sort.term.key not in places for sort in order):
            raise Failure("bad_query", "a UNION is sorted by a column that it does not select", "select it")
        rows = _sorted(rows, [sort._replace(term=places[sort.term.key]) for sort in order])
        outputs = [output._replace(term=term) for output, term in zip(first.outputs, terms, strict=True)]
        return Answer(outputs, rows[skip : skip + count], first.binder, total=len(rows))


def _by_place(answer: Answer) -> list[Row]:
    return [{str(place): output.term.of(row) for place, output in enumerate(answer.outputs)} for row in answer.rows]


def _families(answer: Answer) -> list[str]:
    kinds = (output.term.kind for output in answer.outputs)
    return ["number" if kind in NUMBERS else "text" if kind.is_text else kind for kind in kinds]


def _found(nodes: Sequence[object], *forms: str) -> Iterator[Node]:
    """What lies within a subquery is left to it."""
    for node in (node for node in nodes if isinstance(node, Node)):
        if node.data in forms:
            yield node
        elif node.data not in ("subquery", "exists"):
            yield from _found(node.children, *forms)


def _names_users(nodes: Sequence[object], scope: Scope) -> bool:
    names = {"*" if node.data == "star" else name_of(node.children[-1]) for node in _found(nodes, "star", "column")}
    fields = (
        one for name in names for table in scope.tables for one in table.type.fields_like(name.rpartition(".")[2])
    )
    return "*" in names or any(one.is_user_id for one in fields)


def _correlated(query: Query, binder: Binder) -> tuple[Table, Query]:
    """Turns `EXISTS (SELECT 1 FROM B WHERE PARENT(A) AND x)` into the query for the ids of A that it holds for."""
    select = query.selects[0]
    parts = conjuncts(select.where)
    relations = [part for part in parts if relation_in(part)]
    anchors = [
        argument for part in relations for argument in part.children[2].children[:1] if argument.data == "column"
    ]
    if len(anchors) != 1 or len(query.selects) > 1 or select.groups or select.having or query.skip:
        remedy = "write EXISTS (SELECT 1 FROM [Control] WHERE PARENT([Risk]) AND ...), or use IN (SELECT ...)"
        raise Failure(
            "bad_query", "EXISTS needs one PARENT, CHILD or ANCESTOR of an outer table, and no grouping", remedy
        )
    name = anchors[0].children[0]
    outer = binder.scope.table(name_of(name))
    first, *rest = select.sources
    sources = [Source(outer.type.object, name_of(name)), first._replace(on=relations[0]), *rest]
    item = Node("item", [Node("column", [name, Token("WORD", "Resource ID")]), None])
    where = joined_by_and([part for part in parts if not relation_in(part)])
    return outer, Query([Select([item], sources, where, is_correlated=True)])


def _placed(node: Node, outputs: Sequence[Output]) -> Term | None:
    """The column that a bare number stands for."""
    if node.data != "number":
        return None
    text = "".join(node.children)
    if not text.isdecimal() or not 1 <= int(text) <= len(outputs):
        raise Failure("bad_query", f"there is no column {text}", f"the query selects {len(outputs)}")
    return outputs[int(text) - 1].term


def _sort(node: Node, outputs: Sequence[Output], binder: Binder) -> Sort:
    key, direction, nulls = node.children
    name = name_of(key.children[0]).lower() if key.data == "column" and len(key.children) == 1 else None
    named = {output.term.key: output.term for output in outputs if output.written.lower() == name}
    term = named.popitem()[1] if len(named) == 1 else _placed(key, outputs) or binder.term(key)
    return Sort(term, str(direction).lower() == "desc", str(nulls).lower().endswith("first"))


def _sorted(rows: list[Row], order: Sequence[Sort]) -> list[Row]:
    for term, descends, empty_first in reversed(order):
        ranked = [(term.rank(term.of(row)), row) for row in rows]
        empty = [row for rank, row in ranked if rank is None]
        filled = sorted((pair for pair in ranked if pair[0] is not None), key=lambda pair: pair[0], reverse=descends)
        rows = [row for _, row in filled]
        rows = empty + rows if empty_first else rows + empty
    return rows


def _distinct(rows: list[Row], terms: Sequence[Term]) -> list[Row]:
    firsts: dict[tuple[Value, ...], Row] = {}
    for row in rows:
        firsts.setdefault(tuple(term.of(row) for term in terms), row)
    return list(firsts.values())
