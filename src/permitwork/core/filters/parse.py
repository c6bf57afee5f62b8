"""Turns a filter, as text or as a list of conditions, into a tree. Values stay text until they are bound."""

import json
import re
from datetime import UTC
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from permitwork.core.errors import Failure, quoted
from permitwork.core.filters.patterns import containing, escaped
from permitwork.core.filters.tree import EVERYTHING, Condition, Filter, Op, all_of, any_of, negated
from permitwork.core.records.values import Kind, Value, parse
from permitwork.core.settings import Settings

if TYPE_CHECKING:
    from lark import Lark, Token

_GRAMMAR = r"""
?start: either
?either: both ("or"i both)*
?both: term ("and"i term)*
?term: "not"i term                              -> opposite
     | "(" either ")"                           -> group
     | NAME COMPARE value                       -> compare
     | NAME "is"i [NOT] "null"i                 -> is_null
     | NAME [NOT] "in"i values                  -> is_in
     | NAME [NOT] ("like"i | "ilike"i) text     -> like
     | NAME [NOT] "contains"i value             -> contains
     | NAME [NOT] "between"i value "and"i value -> between
values: "(" value ("," value)* ")" | "[" value ("," value)* "]"
?value: text | BARE
?text: SINGLE | DOUBLE
NOT: "not"i
COMPARE: "<=" | ">=" | "!=" | "<>" | "==" | "=" | "<" | ">"
NAME: /[a-z_]\w*(\.[a-z_]\w*)*/i
SINGLE: /'(?:[^']++|'')*+'/
DOUBLE: /"(?:[^"\\]++|\\.)*+"/s
BARE: /(true|false|null)\b|(now|today)\b(\(\))?(\s*[+-]\s*\d+[a-z]+)?|[+-]?\.?\d[\w.:+-]*/i
%ignore /\s+/
"""

_EXAMPLE = (
    "write it like status = 'APPR' and (wopriority <= 2 or description like '%pump%'), with text in quotes; "
    "two fields cannot be compared"
)
_COMPARISONS = {"=": Op.IN, "==": Op.IN, "!=": Op.NOT_IN, "<>": Op.NOT_IN, "isnull": Op.NULL, "isnotnull": Op.NOT_NULL}
_COMPARISONS |= {op.value: op for op in Op}


def parse_filter(source: str | None, settings: Settings) -> Filter:
    if source is None or not source.strip():
        return EVERYTHING
    if len(source) > settings.max_filter_chars:
        problem = f"the filter has {len(source):,} characters and the limit is {settings.max_filter_chars:,}"
        raise Failure("filter_too_large", problem, "split it, or raise MCP_MAX_FILTER_CHARS")
    if source.lstrip().startswith("{"):
        return _from_conditions(source)

    from lark import UnexpectedInput

    try:
        parsed: _Parsed = _parser(settings.max_filter_depth).parse(source)  # type: ignore[assignment]
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
        start = error.pos_in_stream or 0
        place = "ends too soon" if at_end else f"cannot be read at character {start + 1}, {quoted(source[start:], 30)}"
        raise Failure("bad_filter", f"the filter {place}", _EXAMPLE) from None
    return parsed.tree


@cache
def _parser(max_depth: int) -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder(max_depth), maybe_placeholders=True)


class _Parsed(NamedTuple):
    tree: Filter
    depth: int = 0


class _Builder:
    """One method for each rule of the grammar."""

    def __init__(self, max_depth: int) -> None:
        self._max_depth = max_depth

    def either(self, parts: list[_Parsed]) -> _Parsed:
        return _Parsed(any_of(*(part.tree for part in parts)), max(part.depth for part in parts))

    def both(self, parts: list[_Parsed]) -> _Parsed:
        return _Parsed(all_of(*(part.tree for part in parts)), max(part.depth for part in parts))

    def group(self, parts: list[_Parsed]) -> _Parsed:
        tree, depth = parts[0]
        if depth >= self._max_depth:
            problem = f"the filter nests more than {self._max_depth} levels deep"
            raise Failure("filter_too_large", problem, "flatten it, or raise MCP_MAX_FILTER_DEPTH")
        return _Parsed(tree, depth + 1)

    def opposite(self, parts: list[_Parsed]) -> _Parsed:
        tree, depth = self.group(parts[-1:])
        return _Parsed(negated(tree), depth)

    def compare(self, parts: list["Token"]) -> _Parsed:
        name, sign, token = parts
        op, value = _COMPARISONS[sign], _literal(token)
        if op not in (Op.IN, Op.NOT_IN):
            return _Parsed(_condition(name, op, value))
        equal = _oslc_equal(name, str(value), op) if token.type == "DOUBLE" else _equal(name, value)
        return _maybe_not(equal, op is Op.NOT_IN)

    def is_null(self, parts: list["Token"]) -> _Parsed:
        return _maybe_not(_condition(parts[0], Op.NULL), parts[1])

    def values(self, tokens: list["Token"]) -> list[Value]:
        return [_literal(token) for token in tokens]

    def is_in(self, parts: list[Any]) -> _Parsed:
        name, negate, values = parts
        return _maybe_not(any_of(*(_equal(name, value) for value in values)), negate)

    def like(self, parts: list["Token"]) -> _Parsed:
        name, negate, token = parts
        return _maybe_not(_condition(name, Op.LIKE, _literal(token)), negate)

    def contains(self, parts: list["Token"]) -> _Parsed:
        name, negate, token = parts
        return _maybe_not(_condition(name, Op.LIKE, _containing(name, _literal(token))), negate)

    def between(self, parts: list["Token"]) -> _Parsed:
        name, negate, low, high = parts
        inside = all_of(_condition(name, Op.GE, _literal(low)), _condition(name, Op.LE, _literal(high)))
        return _maybe_not(inside, negate)


def _literal(token: "Token") -> Value:
    if token.type == "SINGLE":
        return token[1:-1].replace("''", "'")
    if token.type == "DOUBLE":
        return re.sub(r'\\(["\\])', r"\1", token[1:-1])
    return None if token.lower() == "null" else str(token)


def _condition(name: str, op: Op, *values: Value) -> Condition:
    return Condition(name.lower(), op, values)


def _containing(name: str, value: Value) -> str:
    if value is None:
        raise Failure("bad_filter", f"{quoted(str(name), 60)} cannot contain null", "give text, or use is null")
    return containing(str(value))


def _maybe_not(tree: Filter, negate: object) -> _Parsed:
    return _Parsed(negated(tree) if negate else tree)


def _equal(name: str, value: Value) -> Condition:
    return _condition(name, Op.NULL) if value in (None, "") else _condition(name, Op.IN, value)


def _oslc_equal(name: str, text: str, op: Op) -> Filter:
    """In double quotes, OSLC's habits hold: "*" is any value, `%` is a wildcard and != "[A,B]" is a list."""
    if text == "*":
        return _condition(name, Op.NOT_NULL)
    if text.startswith("%") or text.endswith("%"):
        return _condition(name, Op.LIKE, "%".join(map(escaped, text.split("%"))))
    if op is Op.NOT_IN and text.startswith("[") and text.endswith("]"):
        return any_of(*(_equal(name, item.strip()) for item in text[1:-1].split(",")))
    return _equal(name, text)


def _from_conditions(source: str) -> Filter:
    try:
        document = json.loads(source)
        entries, or_mode = document.pop("conditions"), document.pop("orMode", None)
        join = any_of if parse(Kind.BOOLEAN, or_mode, UTC) else all_of
        if document or not isinstance(entries, list):
            raise ValueError
        return join(*(_from_entry(**entry) for entry in entries)) if entries else EVERYTHING
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        remedy = f'send {{"conditions":[{{"field","op","value"}}]}} with op one of {", ".join(_COMPARISONS)}'
        raise Failure("bad_filter", "the filter is not a valid list of conditions", remedy) from None


def _from_entry(field: str, op: str = "=", value: Any = None) -> Filter:
    operator = _COMPARISONS[op.lower()]
    values = value if isinstance(value, list) else [value]
    if not values or any(isinstance(item, dict | list) for item in values):
        raise ValueError
    if operator in (Op.IN, Op.NOT_IN):
        if isinstance(value, str) and op.lower().endswith("in"):
            values = [item.strip() for item in value.split(",")]
        return _maybe_not(any_of(*(_equal(field, item) for item in values)), operator is Op.NOT_IN).tree
    if operator in (Op.NULL, Op.NOT_NULL):
        return _condition(field, operator)
    (single,) = values
    if operator in (Op.LIKE, Op.NOT_LIKE) and "%" not in str(single):
        single = _containing(field, single)
    return _condition(field, operator, single)
