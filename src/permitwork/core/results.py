"""What a tool answers: one line of facts, then CSV tables."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal

from permitwork.core.records.values import Value

_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_MARKDOWN_MARK = re.compile(r"[\\|`*<>\[\]~&]|(?<![^\W_])_|_(?![^\W_])")
_FIRST_TRY = 256

Format = Literal["lean", "json", "markdown"]
_asked_format: ContextVar[Format] = ContextVar("asked_format", default="lean")


@contextmanager
def results_as(form: Format) -> Iterator[None]:
    """Results made within this take that form from the start, so that they are cut to fit in it."""
    token = _asked_format.set(form)
    try:
        yield
    finally:
        _asked_format.reset(token)


@dataclass(slots=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]
    name: str = "rows"  # Its key in the JSON form.


@dataclass(slots=True)
class File:
    """Travels in the protocol beside the text: an image as an image, anything else as an embedded resource."""

    name: str
    media_type: str
    content: bytes


@dataclass(slots=True)
class Result:
    facts: dict[str, Any]
    tables: list[Table] = field(default_factory=list)
    is_error: bool = False
    lean: bool = True
    rows: list[dict[str, Any]] | None = None  # The JSON form of the tables, where that nests.
    files: list[File] = field(default_factory=list)
    structured: dict[str, Any] | None = None  # In the shape that the tool's `output` promises.
    form: Format = field(default_factory=_asked_format.get)

    def as_text(self) -> str:
        if not self.lean or self.form == "json":
            return compact_json(self.as_object())
        laid_out = _as_markdown if self.form == "markdown" else _as_csv
        return "\n\n".join([compact_json(self.facts), *(laid_out(table) for table in self.tables if table.rows)])

    def as_object(self) -> dict[str, Any]:
        if self.rows is not None:
            return {name: fact for name, fact in self.facts.items() if name != "same"} | {"rows": self.rows}
        listed = {
            table.name: [dict(zip(table.columns, row, strict=True)) for row in table.rows] for table in self.tables
        }
        return self.facts | listed


def compact_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def given(**facts: Any) -> dict[str, Any]:
    """The facts that have something to say."""
    return {name: fact for name, fact in facts.items() if fact}


def largest_that_fits(count: int, build: Callable[[int], Result], limit: int) -> int:
    """How many of `count` items a result can hold within `limit` characters. Never none of some."""
    tried = min(count, _FIRST_TRY)
    while len(build(tried).as_text()) <= limit:  # So the cost follows the limit, however many there are.
        if tried == count:
            return count
        tried = min(count, tried * 4)
    low, high = min(count, 1), tried - 1
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if len(build(middle).as_text()) <= limit else (low, middle - 1)
    return low


def paged(facts: dict[str, Any], table: Table, offset: int, limit: int, rest: str, most: int | None = None) -> Result:
    """The table from `offset` on, as far as fits. `rest` names the call that goes on, given the next offset."""
    rows = table.rows[offset : offset + (most or limit)]

    def build(count: int) -> Result:
        left = len(table.rows) - offset - count
        more = {"more": f"{left} more lines: {rest} offset={offset + count}"} if left > 0 else {}
        return Result(facts | more, [Table(table.columns, rows[:count], table.name)])

    return build(largest_that_fits(len(rows), build, limit))


def _as_csv(table: Table) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(_cell, table.columns))
    writer.writerows(map(_cell, row) for row in table.rows)
    return output.getvalue()[:-1]


def _as_markdown(table: Table) -> str:
    def line(row: Sequence[Value]) -> str:
        texts = (_MARKDOWN_MARK.sub(r"\\\g<0>", "" if value is None else str(_cell(value))) for value in row)
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(table.columns), "|---" * len(table.columns) + "|", *map(line, table.rows)])


def _cell(value: Value) -> Value:
    if isinstance(value, str):
        # A row is always one line, so record text cannot forge a row or a table.
        return _LINE_BREAK.sub(r"\\n", value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return int(value) if isinstance(value, float) and value.is_integer() else value
