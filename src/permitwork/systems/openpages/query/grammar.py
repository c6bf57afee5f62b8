"""Parses a statement: what OpenPages takes, and the SQL that agents write besides. Names stay unresolved."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from permitwork.core.errors import Failure, quoted
from permitwork.core.settings import Settings

_GRAMMAR = r"""
statement: query ";"*
condition: expr
query: select (union select)* [order] [window]
union: "union"i [ALL]
select: "select"i [DISTINCT] [top] items "from"i table joins ["where"i expr] [groups] ["having"i expr]
top: "top"i count | "top"i "(" count ")"
items: item ("," item)*
item: expr [alias] | "*" -> star | name "." "*" -> star
?alias: "as"i name | "as"i STRING | name
table: name [alias]
joins: join*
join: [JOIN_KIND] "join"i table ["on"i expr]
groups: "group"i "by"i expr ("," expr)*
order: "order"i "by"i sort ("," sort)*
sort: expr [ASC | DESC] [NULLS]
window: limit [skip] | skip [limit] | "limit"i count "," count -> skip_and_limit
limit: "limit"i count | _FETCH count _ONLY
skip: "offset"i count _ROWS?
?count: NUMBER | PARAMETER

?expr: either
?either: both ("or"i both)*
?both: opposite ("and"i opposite)*
?opposite: test | "not"i opposite -> negate
?test: sum
     | sum COMPARE sum                          -> compare
     | sum "is"i [NOT] "null"i                  -> is_null
     | sum "is"i [NOT] TRUTH                    -> is_truth
     | sum [NOT] "in"i "(" expr ("," expr)* ")" -> is_in
     | sum [NOT] "in"i (parameter | subquery)   -> is_in
     | sum [NOT] ("like"i | "ilike"i) sum       -> like
     | sum [NOT] "between"i sum "and"i sum      -> between
     | "exists"i "(" query ")"                  -> exists
?sum: product | sum (PLUS | MINUS | JOINED) product -> arithmetic
?product: atom | product (TIMES | OVER) atom -> arithmetic
?atom: column | parameter | subquery | "(" expr ")"
     | STRING -> text | NUMBER -> number | MINUS NUMBER -> number | TRUTH -> truth | "null"i -> nothing
     | TODAY -> today | NOW -> now | INTERVAL -> interval | _DATED STRING -> text
     | WORD "(" [DISTINCT] arguments ")" -> call
     | "extract"i "(" WORD "from"i expr ")" -> extract
     | "case"i [expr] whens ["else"i expr] "end"i -> case
arguments: "*" | name "." "*" -> all_of_table | (expr ("," expr)*)?
whens: ("when"i expr "then"i expr)+
column: name | name "." name
parameter: PARAMETER
subquery: "(" query ")"
?name: BRACKETED | QUOTED | WORD

ALL: "all"i
ASC: "asc"i
DESC: "desc"i
DISTINCT: "distinct"i
NOT: "not"i
PLUS: "+"
MINUS: "-"
TIMES: "*"
OVER: "/"
JOINED: "||"
COMPARE: "<=" | ">=" | "!=" | "<>" | "==" | "=" | "<" | ">"
JOIN_KIND.2: /((left|right|full)(\s+outer)?|inner|outer|cross)(?=\s+join\b)/i
NULLS.2: /nulls\s+(first|last)\b/i
TRUTH.2: /(true|false)\b/i
TODAY.2: /(current[_ ]date|curdate|today)\b(\s*\(\s*\))?/i
NOW.2: /(current[_ ]timestamp|getdate|sysdate|now)\b(\s*\(\s*\))?/i
INTERVAL.2: /(interval\s+'?)?\d{1,5}'?\s*(day|week|month|year)s?\b('(?!'))?|\d{1,5}[dw]\b/i
_DATED.2: /(date|timestamp)(?=\s*')/i
_FETCH.2: /fetch\s+(first|next)\b/i
_ONLY.3: /rows?\s+only\b/i
_ROWS.2: /rows?\b/i
BRACKETED: /\[[^\]]+\]/
QUOTED: /"[^"]*"|`[^`]+`/
STRING: /'(?:[^']++|'')*+'/
NUMBER: /[0-9]{1,19}(\.[0-9]{1,19})?|\.[0-9]{1,19}/
PARAMETER: /[:@]\w+/
WORD: /[^\W\d]\w*/i
%ignore /\s+|--[^\n]*|\/\*(.|\n)*?\*\//
"""

_EXAMPLE = "write it like SELECT [Name] FROM [Issue] WHERE [Status] = 'Open', or read openpages://docs/query_syntax"
_ABSENT = {
    r"^\s*(insert|update|delete|merge|drop|alter|create)\b": "a query only reads: stage changes in its working set",
    r"^\s*with\b|\b(from|join)\s*\(": "there is no WITH or subquery in FROM: use IN (SELECT ...) or EXISTS in WHERE",
    r"\bover\s*\(": "there are no window functions: use GROUP BY",
}
_MOST_SELECTS = 10
_LEVELS_OF_A_STATEMENT = 6


class Node(Tree[Any]):
    children: list[Any]  # Nodes, tokens and, for what is left out, None.


class Source(NamedTuple):
    name: str
    alias: str | None
    how: str = ""  # The words before JOIN.
    on: Node | None = None


@dataclass
class Select:
    items: list[Node]
    sources: list[Source]
    where: Node | None = None
    groups: list[Node] = field(default_factory=list)
    having: Node | None = None
    distinct: bool = False
    is_correlated: bool = False  # Its first source stands for a table of the enclosing query.


@dataclass
class Query:
    selects: list[Select]
    keeps_repeats: list[bool] = field(default_factory=list)  # For each UNION, whether it is UNION ALL.
    order: list[Node] = field(default_factory=list)
    limit: Token | None = None
    skip: Token | None = None


def parse_statement(text: str, settings: Settings) -> Query:
    return query_of(_parsed(text, "statement", settings))


def parse_condition(text: str, settings: Settings) -> Node:
    return _parsed(text, "condition", settings)


def name_of(token: Token) -> str:
    """What a name or a literal says, without its brackets or quotes."""
    if token.type == "WORD":
        return str(token)
    return token[1:-1].replace("''", "'") if token.type == "STRING" else token[1:-1]


def conjuncts(node: Node | None) -> list[Node]:
    if node is not None and node.data == "both":
        return [inner for part in node.children for inner in conjuncts(part)]
    return [] if node is None else [node]


def joined_by_and(parts: list[Node]) -> Node:
    return Node("both", [*parts])


def query_of(node: Node) -> Query:
    *parts, order, window = node.children
    query = Query([_select(part) for part in parts[::2]], [bool(union.children[0]) for union in parts[1::2]])
    query.order = order.children if order else []
    if window and window.data == "skip_and_limit":
        query.skip, query.limit = window.children
    elif window:
        for part in filter(None, window.children):
            setattr(query, part.data, part.children[0])
    for top in filter(None, (select.children[1] for select in parts[::2])):
        if query.limit or len(parts) > 1:
            raise Failure("bad_query", "TOP cannot go with LIMIT or UNION", "put one LIMIT at the end")
        query.limit = top.children[0]
    return query


def _select(node: Node) -> Select:
    distinct, _, items, table, joins, where, groups, having = node.children
    sources = [
        _source(table),
        *(_source(table, how or "", on) for how, table, on in (j.children for j in joins.children)),
    ]
    return Select(items.children, sources, where, groups.children if groups else [], having, bool(distinct))


def _source(table: Node, how: str = "", on: Node | None = None) -> Source:
    name, alias = table.children
    return Source(name_of(name), alias and name_of(alias), how.lower(), on)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["statement", "condition"], propagate_positions=True, tree_class=Node)


def _parsed(text: str, start: str, settings: Settings) -> Node:
    if len(text) > settings.max_filter_chars:
        problem = f"the query has {len(text):,} characters and the limit is {settings.max_filter_chars:,}"
        raise Failure("filter_too_large", problem, "split it, or raise MCP_MAX_FILTER_CHARS")
    try:
        tree: Node = _parser().parse(text, start).children[0]  # type: ignore[assignment]
    except UnexpectedInput as error:
        raise _unreadable(text, error) from None
    level, depth, selects = [tree], 0, 0
    while level:
        depth, selects = depth + 1, selects + sum(node.data == "select" for node in level)
        if depth > settings.max_filter_depth + _LEVELS_OF_A_STATEMENT or selects > _MOST_SELECTS:
            problem = f"a query may nest {settings.max_filter_depth} levels deep and hold {_MOST_SELECTS} SELECTs"
            raise Failure("filter_too_large", problem, "flatten it or split it")
        level = [child for node in level for child in node.children if isinstance(child, Node)]
    return tree


def _unreadable(text: str, error: UnexpectedInput) -> Failure:
    at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    start = error.pos_in_stream or 0
    place = "ends too soon" if at_end else f"cannot be read at character {start + 1}, {quoted(text[start:], 30)}"
    remedy = next((why for pattern, why in _ABSENT.items() if re.search(pattern, text, re.I)), _EXAMPLE)
    if "\\'" in text:
        remedy = "write an apostrophe in text as '', or pass the text in parameters"
    return Failure("bad_query", f"the query {place}", remedy)
