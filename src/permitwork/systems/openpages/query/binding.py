"""Gives expressions their meaning. A literal or parameter only ever becomes a value, never part of a statement."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from lark import Token

from permitwork.core.aggregates.request import Function
from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.filters.bind import bind
from permitwork.core.filters.patterns import containing, matcher
from permitwork.core.filters.tree import Condition, Op
from permitwork.core.records.values import Kind, Value, comparable
from permitwork.systems.openpages.query import functions
from permitwork.systems.openpages.query.functions import NUMBERS, TIMES
from permitwork.systems.openpages.query.grammar import Node, name_of
from permitwork.systems.openpages.query.scope import Scope, relation_in
from permitwork.systems.openpages.query.terms import Row, Term, Test, computed, constant, key_for, rating_of
from permitwork.systems.openpages.schema.fields import SEPARATOR, Choice, TypeField
from permitwork.systems.openpages.schema.types import ambiguous

_SIGNS = {"=": Op.IN, "==": Op.IN, "!=": Op.NOT_IN, "<>": Op.NOT_IN, "<": Op.LT, "<=": Op.LE, ">": Op.GT, ">=": Op.GE}
_MIRRORED = {Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.GE, Op.GE: Op.LE}
_RELATIONS: dict[Op, Callable[[Any, Any], Any]] = {
    Op.IN: operator.eq,
    Op.NOT_IN: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
}
_LARGEST_TERM = 1000
_WHOLE_DAY = re.compile(r"\s*(\d{4}-?\d\d-?\d\d|today.*)\s*", re.I)


def parameter_values(parameters: Mapping[str, Any], token: Token) -> list[Value]:
    for key in (token[1:], token):
        if key in parameters:
            values = parameters[key] if isinstance(parameters[key], list) else [parameters[key]]
            if any(isinstance(value, list | dict) for value in values):
                raise Failure("bad_query", f"{token} is nested", "give text, a number, true, false or a list of those")
            return values
    raise Failure("missing_parameter", f"parameters has no {quoted(token[1:], 60)}", "add it")


@dataclass
class Binder:
    scope: Scope
    parameters: Mapping[str, Any]
    now: datetime
    logins: Mapping[str, str] = field(default_factory=dict)  # By user id.
    answers: dict[int, list[Value]] = field(default_factory=dict)  # Of subqueries, by the id of their node.
    correlated: dict[int, Term] = field(default_factory=dict)  # For an EXISTS, the id column that its answer is about.
    aliases: dict[str, Term] = field(default_factory=dict)
    _bound: dict[int, Term] = field(default_factory=dict)

    def term(self, node: Node) -> Term:
        """BETWEEN and CASE use a part more than once, so nesting them could double the work at each level."""
        if id(node) not in self._bound:
            self._bound[id(node)] = self._term(node)
        if self._bound[id(node)].size > _LARGEST_TERM:
            raise Failure("filter_too_large", "an expression is too involved to work out for each row", "simplify it")
        return self._bound[id(node)]

    def _term(self, node: Node) -> Term:
        parts = node.children
        match node.data:
            case "column":
                return self._column(*map(name_of, reversed(parts)))
            case "text":
                return constant(name_of(parts[0]))
            case "number":
                text = "".join(parts)
                return constant(float(text) if "." in text else int(text))
            case "truth":
                return constant(parts[0].lower() == "true")
            case "nothing":
                return constant(None)
            case "today":
                return constant(self.now.date().isoformat(), Kind.DATE)
            case "now":
                return constant(self.now.isoformat(timespec="seconds"), Kind.DATETIME)
            case "parameter" | "subquery":
                values = self._values(node)
                if len(values) > 1:
                    raise Failure(
                        "bad_query", f"a {node.data} gives {len(values)} values where one is needed", "use IN"
                    )
                return constant(values[0] if values else None)
            case "arithmetic" if parts[2].data == "interval" and parts[1] in "+-":
                return functions.shifted(self.term(parts[0]), parts[1], parts[2].children[0])
            case "arithmetic":
                return functions.arithmetic(self.term(parts[0]), parts[1], self.term(parts[2]))
            case "extract":
                return functions.called(parts[0].lower(), [self.term(parts[1])])
            case "case":
                return self._case(*parts)
            case "call" if parts[0].lower() != "contains":
                return self._call(node)
            case "interval":
                raise Failure("bad_query", "an interval stands alone", "add it to a date, or subtract it")
        test = self.test(node)
        return _first_of([(test, constant(True)), (test.unless(True), constant(False))], constant(None))

    def _column(self, name: str, owner: str | None = None) -> Term:
        alias = None if owner else self.aliases.get(name.lower())
        if alias and (alias.function or not any(table.type.fields_like(name) for table in self.scope.tables)):
            return alias
        return self.scope.column(name, owner)

    def _call(self, node: Node) -> Term:
        name, distinct, arguments = node.children
        if relation := relation_in(node):
            raise Failure(
                "bad_join", f"{relation} is not a condition here", "put it after ON, or in the WHERE of an EXISTS"
            )
        aliases, self.aliases = self.aliases, {}  # In SUM([Net Loss]) AS [Net Loss], the inner name is the field.
        if arguments.data == "all_of_table":
            parts = [self.scope.table(name_of(arguments.children[0])).id]
        else:
            parts = [self.term(argument) for argument in arguments.children]
        self.aliases = aliases
        if name.lower() in tuple(Function):
            return functions.aggregate(Function(name.lower()), parts, is_distinct=bool(distinct))
        return functions.called(name.lower(), parts)

    def _case(self, subject: Node | None, whens: Node, otherwise: Node | None) -> Term:
        branches = [
            (self.test(when) if subject is None else self._compare(subject, Op.IN, when), self.term(then))
            for when, then in zip(whens.children[::2], whens.children[1::2], strict=True)
        ]
        return _first_of(branches, constant(None) if otherwise is None else self.term(otherwise))

    def test(self, node: Node) -> Test:
        parts = node.children
        match node.data:
            case "either":
                return Test.any(*map(self.test, parts))
            case "both":
                return Test.all(*map(self.test, parts))
            case "negate":
                return self.test(parts[0]).unless(True)
            case "compare":
                return self._compare(parts[0], _SIGNS[parts[1]], parts[2])
            case "is_null":
                return Test.that(self.term(parts[0]), Op.NULL).unless(parts[1])
            case "is_truth":
                term = self.term(parts[0])
                holds = self._typed(term, Op.IN, [parts[2].lower()])
                return Test.any(holds.unless(True), Test.that(term, Op.NULL)) if parts[1] else holds
            case "between":
                inside = self._compare(parts[0], Op.GE, parts[2]), self._compare(parts[0], Op.LE, parts[3])
                return Test.all(*inside).unless(parts[1])
            case "is_in":
                term = self._subject(parts[0])
                values = [value for part in parts[2:] for value in self._constants(part, term)]
                return self._with_values(term, Op.IN, values).unless(parts[1])
            case "like":
                return self._like(self._subject(parts[0]), self._text(parts[2])).unless(parts[1])
            case "exists":
                outer = self.correlated[id(node)]  # Empty where an outer join found no partner.
                return Test.all(Test.that(outer, Op.NOT_NULL), Test.that(outer, Op.IN, *self.answers[id(node)]))
            case "call" if parts[0].lower() == "contains":
                if len(parts[2].children) != 2:
                    raise Failure(
                        "bad_query", "CONTAINS takes a field and a text", "write CONTAINS([Description], 'x')"
                    )
                subject, text = parts[2].children
                return self._like(self._subject(subject), containing(self._text(text)))
        term = self.term(node)
        if term.kind is not Kind.BOOLEAN:
            raise Failure("bad_query", "a value stands where a condition should", "compare it with something")
        return Test.that(term, Op.IN, True)

    def _subject(self, node: Node) -> Term:
        """Comparisons ignore case anyway, and a bare column can be sent to OpenPages."""
        is_case_change = node.data == "call" and node.children[0].lower() in ("lower", "upper")
        term = self.term(node)
        return term.parts[0] if is_case_change else term

    def _values(self, node: Node) -> list[Value]:
        return (
            self.answers[id(node)] if node.data == "subquery" else parameter_values(self.parameters, node.children[0])
        )

    def _operand(self, node: Node, other: Term | None) -> Term:
        """What is written like a name may be a value: "High" in double quotes, or [High] beside a list."""
        if node.data != "column" or len(node.children) != 1:
            return self.term(node)
        (token,) = node.children
        name, is_quoted = name_of(token), token.startswith('"')
        has_choices = other is not None and other.field is not None and other.field.is_enum
        if not any(table.type.fields_like(name) for table in self.scope.tables):
            return constant(name) if is_quoted or has_choices else self.term(node)
        if is_quoted and other is not None and other.kind.is_text and not other.is_constant:
            raise ambiguous(name, [f"[{name}] for the field", f"'{name}' for the text"])
        return self.term(node)

    def _constants(self, node: Node, other: Term | None) -> list[Value]:
        if node.data in ("parameter", "subquery"):
            return self._values(node)
        term = self._operand(node, other)
        if not term.is_constant:
            raise Failure("bad_query", "IN and LIKE take values, not fields", "put text in single quotes")
        return [term.of({})]

    def _text(self, node: Node) -> str:
        values = self._constants(node, None)
        if len(values) != 1 or values[0] is None:
            raise Failure("bad_query", "a pattern must be one text", "write LIKE '%word%'")
        return str(values[0])

    def _compare(self, left: Node, op: Op, right: Node) -> Test:
        one = self._subject(left)
        other = self._operand(right, one)
        if one.is_constant and not other.is_constant:
            one, op, other = other, _MIRRORED.get(op, op), one
        if not other.is_constant:
            return _between_terms(one, op, other)
        if other.of({}) is None and not {left.data, right.data} & {"nothing", "parameter"}:
            return Test.unknown()  # Only a NULL that was given stands for IS NULL, and not a subquery that found none.
        if op is Op.NOT_IN:
            return self._with_values(one, Op.IN, [other.of({})]).unless(True)
        return self._with_values(one, op, [other.of({})])

    def _with_values(self, term: Term, op: Op, values: Sequence[Value]) -> Test:
        filled = [value for value in values if value is not None and value != ""]
        if op is Op.IN and len(filled) < len(values):
            return Test.any(Test.that(term, Op.NULL), *([self._with_values(term, op, filled)] if filled else []))
        if not values:
            return Test.any()
        if op is not Op.IN and term.holds_choices:
            return self._rated(term, op, values[0])
        if term.field and term.field.is_enum:
            return _among(term, term.field, [choice for value in values for choice in self._choices(term.field, value)])
        if term.field and term.field.is_user_id:
            values = [self._user_id(term.field, value) for value in values]
        if term.kind is Kind.DATETIME and all(_WHOLE_DAY.fullmatch(str(value)) for value in values):
            term = functions.day_of(term)
        return self._typed(term, op, values)

    def _rated(self, term: Term, op: Op, value: Value) -> Test:
        place = rating_of(term)
        assert term.field
        (choice,) = self._choices(term.field, value)
        if choice not in term.field.ratings:
            listed = ", ".join(quoted(one.shown) for one in term.field.ratings)
            raise Failure("bad_filter", f"{quoted(choice.shown)} is no rating", f"compare with one of {listed}")
        return Test.that(place, op, term.field.ratings.index(choice))

    def _user_id(self, own: TypeField, value: Value) -> Value:
        if not isinstance(value, str):
            return value
        found = next((key for key, login in self.logins.items() if login.lower() == value.lower()), value)
        if not found.isdecimal():
            remedy = (
                "give a login name or user id" if self.logins else "give a user id: OpenPages does not list its users"
            )
            raise UnknownName("unknown_value", f"{own.name} has no user", value, self.logins.values(), remedy)
        return found

    def _typed(self, term: Term, op: Op, values: Sequence[Value]) -> Test:
        try:
            tree = bind(Condition(term.key, op, tuple(values)), {term.key: term.kind}, self.now)
        except Failure as failure:
            source = next((inner.field.name for inner in term.walk() if inner.field), "the expression")
            raise Failure(failure.code, failure.problem.replace(term.key, source), failure.remedy) from None
        return Test(tree, {term.key: term})

    def _choices(self, own: TypeField, value: Value) -> list[Choice]:
        choices = own.choices_in(value) if own.is_multi else [own.choice(value)]
        self.scope.mappings[f"'{value}'", "enum_value"] = f"'{SEPARATOR.join(choice.name for choice in choices)}'"
        return choices

    def _like(self, term: Term, pattern: str) -> Test:
        own, fits = term.field, matcher(pattern)
        if own and own.is_enum:
            return _among(term, own, [one for one in own.choices if any(map(fits, (one.name, *one.labels)))])
        if own and own.is_user_id and self.logins:
            ids = (int(key) for key, login in self.logins.items() if key.isdecimal() and fits(login))
            return Test.that(term, Op.IN, *ids)
        return self._typed(term, Op.LIKE, [pattern])


def _among(term: Term, own: TypeField, choices: Sequence[Choice]) -> Test:
    if not own.is_multi:
        return Test.that(term, Op.IN, *(choice.shown for choice in choices))
    names = {choice.name for choice in choices}
    holds = computed(str(sorted(names)), Kind.BOOLEAN, lambda value: not names.isdisjoint(own.names_in(value)), term)
    holds.members = tuple(sorted(names))
    return Test.that(holds, Op.IN, True)


def _between_terms(one: Term, op: Op, other: Term) -> Test:
    if one.kind is not other.kind and one.kind in TIMES and other.kind in TIMES:
        one, other = functions.day_of(one), functions.day_of(other)
    kinds = {
        Kind.DECIMAL if term.kind in NUMBERS else Kind.TEXT if term.kind.is_text else term.kind for term in (one, other)
    }
    is_rated = op in _MIRRORED and (one.holds_choices or other.holds_choices)
    scales = [[choice.name for choice in term.field.ratings] if term.field else [] for term in (one, other)]
    if len(kinds) > 1 or (is_rated and (scales[0] != scales[1] or one.holds_choices != other.holds_choices)):
        raise Failure("bad_filter", "two fields of different types are compared", "compare a field with a value")
    if is_rated:
        one, other = rating_of(one), rating_of(other)

    def work(left: Value, right: Value) -> Value:
        ranks = comparable(one.kind, left), comparable(other.kind, right)
        return None if None in ranks else bool(_RELATIONS[op](*ranks))

    return Test.that(computed(op, Kind.BOOLEAN, work, one, other), Op.IN, True)


def _first_of(branches: Sequence[tuple[Test, Term]], otherwise: Term) -> Term:
    def compute(row: Row) -> Value:
        return next((then for when, then in branches if when.holds(row)), otherwise).of(row)

    results = [*(then for _, then in branches), otherwise]
    tested = (term for when, _ in branches for term in when.terms.values())
    key = key_for([when.tree for when, _ in branches], [result.key for result in results])
    return Term(key, functions.common_kind(results), compute, (*tested, *results))
