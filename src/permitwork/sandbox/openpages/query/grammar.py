"""The grammar of a statement. It covers every form that some source reports; switches refuse the disputed ones."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from lark import Lark, LarkError, Token, Tree

from ..errors import bad_query
from ..switches import Switches

Node = Tree[Any]

GRAMMAR = r"""
start: selects [order] [limit]
selects: select (UNION select)*
select: items "FROM"i table joins [where] [group]
items: "SELECT"i _item ("," _item)*
_item: column | count | star
star: [NAME "."] STAR
count: "COUNT"i "(" (column | "*") ")"
column: NAME | NAME "." NAME
table: NAME [alias]
alias: "AS"i NAME
joins: join*
join: [outer] "JOIN"i table "ON"i RELATION "(" NAME ["," NUMBER] ")"
outer: LEFT? "OUTER"i
where: "WHERE"i either
group: "GROUP"i "BY"i column ("," column)*
order: "ORDER"i "BY"i key ("," key)*
key: (column | count) [DIRECTION]
limit: "LIMIT"i NUMBER

?either: both ("OR"i both)*
?both: term ("AND"i term)*
?term: "NOT"i term -> negation
     | "(" either ")" -> parentheses
     | column OPERATOR _value -> comparison
     | column [NOT] "LIKE"i STRING -> like
     | column [NOT] "IN"i "(" _value ("," _value)* ")" -> among
     | column [NOT] "BETWEEN"i _value "AND"i _value -> between
     | column "IS"i [NOT] "NULL"i -> empty
     | "CONTAINS"i "(" column "," STRING ")" -> contains
_value: STRING | NUMBER | BOOLEAN | date
date: "DATE"i STRING

UNION: "UNION"i
LEFT: "LEFT"i
NOT: "NOT"i
STAR: "*" | "[*]"
NAME: /\[(?!\*\])[^\[\]]+\]/
RELATION: "PARENT"i | "CHILD"i | "ANCESTOR"i | "DESCENDANT"i
DIRECTION: "ASC"i | "DESC"i
BOOLEAN: "TRUE"i | "FALSE"i
OPERATOR: "<>" | "!=" | "<=" | ">=" | "=" | "<" | ">"
NUMBER: /-?[0-9]{1,18}(\.[0-9]+)?/
%ignore /[ \t\r\n]+/
"""
DOUBLED_STRING = r"STRING: /'(?:[^']|'')*'/"
ESCAPED_STRING = r"STRING: /'(?:[^'\\]|\\[\s\S])*'/"
COMMENTS = r"%ignore /--[^\n]*|\/\*[\s\S]*?\*\//"

DISPUTED: dict[str, Callable[[Switches], bool]] = {
    "parentheses": lambda switches: switches.parentheses,
    "alias": lambda switches: switches.table_aliases,
    "star": lambda switches: switches.select_star,
    "UNION": lambda switches: switches.union,
    "DESCENDANT": lambda switches: switches.descendant_joins,
    "contains": lambda switches: switches.text_index,
    **dict.fromkeys(("LEFT", "!=", "between", "date"), lambda switches: switches.sql_spellings),
}


@cache
def _parser(doubled_apostrophes: bool, comments: bool) -> Lark:
    parts = [GRAMMAR, DOUBLED_STRING if doubled_apostrophes else ESCAPED_STRING, COMMENTS if comments else ""]
    return Lark("\n".join(parts), parser="lalr")


def parse(statement: str, switches: Switches) -> Node:
    try:
        tree = _parser(switches.doubled_apostrophes, switches.sql_spellings).parse(statement)
    except LarkError as error:
        raise bad_query() from error
    for node in tree.iter_subtrees():
        forms = [str(node.data), *(child.upper() for child in node.children if isinstance(child, Token))]
        if any(form in DISPUTED and not DISPUTED[form](switches) for form in forms):
            raise bad_query()
    return tree


def name_of(token: str) -> str:
    return token[1:-1]


def text_of(token: str, switches: Switches) -> str:
    if switches.doubled_apostrophes:
        return token[1:-1].replace("''", "'")
    return re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL)
