"""Splits a statement into tokens, accepting only what Db2, Oracle and SQL Server all split in the same places."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from permitwork.core.errors import Failure, quoted

LONGEST_STATEMENT = 20_000

_TOKEN = re.compile(
    r"""(?P<space>[ \t\r\n]+)
    |(?P<comment>--[^\r\n]*|/\*.*?\*/)
    |(?P<text>[nN]?'(?:[^'\x00]|'')*+')
    |(?P<quoted>"[^"'\\;\[\]\x00-\x1f\x7f]+"|\[[^"'\\;\[\]\x00-\x1f\x7f]+\])
    |(?P<word>(?![nN]?[qQ]')[A-Za-z]\w*+)
    |(?P<number>(?:\d++\.?+\d*+|\.\d++)(?:[eE][+-]?\d++)?+(?![\w.]))
    |(?P<sign><>|<=|>=|!=|\|\||(?!/\*)[(),.*/%+=<>;-])""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)


class Refused(Failure):
    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__("sql_refused", problem, remedy)


class Kind(StrEnum):
    TEXT = "text"
    QUOTED = "quoted"
    WORD = "word"
    NUMBER = "number"
    SIGN = "sign"


class Token(NamedTuple):
    kind: Kind
    text: str
    space_before: str = ""

    @property
    def word(self) -> str:
        """An unquoted word in lower case, or a sign. Otherwise empty."""
        return self.text.lower() if self.kind in (Kind.WORD, Kind.SIGN) else ""

    @property
    def name(self) -> str:
        """What it could name. SQL Server ignores case and trailing spaces even within quotes."""
        return {Kind.WORD: self.text, Kind.QUOTED: self.text[1:-1].strip()}.get(self.kind, "").lower()


_NOTHING = Token(Kind.SIGN, "")


class Tokens(list[Token]):
    def at(self, position: int) -> Token:
        return self[position] if 0 <= position < len(self) else _NOTHING

    def words(self, position: int, count: int) -> tuple[str, ...]:
        return tuple(self.at(position + offset).word for offset in range(count))


def split(sql: str) -> Tokens:
    """Comments are left out, and so are semicolons at either end."""
    if len(sql) > LONGEST_STATEMENT:
        raise Refused(f"the statement has {len(sql):,} characters", f"keep it within {LONGEST_STATEMENT:,}")
    tokens, position, space = Tokens(), 0, ""
    while position < len(sql):
        found = _TOKEN.match(sql, position)
        if found is None:
            remedy = "close quotes and comments, part numbers from words, and use no variables, parameters or links"
            raise Refused(f"the statement cannot be read at {quoted(sql[position:], 20)}", remedy)
        if found.lastgroup in ("space", "comment"):
            space = " "
        elif tokens or found[0] != ";":
            tokens.append(Token(Kind(str(found.lastgroup)), found[0], space))
            space = ""
        position = found.end()
    while tokens and tokens[-1].word == ";":
        tokens.pop()
    return tokens


def as_text(tokens: Iterable[Token]) -> str:
    return "".join(token.space_before + token.text for token in tokens).strip()
