"""The first check: every word of a statement, wherever it stands. It holds however a database parses them."""

import re

from permitwork.core.errors import nearest, quoted
from permitwork.systems.maximo.sql import words
from permitwork.systems.maximo.sql.tokens import Kind, Refused, Token, Tokens

_DEEPEST = 24
_LOCKING = (("for", "update"), ("for", "share"), ("with", "rr"), ("with", "rs"))
_SEQUENCE = (("next", "value"), ("previous", "value"))
USE_TOOLS = "to change records, stage the change with the working set tools"


def check_vocabulary(tokens: Tokens) -> None:
    if next((token.word for token in tokens if token.word != "("), "") not in ("select", "with"):
        raise Refused("only SELECT statements can be run", f"start with SELECT or WITH; {USE_TOOLS}")
    depth = 0
    for position, token in enumerate(tokens):
        depth += (token.word == "(") - (token.word == ")")
        if depth > _DEEPEST:
            raise Refused(f"parentheses nest more than {_DEEPEST} deep", "flatten the statement with WITH")
        _check_effect(tokens, position)
        _check_name(token, is_alias=tokens.at(position - 1).word == "as")
        if is_call(tokens, position) and not is_known_call(tokens, position):
            raise _unknown_function(tokens, position)


def _check_effect(tokens: Tokens, position: int) -> None:
    token, pair = tokens[position], tokens.words(position, 2)
    if token.word == ";":
        raise Refused("only one statement can be run", "send each SELECT by itself")
    if token.name in words.LOCK_WORDS or (position and pair in _LOCKING):
        raise Refused("the statement would take locks", "leave out FOR UPDATE, WITH RR, WITH RS and locking hints")
    if token.name in words.SEQUENCE_WORDS or pair in _SEQUENCE:
        raise Refused("the statement uses a sequence, which a rollback cannot undo", "select max() of the column")
    if token.word in words.STATEMENT_WORDS and pair != ("truncate", "("):
        problem = f"{token.word.upper()} can change data or start another statement"
        raise Refused(problem, f"if it is only a name, put it in double quotes; {USE_TOOLS}")


def _check_name(token: Token, *, is_alias: bool) -> None:
    name = token.name
    # SQL Server may match other letters to a name that is refused, and Db2 reads what is in brackets as code.
    is_plain = token.text.isascii() and not (token.text.startswith("[") and re.search(r"[^\w ]", name))
    if name and not is_plain and not is_alias:
        raise Refused(f"{quoted(name, 40)} has unusual characters", "use them only after AS, and sort by position")
    if words.is_credential(name) or any(table in name for table in words.SECRET_TABLES):
        problem = f"the statement touches credential data ({name[:60]})"
        raise Refused(problem, "leave that name out, also from conditions and aliases")


def is_call(tokens: Tokens, position: int) -> bool:
    """A name before a parenthesis, unless that holds Oracle's outer join or the names of a query's columns."""
    if not tokens[position].name or tokens.at(position + 1).word != "(" or tokens.words(position + 2, 2) == ("+", ")"):
        return False
    end = position + 1
    while tokens.at(end + 1).name and tokens.at(end + 2).word in (",", ")") and tokens[end].word != ")":
        end += 2
    before = tokens.words(position - 2, 2)
    follows_a_query = before[1] == ")" or before == (")", "as")
    precedes_a_query = before[1] != "." and tokens.words(end + 1, 2) == ("as", "(")
    only_names = tokens[end].word == ")"
    return not (only_names and (precedes_a_query or (follows_a_query and tokens[position].word not in words.FUNCTIONS)))


def is_known_call(tokens: Tokens, position: int) -> bool:
    word = tokens[position].word
    return tokens.at(position - 1).word != "." and (word in words.FUNCTIONS or word in words.SYNTAX_WORDS)


def _unknown_function(tokens: Tokens, position: int) -> Refused:
    token = tokens[position]
    if tokens.at(position - 1).word == "." or token.kind is Kind.QUOTED:
        remedy = "use built-in functions, unquoted and without a schema or package; write a hint as WITH (NOLOCK)"
    else:
        similar = nearest(token.name, words.FUNCTIONS)
        remedy = "use built-in functions" + (f", such as {', '.join(similar)}" if similar else "")
    return Refused(f"{quoted(token.name, 60)} is not a function known to be harmless", remedy)
