"""An export marks what each cell held, so that an import can tell the person's edits from the system's later changes.

A mark is a short hash of the field's name, then one of its value. It travels in the row, so the file can be sorted,
cut, given other columns, and imported on another machine.
"""

import base64
import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache

from permitwork.core.records.values import Kind, Value, comparable
from permitwork.core.sheets.cells import text_of, tidy
from permitwork.core.sheets.table import BadRow

_NAME_LENGTH, _VALUE_LENGTH = 3, 7
_MARK_LENGTH = _NAME_LENGTH + _VALUE_LENGTH
_MARKS = re.compile(rf"v(?:[\w.]{{{_MARK_LENGTH}}})+", re.ASCII)


def marks_of(cells: Iterable[tuple[str, Kind, Value]]) -> str:
    return "v" + "".join(_name_mark(name) + _value_mark(kind, value) for name, kind, value in cells)


class Original:
    def __init__(self, text: str) -> None:
        if not _MARKS.fullmatch(text):
            raise BadRow(
                "its _original cell was changed: export it again, or empty that cell to write the row as it is"
            )
        self._marks = {text[start : start + _MARK_LENGTH] for start in range(1, len(text), _MARK_LENGTH)}

    def covers(self, name: str) -> bool:
        return any(mark.startswith(_name_mark(name)) for mark in self._marks)

    def held(self, name: str, kind: Kind, value: Value) -> bool:
        return _name_mark(name) + _value_mark(kind, value) in self._marks


def essence(kind: Kind, value: Value) -> str:
    """Equal for values that a trip through a spreadsheet cannot tell apart."""
    if value is None or kind.is_text:
        text = "\n".join(tidy(text_of(value)).splitlines())
        return text.upper() if kind is Kind.UPPER else text
    try:
        found = comparable(kind, value)
    except ValueError:
        return str(value)
    return text_of(float(found) if isinstance(found, int | float) else found)


def is_worn_copy(kind: Kind, value: Value, stored: Value) -> bool:
    """Whether this is what a spreadsheet makes of the stored value when it opens a CSV file and saves it again."""
    new, old = essence(kind, value), essence(kind, stored)
    if kind is Kind.DATETIME and new and old:
        return float(new) == float(old) // 60 * 60
    if kind.is_text and re.fullmatch(r"[+-]?[0-9]+(\.[0-9]+)?", old):
        return new in (text_of(float(old)), re.sub(r"\.?0*E", "E", f"{float(old):.5E}"))
    return kind.is_text and old.lower() in ("true", "false") and new == old.upper()


def _hashed(text: str, length: int) -> str:
    digest = hashlib.blake2s(text.encode(errors="replace"), digest_size=6).digest()
    return base64.b64encode(digest, b"._").decode()[:length]


@lru_cache(4096)
def _name_mark(name: str) -> str:
    return _hashed(name, _NAME_LENGTH)


def _value_mark(kind: Kind, value: Value) -> str:
    return _hashed(essence(kind, value), _VALUE_LENGTH)
