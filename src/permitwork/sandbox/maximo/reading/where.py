"""Compiles `oslc.where` to SQL. The grammar has `and`, comparisons and lists, and nothing else."""

import math
import re
from dataclasses import dataclass
from datetime import datetime

from .. import errors
from ..call import Call
from ..dictionary.model import DATE_TYPES, NUMBER_TYPES, Attribute, BusinessObject, Relation
from ..storage.values import parse_instant, sql_literal, stored_instant
from .matching import text_condition

NAME = re.compile(r"\s*(?:spi:)?([A-Za-z_][\w.]*)")
OPERATOR = re.compile(r"\s*(!=|<=|>=|=|<|>)|\s+(in)\s*\[")
BARE_VALUE = re.compile(r"\s*(true|false|[+-]?\d+(?:\.\d+)?)(?![\w.])")
ESCAPED_TEXT = re.compile(r'\s*"((?:[^"\\]|\\.)*)"', re.DOTALL)
PLAIN_TEXT = re.compile(r'\s*"([^"]*)"')
AND = re.compile(r"\s+and\s+")
COMMA, END_LIST, OPEN, CLOSE = (re.compile(rf"\s*{re.escape(mark)}") for mark in ",]{}")


@dataclass(frozen=True)
class Value:
    text: str
    quoted: bool


def compile_where(call: Call, business_object: BusinessObject, clause: str, *, any_of: bool = False) -> str:
    """An SQL condition on the table aliased `t0`."""
    if not clause.strip():
        return "1"
    parser = _Parser(call, clause, " or " if any_of else " and ")
    condition = parser.terms(business_object, 0)
    if clause[parser.position :].strip():
        raise parser.failure()
    return condition


def persistent_attribute(business_object: BusinessObject, name: str) -> Attribute:
    attribute = business_object.attributes.get(name.removeprefix("spi:").lower())
    if attribute is None or not attribute.persistent:
        raise errors.unknown_property(name)
    return attribute


class _Parser:
    def __init__(self, call: Call, clause: str, joiner: str) -> None:
        self.call = call
        self.clause = clause
        self.joiner = joiner
        self.position = 0

    def failure(self) -> errors.MaximoError:
        return errors.not_parsed(self.clause[self.position :].strip() or self.clause)

    def accept(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.clause, self.position)
        if match:
            self.position = match.end()
        return match

    def expect(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = self.accept(pattern)
        if match is None:
            raise self.failure()
        return match

    def terms(self, business_object: BusinessObject, depth: int) -> str:
        conditions = [self.term(business_object, self.expect(NAME)[1].split("."), depth)]
        while self.accept(AND):
            conditions.append(self.term(business_object, self.expect(NAME)[1].split("."), depth))
        return f"({self.joiner.join(conditions)})"

    def term(self, business_object: BusinessObject, path: list[str], depth: int) -> str:
        name, *rest = path
        if not rest and not self.accept(OPEN):
            return self.comparison(business_object, name)
        relation = _relation(business_object, name)
        child = self.call.dictionary.objects[relation.child]
        if rest:
            inner = self.term(child, rest, depth + 1)
        else:
            inner = self.terms(child, depth + 1)
            self.expect(CLOSE)
        return f"exists (select 1 from {child.name} t{depth + 1} where {relation.correlated(f't{depth}')} and {inner})"

    def comparison(self, business_object: BusinessObject, name: str) -> str:
        match = self.expect(OPERATOR)
        operator = match[1] or "in"
        given = [self.value()]
        if operator == "in":
            while self.accept(COMMA):
                given.append(self.value())
            self.expect(END_LIST)
        attribute = persistent_attribute(business_object, name)
        column = f'"{attribute.name}"'
        if given == [Value("*", True)] and operator in ("=", "!="):
            return f"{column} is not null" if operator == "=" else f"{column} is null"
        if operator not in ("=", "!=", "in"):
            return f"{column} {operator} {self.literal(attribute, given[0])}"
        condition = self.equality(attribute, operator, given)
        if operator != "!=":
            return condition
        nulls = "is null or" if self.call.switches.not_equal_keeps_nulls else "is not null and"
        return f"({column} {nulls} not {condition})"

    def equality(self, attribute: Attribute, operator: str, given: list[Value]) -> str:
        if attribute.maxtype in NUMBER_TYPES | DATE_TYPES | {"YORN"}:
            return f'("{attribute.name}" in ({", ".join(self.literal(attribute, value) for value in given)}))'
        texts = [value.text for value in given]
        if operator == "!=" and texts[0].startswith("[") and texts[0].endswith("]"):
            texts = texts[0][1:-1].split(",")
        return text_condition(self.call.switches, attribute, texts)

    def value(self) -> Value:
        if bare := self.accept(BARE_VALUE):
            return Value(bare[1], quoted=False)
        if self.call.switches.backslash_escapes:
            return Value(re.sub(r"\\(.)", r"\1", self.expect(ESCAPED_TEXT)[1], flags=re.DOTALL), quoted=True)
        return Value(self.expect(PLAIN_TEXT)[1], quoted=True)

    def literal(self, attribute: Attribute, value: Value) -> str:
        try:
            return sql_literal(self.typed(attribute, value))
        except (ValueError, KeyError, OverflowError) as error:
            raise errors.not_parsed(f"{attribute.name} {value.text}") from error

    def typed(self, attribute: Attribute, value: Value) -> str | float:
        if attribute.maxtype == "YORN":
            if value.quoted:
                raise ValueError("booleans are bare")
            return {"true": 1, "1": 1, "false": 0, "0": 0}[value.text]
        if attribute.maxtype in NUMBER_TYPES:
            if not math.isfinite(number := float(value.text)):
                raise ValueError("not finite")
            return number
        if attribute.maxtype in DATE_TYPES:
            # Python would read the space left by an unencoded `+` as a separator.
            if not value.quoted or " " in value.text:
                raise ValueError("not a date")
            if self.call.switches.date_offsets_refused and datetime.fromisoformat(value.text).tzinfo:
                raise ValueError("has an offset")
            return stored_instant(parse_instant(value.text))
        return value.text.upper() if attribute.maxtype == "UPPER" else value.text


def _relation(business_object: BusinessObject, name: str) -> Relation:
    relation = business_object.relations.get(name.upper())
    if relation is None:
        raise errors.no_relationship(name, business_object.name)
    return relation
