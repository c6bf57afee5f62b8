"""A WHERE clause as SQL, with what each data type refuses."""

import re
from datetime import UTC
from typing import Any

from lark import Token

from ..errors import OpenPagesError, bad_query
from ..schema.model import ENUMS, LONG_TEXT, TEXT, Field, Kind
from ..storage import dates
from .grammar import Node, text_of
from .scope import Column, Scope, Table

NUMBERS = {Kind.ID, Kind.INTEGER, Kind.FLOAT, Kind.CURRENCY}
EQUALITIES = {"=": False, "<>": True, "!=": True}
"""Whether each one negates."""

DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
COMPACT_INSTANT = re.compile(r"\d{8}T\d{6}Z", re.ASCII)
ISO_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)


class Conditions:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.context = scope.context
        self.switches = scope.context.call.switches

    def sql(self, node: Node) -> str:
        parts: list[Any] = node.children
        match node.data:
            case "either":
                return " or ".join(self.sql(part) for part in parts)
            case "both":
                return " and ".join(self.sql(part) for part in parts)
            case "parentheses":
                return f"({self.sql(parts[0])})"
            case "negation":
                return f"not {self.sql(parts[0])}"
        return f"({self._predicate(node.data, self.scope.column(parts[0]), parts[1:])})"

    def scopes(self, node: Node, table: Table) -> bool:
        """Whether the condition holds only for listed ids of the table."""
        parts: list[Any] = node.children
        if node.data in ("both", "parentheses"):
            return any(self.scopes(part, table) for part in parts)
        if node.data == "either":
            return all(self.scopes(part, table) for part in parts)
        lists_values = (node.data == "comparison" and parts[1] == "=") or (node.data == "among" and not parts[1])
        if not lists_values or self.scope.column(parts[0]).sql != table.id_sql:
            return False
        return self.switches.quoted_id_scopes_ancestor or all(value.type == "NUMBER" for value in parts[2:])

    def _predicate(self, form: str, column: Column, parts: list[Any]) -> str:
        if form == "comparison":
            return self._comparison(column, *parts)
        if form == "contains":
            return self._contains(column, parts[0])
        negated, *values = parts
        match form:
            case "empty":
                test = f"{column.sql} is null"
            case "like":
                test = self._like(column, values[0])
            case "among":
                test = self._among(column, values)
            case _:
                test = f"{self._comparison(column, '>=', values[0])} and {self._comparison(column, '<=', values[1])}"
        return f"not ({test})" if negated else test

    def _comparison(self, column: Column, operator: str, value: Token | Node) -> str:
        kind = column.field.kind
        if kind in {*ENUMS, Kind.BOOLEAN} and operator not in EQUALITIES:
            raise bad_query()
        if kind is Kind.MULTI_ENUM:
            if not self.switches.multi_enum_equals:
                raise bad_query()
            return f"{'not' if EQUALITIES[operator] else ''} ({self._among(column, [value])})"
        return f"{self._folded(column, column.sql)} {operator} {self._literal(column, value)}"

    def _among(self, column: Column, values: list[Token | Node]) -> str:
        if column.field.kind in LONG_TEXT:
            raise bad_query()
        listed = ", ".join(self._literal(column, value) for value in values)
        if column.field.kind is Kind.MULTI_ENUM:
            # With no members this is null, so an empty field matches neither IN nor NOT IN.
            return f"(select max(value in ({listed})) from json_each({column.sql}))"
        return f"{self._folded(column, column.sql)} in ({listed})"

    def _like(self, column: Column, pattern: Token) -> str:
        """SQLite's LIKE ignores case and its GLOB does not."""
        if column.field.kind not in TEXT:
            raise bad_query()
        as_glob = {
            "%": "*",
            "_": "?" if self.switches.underscore_is_wildcard else "_",
            "*": "[*]",
            "?": "[?]",
            "[": "[[]",
        }
        glob = self.context.bind(text_of(pattern, self.switches).translate(str.maketrans(as_glob)))
        return f"{self._folded(column, column.sql)} glob {self._folded(column, glob)}"

    def _contains(self, column: Column, word: Token) -> str:
        if column.field.kind not in TEXT:
            raise bad_query()
        return f"instr(unicode_upper({column.sql}), {self.context.bind(text_of(word, self.switches).upper())}) > 0"

    def _folded(self, column: Column, sql: str) -> str:
        return f"unicode_upper({sql})" if self.context.case_insensitive and column.field.kind in TEXT else sql

    def _literal(self, column: Column, value: Token | Node) -> str:
        return self._folded(column, self.context.bind(self._stored(column.field, value)))

    def _stored(self, field: Field, value: Token | Node) -> Any:
        if not isinstance(value, Token):
            if field.kind is not Kind.DATE:
                raise bad_query()
            return self._instant(text_of(str(value.children[0]), self.switches))
        if field.kind in ENUMS and value.type != "BOOLEAN":
            return self._choice_name(field, value)
        if field.kind in NUMBERS and value.type == "NUMBER":
            return float(value) if "." in value else int(value)
        if field.kind is Kind.BOOLEAN and value.type == "BOOLEAN":
            return value.upper() == "TRUE"
        if value.type == "STRING":
            text = text_of(value, self.switches)
            if field.kind in TEXT or (field.kind is Kind.ID and text.isdecimal()):
                return text
            if field.kind is Kind.DATE:
                return self._instant(text)
        raise bad_query()

    def _choice_name(self, field: Field, value: Token) -> str:
        is_name = value.type == "STRING"
        choice = field.choice(text_of(value, self.switches)) if is_name else field.choice_with_id(value)
        if choice is None and self.switches.unknown_choice_is_error:
            raise OpenPagesError(f"The value {value} is not valid for the field [{field.name}].")
        return choice.name if choice else ""

    def _instant(self, text: str) -> str:
        is_iso = self.switches.iso_timestamps_in_queries and ISO_INSTANT.fullmatch(text)
        if not (is_iso or DAY.fullmatch(text) or COMPACT_INSTANT.fullmatch(text)):
            raise bad_query()
        zone = UTC if self.switches.query_dates_in_utc else dates.SERVER_ZONE
        try:
            return dates.read(text, zone)
        except ValueError as error:
            raise bad_query() from error
