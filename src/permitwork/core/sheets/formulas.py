"""Keeps the text of a CSV cell from running as a formula, in a way that can be taken back."""

import re

# In some locales a spreadsheet starts a new cell at a semicolon or tab, even within quotes.
_CELL_START = r"(^|[;\t\r\n])([^\S\t\r\n]*+[\" ]*+)"
_FORMULA = r"(?='*+[=+\-@\uff1d\uff0b\uff0d\uff20])"
_UNGUARDED = re.compile(_CELL_START + _FORMULA)
_GUARDED = re.compile(_CELL_START + "'" + _FORMULA)


def inert(text: str) -> str:
    """With an apostrophe wherever a spreadsheet could see a formula begin."""
    return _UNGUARDED.sub(r"\1\2'", text)


def as_it_was(text: str) -> str:
    return _GUARDED.sub(r"\1\2", text) if "'" in text else text
