"""Respells a statement so that the parser, which knows no Db2, can show its structure. The result is never run."""

import re

from permitwork.systems.maximo.sql import words
from permitwork.systems.maximo.sql.tokens import Kind, Tokens
from permitwork.systems.maximo.sql.vocabulary import is_call

KNOWN_FUNCTION = "known$function"  # No statement can hold this name.

_OWN_GRAMMAR = frozenset(("cast", "try_cast", "extract", "trim", "substring", "position"))
_REGISTERS = frozenset(("date", "time", "timestamp", "timezone", "user", "schema", "server"))
_UNIT = re.compile(r"(year|month|day|hour|minute|second|microsecond)s?")
_TOP = re.compile(r"\btop \( (\d+) \)", re.IGNORECASE)
_HARMLESS_ENDING = re.compile(
    r" (with (ur|cs)|for (read|fetch) only|optimize for \d+ rows?|option \( (recompile|max(dop|recursion) \d+) \))$",
    re.IGNORECASE,
)


def outline(tokens: Tokens) -> str:
    text = " ".join(filter(None, (_respelt(tokens, position) for position in range(len(tokens)))))
    text = _TOP.sub(r"top \1", text.replace("( + )", ""))
    for _ in range(3):
        text = _HARMLESS_ENDING.sub("", text)
    return text


def _respelt(tokens: Tokens, position: int) -> str:
    token, before, after = tokens[position], tokens.at(position - 1), tokens.at(position + 1)
    if token.kind is Kind.TEXT:
        return "'text'"
    if token.kind is Kind.QUOTED:
        return f'"{token.name}"'
    if token.word == "current" and after.word in _REGISTERS:
        return ""
    if before.word == "current" and token.word in _REGISTERS:
        return "current_date"
    if token.word == "concat" and after.word != "(":
        return "||"
    if token.word in words.FUNCTIONS and is_call(tokens, position):
        return token.text if token.word in _OWN_GRAMMAR or before.word == "as" else KNOWN_FUNCTION
    return "" if _UNIT.fullmatch(token.word) and _ends_an_amount(tokens, position - 1) else token.text


def _ends_an_amount(tokens: Tokens, position: int) -> bool:
    """As 30 does in `current date - 30 days`. A table's name never does, so no table loses its alias."""
    if tokens.at(position).kind is Kind.NUMBER:
        return tokens.at(position - 1).word != "top"
    if tokens.at(position).word == ")":
        position = _opening(tokens, position)
        position -= bool(tokens.at(position - 1).name)
    elif not tokens.at(position).name:
        return False
    while tokens.at(position - 1).word == ".":
        position -= 2
    return tokens.at(position - 1).word in ("+", "-")


def _opening(tokens: Tokens, closing: int) -> int:
    depth = 0
    for position in range(closing, 0, -1):
        depth += (tokens[position].word == ")") - (tokens[position].word == "(")
        if depth == 0:
            return position
    return 0
