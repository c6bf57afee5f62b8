"""How a text value in a where clause matches: exactly, by wildcard, or as a query by example."""

import re

from ..dictionary.model import Attribute
from ..storage.values import sql_literal
from ..switches import Switches

LEADING_OPERATOR = re.compile(r"(!=|<=|>=|=|<|>)(.*)", re.DOTALL)
ONLY_PERCENT = str.maketrans({"\\": "\\\\", "_": "\\_"})
BY_EXAMPLE = str.maketrans({"\\": "\\\\", "?": "_", "*": "%"})
NO_WILDCARDS = str.maketrans({"\\": "\\\\", "_": "\\_", "%": "\\%"})


def text_condition(switches: Switches, attribute: Attribute, texts: list[str]) -> str:
    """SQL that is true where the attribute matches any of the texts."""
    by_example = switches.query_by_example
    if by_example:
        texts = [part.strip() for text in texts for part in text.split(",")]
    if attribute.maxtype == "UPPER":
        texts = [text.upper() for text in texts]
    exact = []
    conditions = []
    for text in texts:
        leading = LEADING_OPERATOR.fullmatch(text) if by_example else None
        if leading and leading[1] != "=":
            conditions.append(f'"{attribute.name}" {leading[1]} {sql_literal(leading[2])}')
        elif leading:
            exact.append(leading[2])
        elif re.search(r"[%_?*]" if by_example else "%", text):
            conditions.append(_like(attribute, text.translate(BY_EXAMPLE if by_example else ONLY_PERCENT)))
        else:
            exact.append(text)
    if exact:
        conditions.append(_one_of(attribute, exact, switches.equals_ignores_case and attribute.maxtype != "UPPER"))
    return f"({' or '.join(conditions)})"


def contains(attribute: Attribute, text: str, *, whole: bool) -> str:
    pattern = text.translate(NO_WILDCARDS)
    return _like(attribute, pattern if whole else f"%{pattern}%")


def _folded(attribute: Attribute, texts: list[str]) -> str:
    """SQLite's own `upper` is much faster, but knows only ASCII."""
    function = "upper" if all(text.isascii() for text in texts) else "unicode_upper"
    return f'{function}(cast("{attribute.name}" as text))'


def _like(attribute: Attribute, pattern: str) -> str:
    return f"{_folded(attribute, [pattern])} like {sql_literal(pattern.upper())} escape '\\'"


def _one_of(attribute: Attribute, texts: list[str], ignore_case: bool) -> str:
    column = _folded(attribute, texts) if ignore_case else f'"{attribute.name}"'
    return f"{column} in ({', '.join(sql_literal(text.upper() if ignore_case else text) for text in texts)})"
